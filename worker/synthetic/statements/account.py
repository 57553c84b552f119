"""A month in the life of a made-up bank account."""

import random
import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path

from stdnum import iban

from reviewapp.schema.fields import Row, Value

_SYLLABLES = ("al", "ber", "cor", "dan", "el", "fin", "gar", "lin", "mar", "nor", "ol", "ven")
_TRADES = ("Market", "Energy", "Telecom", "Café", "Garage", "Books", "Studio", "Logistics 24")


@cache
def languages() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))


@dataclass(frozen=True, slots=True)
class Transaction:
    day: date
    description: list[str]  # line by line
    amount: Decimal
    balance: Decimal


@dataclass(frozen=True, slots=True)
class Account:
    language: dict[str, str]
    bank: str
    holder: str
    iban: str
    first_day: date
    last_day: date
    opening: Decimal
    transactions: list[Transaction]

    @property
    def closing(self) -> Decimal:
        return self.transactions[-1].balance

    def figure(self, amount: Decimal) -> str:
        """Without its sign."""
        model = self.language["amount"]
        return f"{abs(amount):,.2f}".translate(str.maketrans(",.", model[1] + model[-3]))

    def answers(self, printed: list[tuple[Transaction, bool]]) -> dict[str, Value]:
        """`printed` has the transactions in the page's order, and whether each shows a balance."""
        rows: list[Row] = [
            {
                "date": str(each.day),
                "description": " ".join(each.description),
                "amount": f"{each.amount:.2f}",
                "balance": f"{each.balance:.2f}" if has_balance else None,
            }
            for each, has_balance in printed
        ]
        return {
            "bank": self.bank,
            "account": self.iban,
            "currency": self.language["currency"],
            "period_from": str(self.first_day),
            "period_to": str(self.last_day),
            "opening_balance": f"{self.opening:.2f}",
            "closing_balance": f"{self.closing:.2f}",
            "transactions": rows,
        }


def make_account(rng: random.Random, language_code: str, count: int) -> Account:
    language = languages()[language_code]
    first_day = date(rng.randint(2021, 2025), rng.randint(1, 12), rng.choice((1, 1, 15)))
    last_day = (first_day + timedelta(days=31)).replace(day=first_day.day) - timedelta(days=1)
    opening = balance = Decimal(rng.randint(-30_000, 900_000)) / 100
    transactions = []
    for offset in sorted(rng.randint(0, (last_day - first_day).days) for _ in range(count)):
        is_in = rng.random() < 0.25
        amount = Decimal(1 + int(rng.lognormvariate(10 if is_in else 8.5, 1.2))) / 100
        balance += (amount := amount if is_in else -amount)
        kind = rng.choice(language["money_in" if is_in else "money_out"].split("|"))
        details = (
            f"{_name(rng)} {rng.choice(_TRADES)}",
            f"Ref {rng.randint(10**5, 10**9)}",
            f"{rng.randint(2, 90)}.{rng.randint(10, 99)} USD {_name(rng)}",
        )
        lines = [f"{kind} {_name(rng)}", *rng.sample(details, rng.choice((0, 0, 1, 1, 2)))]
        transactions.append(Transaction(first_day + timedelta(days=offset), lines, amount, balance))
    country, shape = language["iban"].split("|")
    number = "".join(str(rng.randrange(10)) if c == "#" else c for c in shape)
    printed = iban.format(country + iban.calc_check_digits(f"{country}00{number}") + number)
    bank, holder = language["bank"].format(_name(rng)), f"{_name(rng)} {rng.choice(_TRADES[:-1])}"
    return Account(language, bank, holder, printed, first_day, last_day, opening, transactions)


def _name(rng: random.Random) -> str:
    return "".join(rng.sample(_SYLLABLES, rng.randint(2, 3))).title()
