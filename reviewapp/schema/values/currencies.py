"""Currency codes, and the signs that stand for them."""

import unicodedata
from functools import cache

from babel.numbers import list_currencies

from reviewapp.schema.errors import AmbiguousValue, InvalidValue

SIGNS = {
    "€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "RM": "MYR", "US$": "USD",
    "S$": "SGD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD",
    "HK$": "HKD", "MX$": "MXN", "R$": "BRL", "₹": "INR", "₩": "KRW", "₱": "PHP", "฿": "THB",
    "₺": "TRY", "₪": "ILS", "ZŁ": "PLN", "KČ": "CZK", "RP": "IDR", "SFR": "CHF",
}  # fmt: skip
# Each of these is used by several countries.
SHARED_SIGNS = frozenset({"$", "¥", "KR", "RS", "FR"})


@cache
def currency_codes() -> frozenset[str]:
    return frozenset(list_currencies())


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().rstrip(".").upper()


def is_currency_mark(text: str) -> bool:
    mark = _tidy(text)
    return mark in SIGNS or mark in SHARED_SIGNS or mark in currency_codes()


def parse_currency(text: str) -> str:
    mark = _tidy(text)
    if mark in SHARED_SIGNS:
        raise AmbiguousValue(f"Several currencies use “{text}”. Write a code, such as USD.")
    if not is_currency_mark(mark):
        raise InvalidValue(f"“{text}” is not a currency. Write a code, such as EUR.")
    return SIGNS.get(mark, mark)
