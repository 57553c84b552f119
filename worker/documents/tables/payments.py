"""Finds a statement's payments: rows with a date, and money in the columns for it."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from worker.documents.tables.days import PrintedDay, day_at
from worker.documents.tables.headers import Header, header_above
from worker.documents.tables.rows import Piece, Row, distance, overlap, text_of
from worker.documents.tables.unheaded import inferred_header
from worker.documents.tables.vocabulary import caption_meanings, heading_role
from worker.documents.tables.wrapping import wrapped_rows

MOVEMENTS = ("amount", "debit", "credit")
BALANCE_CAPTIONS = {"opening", "closing", "carried"}
WIDEST_WRAP = 2.3  # in line heights; statements are often loosely spaced
FURTHEST_ROW = 5.0
LONGEST_CELL = 10  # words
_CENTS = re.compile(r"[.,]\d\d(?!\d)")
_TRAILING_CREDIT = re.compile(r"CR\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Money:
    piece: Piece
    size: Decimal
    sign: int  # 0 where none is printed
    marks: list[Piece]

    @property
    def value(self) -> Decimal:
        return self.size * (self.sign or 1)


@dataclass(slots=True)
class Payment:
    row: Row
    header: Header
    day: PrintedDay | None
    amount: Money
    sign: int  # from the amount's mark or its column; 0 if neither says
    balance: Money | None
    used: list[Piece]
    section: int = 0  # the sign that a heading such as "Deposits" suggests
    description: list[Piece] = field(default_factory=list)


def signed(row: Row, piece: Piece) -> Money:
    """A figure with the sign that is printed on it or beside it."""
    size, at = abs(piece.value), row.pieces.index(piece)
    if _TRAILING_CREDIT.search(piece.text):  # on an invoice this means minus
        return Money(piece, size, 1, [])
    if piece.value < 0:
        return Money(piece, size, -1, [])
    for other in row.pieces[at + 1 : at + 2] + row.pieces[max(at - 1, 0) : at]:
        is_after = other.left > piece.left
        gap = -overlap(piece.left, piece.right, [other])
        # A dash further off stands for an empty cell.
        widest = 2.5 if other.text[0].isalpha() or other.text == "+" else 0.8
        if gap < widest and (sign := _sign_of(other, words=is_after)):
            return Money(piece, size, sign, [other])
    return Money(piece, size, 0, [])


def _sign_of(piece: Piece, words: bool) -> int:
    if piece.text in ("+", "-", "−", "–"):
        return 1 if piece.text == "+" else -1
    meanings = caption_meanings(piece.text) if words and piece.text.strip(".").isalpha() else set()
    return ("money_in" in meanings) - ("money_out" in meanings)


def find_payments(rows: list[Row], headers: list[Header]) -> list[Payment]:
    headers = [header for header in headers if header.has(*MOVEMENTS)]
    dated = [header for header in headers if header.has("date", "value_date")]
    payments = _under(rows, dated) or _under(rows, headers) or _under(rows, inferred_header(rows))
    # A list of each day's balance has dates and amounts too.
    return [payment for payment in payments if payment.header.has("description")] or payments


def _under(rows: list[Row], headers: list[Header]) -> list[Payment]:
    payments: list[Payment] = []
    in_header = {rows[at] for h in headers for at in range(h.first, h.last + 1)}
    free: set[Row] = set()  # may be the rest of a description
    day: PrintedDay | None = None  # a row without a date has the last one printed
    begun = finished = None  # a dated row with no amount yet; the header whose table has closed
    is_open, is_amount_last, section = False, False, 0
    for row in rows:
        header = header_above(headers, row)
        if row not in in_header:
            section = _section(row, header) or section
        if header is None or header is finished or row in in_header:
            is_open = bool(payments)
            continue
        own = _day_in(row, header)
        payment = _payment(row, header, own)
        if row.money and _is_summary(row, own, payment):
            day, is_open = day or own, not row.meanings & {"total", "closing"}
            if payments and "closing" in row.meanings and not own:
                finished = header
            elif payments and own and not payment and not row.meanings & BALANCE_CAPTIONS:
                _add_days_balance(payments[-1], row, header)
        elif payment and (own or (is_open and day and _may_lack_date(payment, payments, rows))):
            is_amount_last |= bool(begun and not own)
            day = payment.day = own or day
            payment.section = section
            payments.append(payment)
            begun, is_open = None, True
        elif own:
            day, is_open = own, True
            if len(row.pieces) > len(own.pieces):  # otherwise it is a heading for the day
                free.add(begun := row)
        elif not _is_footnote(row, header):
            free.add(row)
    anchors = [payment.row for payment in payments]
    blocks = wrapped_rows(rows, anchors, free.__contains__, lambda _: is_amount_last, WIDEST_WRAP)
    for payment, block in zip(payments, blocks, strict=True):
        payment.description = [piece for row in block for piece in _text(row, payment)]
    return payments


def _may_lack_date(payment: Payment, earlier: list[Payment], rows: list[Row]) -> bool:
    """Small print has amounts too, but it is set apart, or runs across the columns."""
    row, piece = payment.row, payment.amount.piece
    run = next(run for run in row.runs if piece in run)
    is_apart = FURTHEST_ROW < distance(rows[row.index - 1], row) < float("inf")
    is_round = bool(earlier) and _has_cents(earlier[-1].amount.piece) and not _has_cents(piece)
    is_sentence = len(run) > LONGEST_CELL or _is_footnote(row, payment.header)
    return bool(payment.balance) or not (is_apart or is_round or is_sentence)


def _has_cents(piece: Piece) -> bool:
    return bool(_CENTS.search(piece.text))


def _section(row: Row, header: Header | None) -> int:
    if (
        row.figures
        or len(row.pieces) > 5
        or (header and row.pieces[0].left > header.columns[0].right)
    ):
        return 0
    return {"debit": -1, "credit": 1}.get(heading_role(text_of(row.pieces)) or "", 0)


def _is_footnote(row: Row, header: Header) -> bool:
    first, run = header.columns[0], row.runs[0]
    return first.role == "date" and run[0].left < first.right and any(p.is_word for p in run[1:])


def _is_summary(row: Row, day: PrintedDay | None, payment: Payment | None) -> bool:
    """A dated payment may go to a firm called Total, or be a "balance transfer"."""
    rest = [piece for piece in row.pieces if not (day and piece in day.pieces)]
    words = [piece for piece in rest if piece.is_word]
    meanings = caption_meanings(text_of(words[:4]))
    if day and payment:
        is_dated = len(row.pieces) > 1 and any(p.token.dates for p in rest[1:])
        is_bare = len(words) == 1 or "carried" in meanings or (is_dated and not payment.balance)
        return bool(meanings & {"opening", "closing"}) or ("balance" in meanings and is_bare)
    if payment and payment.balance and len(row.money) == 2:
        return bool(meanings & {"opening", "closing"})
    is_total = "total" in meanings and (len(row.money) > 1 or not (payment and len(words) > 2))
    return bool(row.meanings & BALANCE_CAPTIONS) or "balance" in meanings or is_total


def _add_days_balance(payment: Payment, row: Row, header: Header) -> None:
    if not payment.balance and header.role_of(row.money[-1]) == "balance":
        payment.balance = signed(row, row.money[-1])


def _day_in(row: Row, header: Header) -> PrintedDay | None:
    role = "date" if header.has("date") else "value_date"
    column = next((column for column in header.columns if column.role == role), None)
    if column is None:  # each day has a heading, or the column has one that is not known
        unnamed = [run for run in row.runs if header.column_of(run).role is None]
        return next(filter(None, map(day_at, [row.pieces, *unnamed, row.pieces[1:]])), None)
    for at, piece in enumerate(row.pieces):
        if piece.left > column.right + 1:
            break
        is_in_column = column is header.columns[0] or header.column_of([piece]) is column
        if is_in_column and (day := day_at(row.pieces[at:])):
            return day
    return None


def _payment(row: Row, header: Header, day: PrintedDay | None) -> Payment | None:
    found: dict[str | None, Money] = {}
    for piece in row.figures:
        column = header.column_of([piece])
        run = next(run for run in row.runs if piece in run)
        is_alone = sum(len(other.text) for other in run if other.is_word) <= 3
        reach = overlap(column.left, column.right, [piece])
        is_in_column = reach > 0 or (is_alone and reach > -4)
        if is_in_column and (piece.is_money or is_alone) and not (day and piece in day.pieces):
            is_text = not is_alone and run[-1].is_word and len(run[-1].text) > 3 and len(run) > 4
            is_number = not piece.is_money and (row.money or len(piece.text) > 7 or not day)
            if not is_text and not is_number and (piece.value or column.role not in found):
                found[column.role] = signed(row, piece)
    moved = [role for role in MOVEMENTS if role in found]
    if not moved:
        return None
    role = max(moved, key=lambda role: (bool(found[role].size), role != "amount"))
    amount = found[role]
    used = [p for key in (*moved, "balance") if (m := found.get(key)) for p in (m.piece, *m.marks)]
    # A minus in the debit column repeats what the column says; in the credit column it reverses.
    sign = {"debit": -1, "credit": amount.sign or 1}.get(role, amount.sign)
    for piece in row.pieces if not sign and header.has("direction") else ():
        if header.role_of(piece) == "direction":
            sign = sign or _sign_of(piece, words=True)
    return Payment(row, header, day, amount, sign, found.get("balance"), used)


def _text(row: Row, payment: Payment) -> list[Piece]:
    columns = payment.header.columns
    wanted = [column for column in columns if column.role == "description"]
    wanted = wanted or [column for column in columns if column.role in (None, "code")]
    day = _day_in(row, payment.header)
    skipped = payment.used + (day.pieces if day else [])
    pieces = payment.header.under(row, wanted)
    pieces = [piece for piece in pieces if piece not in skipped]
    if day and payment.header.is_guessed and (second := day_at(pieces)):
        return pieces[len(second.pieces) :]
    return pieces
