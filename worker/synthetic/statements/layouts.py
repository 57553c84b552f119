"""Draws an account's statement as a PDF, in one of several layouts."""

import io
import random
from dataclasses import dataclass
from decimal import Decimal

from reportlab.pdfgen.canvas import Canvas

from reviewapp.schema.fields import Value
from worker.synthetic.statements.account import Account, Transaction, languages, make_account

WIDTH, HEIGHT, MARGIN = 595, 842, 45
ROLES = ("date", "value_date", "description", "amount", "debit", "credit", "balance")
MONEY_WIDTH, DATE_WIDTH = 75, 62


@dataclass(frozen=True, slots=True)
class Layout:
    columns: str
    sign: str = "minus"  # or "trailing", "marks", or "none" where only the balance tells
    has_year: bool = True
    is_newest_first: bool = False
    is_daily: bool = False  # the date and the balance are printed once a day
    is_amount_last: bool = False  # on the last line of the description
    has_header: bool = True
    has_watermark: bool = False


LAYOUTS = (
    Layout("date description debit credit balance"),
    Layout("date value_date description amount", "marks", has_year=False),
    Layout("date description amount balance", is_newest_first=True, has_watermark=True),
    Layout("date value_date description debit credit", has_year=False, has_watermark=True),
    Layout("date description debit credit balance", is_daily=True, is_amount_last=True),
    Layout("date description amount", "trailing"),
    Layout("date description amount balance", "none", has_year=False),
    Layout("date description debit credit balance", has_header=False),
)


def make_statement(seed: int) -> tuple[bytes, dict[str, Value]]:
    """Seeds go through the layouts and the languages in turn."""
    rng = random.Random(f"statements:{seed}")
    code = list(languages())[seed % len(languages())]
    account = make_account(rng, code, rng.choice((5, 8, 12, 18, 45)))
    return _Printer(account, LAYOUTS[seed % len(LAYOUTS)], rng).statement()


class _Printer:
    def __init__(self, account: Account, layout: Layout, rng: random.Random) -> None:
        self.account, self.layout = account, layout
        self.output = io.BytesIO()
        self.canvas = Canvas(self.output, (WIDTH, HEIGHT), invariant=True)
        self.font, self.size = rng.choice(("Helvetica", "Times-Roman")), rng.uniform(8, 9.5)
        self.leading, self.padding = self.size * rng.uniform(1.2, 1.5), rng.choice((0, 3, 6))
        self.y = HEIGHT - 60.0
        self.roles = layout.columns.split()
        self.captions = account.language["captions"].split("|")

    def statement(self) -> tuple[bytes, dict[str, Value]]:
        account, layout = self.account, self.layout
        *_, opening, closing, carried, totals, _ = self.captions
        ends = [(opening, account.opening), (closing, account.closing)]
        ordered = account.transactions[:: -1 if layout.is_newest_first else 1]
        self._head()
        if layout.is_newest_first or not layout.has_header:
            for caption, balance in ends:
                self._write(f"{caption}: {self._signed(balance)}", MARGIN)
                self.y -= self.leading
            ends = []
        self._header()
        for caption, balance in ends[:1]:
            self._sum(caption, balance)
        printed = []
        for at, each in enumerate(ordered):
            if self.y < 130:
                self._turn_page(carried, each.balance - each.amount)
            is_first = not (layout.is_daily and at and ordered[at - 1].day == each.day)
            is_last = not (layout.is_daily and each.day in (t.day for t in ordered[at + 1 :]))
            self._transaction(each, is_first, is_last)
            printed.append((each, is_last and "balance" in self.roles))
        if "debit" in self.roles:
            amounts = [each.amount for each in ordered]
            debit, credit = (sum((a for a in amounts if a * s > 0), Decimal(0)) for s in (-1, 1))
            self._row(
                description=totals, debit=account.figure(debit), credit=account.figure(credit)
            )
        for caption, balance in ends[1:]:
            self._sum(caption, balance)
        self._finish_page()
        self.canvas.save()
        return self.output.getvalue(), account.answers(printed)

    def _write(self, text: str, x: float, scale: float = 1, is_right: bool = False) -> None:
        self.canvas.setFont(self.font, self.size * scale)
        (self.canvas.drawRightString if is_right else self.canvas.drawString)(x, self.y, text)

    def _head(self) -> None:
        account, (title, period, to, *_) = self.account, self.captions
        days = [
            f"{day:{account.language['date']}}" for day in (account.first_day, account.last_day)
        ]
        self._write(account.bank, MARGIN, 1.7)
        self._write(title, WIDTH - MARGIN, 1.4, is_right=True)
        self.y -= 3 * self.leading
        self._write(account.holder, MARGIN)
        currency = account.language["currency"]
        for text in (f"IBAN {account.iban}", f"{period} {days[0]} {to} {days[1]}", currency):
            self._write(text, WIDTH / 2)
            self.y -= self.leading
        self.y -= self.leading

    def _header(self) -> None:
        self.y -= self.leading
        if self.layout.has_header:
            self._row(**dict(zip(ROLES, self.account.language["columns"].split("|"), strict=True)))
            self.canvas.line(MARGIN, self.y + self.size, WIDTH - MARGIN, self.y + self.size)
            self.y -= 4

    def _row(self, **cells: str) -> None:
        for at, role in enumerate(self.roles):
            is_money = role in ROLES[3:]
            right = WIDTH - MARGIN - MONEY_WIDTH * (len(self.roles) - 1 - at)
            self._write(
                cells.get(role, ""), right if is_money else MARGIN + DATE_WIDTH * at, 1, is_money
            )
        self.y -= self.leading

    def _signed(self, amount: Decimal) -> str:
        figure = self.account.figure(amount)
        if self.layout.sign == "marks":
            return f"{figure} {self.account.language['marks'].split('|')[amount >= 0]}"
        if self.layout.sign == "trailing":
            return figure + "-+"[amount >= 0]
        return "-" * (amount < 0) + figure

    def _sum(self, caption: str, balance: Decimal) -> None:
        self._row(description=caption, **{self.roles[-1]: self._signed(balance)})
        self.y -= self.padding

    def _transaction(self, each: Transaction, has_date: bool, has_balance: bool) -> None:
        form = self.account.language["date" if self.layout.has_year else "short_date"]
        figure = self.account.figure(each.amount)
        lines = [{"description": text} for text in each.description]
        lines[0] |= dict.fromkeys(ROLES[:2], f"{each.day:{form}}" if has_date else "")
        lines[-1 if self.layout.is_amount_last else 0] |= {
            "amount": figure if self.layout.sign == "none" else self._signed(each.amount),
            "debit" if each.amount < 0 else "credit": figure,
            "balance": self._signed(each.balance) if has_balance else "",
        }
        for line in lines:
            self._row(**line)
        self.y -= self.padding

    def _turn_page(self, caption: str, balance: Decimal) -> None:
        if not self.layout.is_newest_first:
            self._sum(caption, balance)
        self._finish_page()
        self.y = HEIGHT - 60.0
        self._header()
        if not self.layout.is_newest_first:
            self._sum(caption, balance)

    def _finish_page(self) -> None:
        self.y = 40
        self._write(self.account.bank, MARGIN, 0.85)
        self._write(
            f"{self.captions[-1]} {self.canvas.getPageNumber()}", WIDTH - MARGIN, 0.85, True
        )
        if self.layout.has_watermark:
            self.canvas.rotate(40)
            self.canvas.setFillGray(0.5, alpha=0.2)
            self.canvas.setFont("Helvetica-Bold", 70)
            self.canvas.drawString(380, 200, "SPECIMEN")
        self.canvas.showPage()
