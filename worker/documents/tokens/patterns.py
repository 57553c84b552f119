"""Finds the dates, amounts and IBANs in a line of text, however the spaces fell."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import cache

from stdnum import numdb

from reviewapp.schema.values.calendar_words import MONTHS
from reviewapp.schema.values.currencies import SHARED_SIGNS, SIGNS
from reviewapp.schema.values.dates import date_readings


class Shape(IntEnum):
    WORD = 0
    NUMBER = 1
    AMOUNT = 2
    DATE = 3
    TIME = 4
    PERCENT = 5
    IBAN = 6


# Many other ISO codes are also words: ALL, CUP, PEN, TOP.
_CODES = (
    "USD|EUR|GBP|CHF|CAD|AUD|NZD|INR|MYR|SGD|HKD|JPY|CNY|SEK|NOK|DKK|PLN|CZK|HUF|RON|MXN|BRL|ZAR"
    "|AED|SAR|THB|IDR|PHP|KRW|ILS|ARS|CLP|COP"
)
_MARKS = sorted({*SIGNS, *SHARED_SIGNS, *_CODES.split("|")}, key=lambda mark: (-len(mark), mark))
CURRENCY = "(?:{})".format(
    "|".join(
        r"(?<![^\W\d])" * mark[0].isalpha()
        + re.escape(mark)
        + r"(?![^\W\d])(?:\.(?!\d\d\b))?" * mark[-1].isalpha()
        for mark in _MARKS
    )
)

_GROUPED = (
    r"[1-9]\d{0,2}(?:[.,'’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,2}(?:[ \xa0\u202f]\d{3})+"
)
_START = r"(?<!\d)(?<!\d[.,/])"
_END = r"(?![.,/]?\d)"
_WITH_CENTS = (
    rf"{_START}(?:(?:{_GROUPED}|\d+)(?:[.,] ?\d\d| \.\d\d|[.,]-+)|(?<![\w.,])[.,]\d\d){_END}"
)
_ANY_NUMBER = rf"{_START}(?:{_GROUPED}|\d+)(?:[.,]\d{{1,4}})?{_END}(?![^\W\d])"
_MINUS = r"(?:(?<![\w-])[-−–])"
_BODY = (
    rf"(?:{_MINUS} ?)?{CURRENCY} ?[-−–]? ?(?:{_WITH_CENTS}|{_ANY_NUMBER})"
    rf"|{_MINUS}?{_WITH_CENTS}(?: ?{CURRENCY}(?! ?\d))?"
    rf"|{_MINUS}?(?<![^\W\d]){_ANY_NUMBER} ?{CURRENCY}(?! ?\d)"
    rf"|{_MINUS}?(?<![\w.,/])[1-9]\d{{0,2}}(?:[.,'’]\d{{3}})+(?![.,/-]?\w)"
)
_MONTH = "(?:{})".format("|".join(sorted(MONTHS, key=len, reverse=True)))
_DAY = r"(?<!\d)\d\d?(?:st|nd|rd|th|er)?"
# OCR often runs the year and the time together.
_YEAR_END = r"(?:(?=\d\d?:\d\d)|(?![\d:]|[./]\d)|(?=:\D))"
_YEAR = rf"(?:(?:19|20)\d\d{_YEAR_END}|\d\d(?:(?=\d\d:\d\d)|(?![\d:]|[./]\d)))"
_DATES = (
    rf"{_START}(?:19|20)\d\d ?[-/.] ?\d\d? ?[-/.] ?\d\d?{_YEAR_END}",
    rf"{_START}\d\d? ?[-/.,] ?\d\d? ?[-/., ] ?(?:19|20)\d\d{_YEAR_END}",
    rf"{_START}\d\d? ?(?:([-/.]) ?\d\d? ?\1|[-~/]\d\d[-~/]) ?{_YEAR}",
    rf"(?<![a-z]){_MONTH}[-./\s]*{_DAY}[-,./\s]*(?:19|20)\d\d{_YEAR_END}",
    rf"{_DAY}[-./\s]*(?:de |of )?{_MONTH}[-.,/'\s]*(?:del? )?{_YEAR}",
    rf"(?<![a-z]){_MONTH}[-./\s]*{_DAY}[-,/'’\s]+{_YEAR}",
)
_PATTERNS = [
    (shape, re.compile(pattern, re.IGNORECASE))
    for shape, pattern in (
        *((Shape.DATE, pattern) for pattern in _DATES),
        (Shape.TIME, r"(?<!\d)[0-2]?\d:[0-5]\d(?::\d\d)?(?![.,]?\d)(?: ?[ap]m\b)?"),
        (Shape.PERCENT, r"(?<![\d.,])\d{1,3}(?:[.,]\d{1,4})? ?%"),
        (Shape.AMOUNT, rf"\((?:{_BODY})\)|(?:{_BODY})(?:-(?![\w-])| ?CR\b)?"),
    )
]
_IBAN = re.compile(r"(?:(?<![A-Z0-9])|(?<=IBAN))([A-Z]{2}) ?\d\d(?: {0,2}[A-Z0-9]){11,32}")
# A word ends after a colon or the like, and between "No." and its number.
_WORD = re.compile(r"\(?(?:[^\W\d]{2,}\.(?=\d)|[^\s\0:#°º,(]+[:°º,]*)|[:#°º,(]+")
_NUMBER = re.compile(rf"[-−]?{_ANY_NUMBER}")
_MISREAD_CENTS = re.compile(r"(?:(?<!\w)|(?<=RM))[\dOo][\dOolI]*[.,][\dOo]{2}(?!\w)")


def mend_digits(text: str) -> str:
    """Reads "12O.50" as 120.50. The length of the text stays the same."""

    def mend(found: re.Match[str]) -> str:
        is_number = sum(map(str.isdigit, found[0])) >= 2
        return found[0].translate(str.maketrans("OolI", "0011")) if is_number else found[0]

    return _MISREAD_CENTS.sub(mend, text)


def split(text: str) -> list[tuple[int, int, Shape]]:
    """The start, end and shape of each token, in order."""
    found = []
    rest = mend_digits(text)

    def take(start: int, end: int, shape: Shape) -> None:
        nonlocal rest
        found.append((start, end, shape))
        rest = rest[:start] + "\0" * (end - start) + rest[end:]

    if any(map(str.isdigit, text)):
        for start, end in _ibans(text):
            take(start, end, Shape.IBAN)
        for shape, pattern in _PATTERNS:
            for match in pattern.finditer(_unaccented(rest) if shape == Shape.DATE else rest):
                if shape != Shape.DATE or date_readings(match[0]):
                    take(*match.span(), shape)
    for match in _WORD.finditer(rest):
        found.append((*match.span(), Shape.NUMBER if _NUMBER.fullmatch(match[0]) else Shape.WORD))
    return sorted(found)


def _unaccented(text: str) -> str:
    return text if text.isascii() else "".join(unicodedata.normalize("NFD", c)[0] for c in text)


@cache
def _iban_length(country: str) -> int:
    structure = numdb.get("iban").info(country)[0][1].get("bban")
    return 4 + sum(map(int, re.findall(r"\d+", structure))) if structure else 0


def _ibans(text: str) -> Iterator[tuple[int, int]]:
    """Includes those with a few digits too many or too few, so that a person hears of them."""
    position = 0
    while match := _IBAN.search(text, position):
        length = _iban_length(match[1])
        places = [place for place in range(*match.span()) if text[place] != " "]
        position = match.start() + 2
        if length and len(places) >= length - 3 and sum(map(str.isdigit, match[0])) >= 10:
            position = places[:length][-1] + 1
            while text[position : position + 1].isdigit():
                position += 1
            if position - places[:length][-1] <= 4:
                yield match.start(), position
