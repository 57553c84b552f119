"""Currency codes, and the signs that stand for them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from babel.numbers import list_currencies

from reviewapp.schema.errors import AmbiguousValue, InvalidValue
from reviewapp.schema.values.letters import narrow

SIGNS = {
    "€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "RM": "MYR", "US$": "USD",
    "S$": "SGD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "CAD$": "CAD",
    "CDN$": "CAD", "USD$": "USD", "NZ$": "NZD", "HK$": "HKD", "MX$": "MXN", "R$": "BRL",
    "NT$": "TWD", "₹": "INR", "₩": "KRW", "원": "KRW", "₱": "PHP", "฿": "THB", "₺": "TRY",
    "TL": "TRY", "₪": "ILS", "ZŁ": "PLN", "ZL": "PLN", "KČ": "CZK", "KC": "CZK", "RP": "IDR",
    "SFR": "CHF", "FT": "HUF", "LEI": "RON", "ЛВ": "BGN", "KN": "HRK", "₴": "UAH", "ГРН": "UAH",
    "₽": "RUB", "РУБ": "RUB", "ДИН": "RSD", "円": "JPY", "RMB": "CNY", "₫": "VND", "DKR": "DKK",
    "SKR": "SEK", "NKR": "NOK", "KD": "KWD", "BD": "BHD", "JD": "JOD", "DT": "TND",
}  # fmt: skip
# Each of these is used by several countries.
SHARED_SIGNS = frozenset({"$", "¥", "元", "KR", "RS", "FR"})
THREE_DECIMALS = frozenset({"KWD", "BHD", "OMR", "JOD", "TND", "LYD"})
# Currencies with no cents, or with cents too small for any price to have three decimals.
NO_DECIMALS = frozenset({"JPY", "¥", "KRW", "IDR", "VND", "HUF", "ISK", "CLP", "COP", "PYG", "IQD"})

# Many other ISO codes are also words: ALL, CUP, PEN, TOP.
_CODES = (
    "USD EUR GBP CHF CAD AUD NZD INR MYR SGD HKD JPY CNY SEK NOK DKK PLN CZK HUF RON MXN BRL ZAR "
    "AED SAR THB IDR PHP KRW ILS ARS CLP COP ISK BGN HRK RSD UAH MKD MDL TWD VND QAR EGP PYG IQD "
    "KWD BHD OMR JOD TND LYD NGN KES PKR LKR"
)
# These are also words, so they count only in this case, beside a number or in brackets.
_AFTER_NUMBER = ("Ft", "FT", "lei", "Lei", "LEI", "kn", "Kn", "KN", "Kc", "KC", "zl", "ZL", "DT")
_BESIDE_NUMBER = ("TL", "TRY", "RUB", "KD", "BD", "JD", "円", "元", "원")
# Chinese, Japanese and Korean put no spaces around a number, so their letters do not join onto one.
CJK = r"\u3000-\u9fff\uac00-\ud7af\uff61-\uff9f"
LETTER = rf"[^\W\d{CJK}]"


def _pattern_of(marks: Iterable[str]) -> str:
    """A mark that begins or ends with a letter must not be part of a word, and may take a dot.

    Each use of LETTER is slow to compile, so the marks share them.
    """
    longest_first = "|".join(map(re.escape, sorted(marks, key=lambda mark: (-len(mark), mark))))
    ending = rf"(?<!{LETTER})|(?<={LETTER})(?!{LETTER})(?:\.(?!\d\d\b))?"
    return f"(?!(?<={LETTER}){LETTER})(?:{longest_first})(?:{ending})"


_ANYWHERE = {*SIGNS, *SHARED_SIGNS, *_CODES.split()} - {*_AFTER_NUMBER, *_BESIDE_NUMBER}
# A pattern for any currency's sign or code in running text.
CURRENCY = (
    rf"(?:(?i:{_pattern_of(_ANYWHERE)})|(?-i:(?:{_pattern_of(_BESIDE_NUMBER)})(?= ?\d+[.,]\d)"
    rf"|(?<=\()(?:{_pattern_of((*_BESIDE_NUMBER, 'Ft', 'DT', 'lei'))})(?=\))"  # "Total (KD)"
    rf"|(?:(?<=\d)|(?<=\d )|(?<=,- ))(?:{_pattern_of(_AFTER_NUMBER + _BESIDE_NUMBER)})))"
)


@cache
def _currency_pattern() -> re.Pattern[str]:
    return re.compile(CURRENCY)


def currency_marks(text: str) -> list[str]:
    """The signs and codes in some text, in capitals."""
    return [_tidy(mark) for mark in _currency_pattern().findall(narrow(text))]


def without_currency(text: str) -> str:
    return _currency_pattern().sub(" ", text)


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
