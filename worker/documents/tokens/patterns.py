"""Finds the dates, amounts and IBANs in a line of text, however the spaces fell."""

import re
from enum import IntEnum
from functools import lru_cache

from reviewapp.schema.values.currencies import CJK, CURRENCY, LETTER
from reviewapp.schema.values.letters import narrow
from worker.documents.tokens.dates import NUMBER_START, find_dates
from worker.documents.tokens.ibans import find_ibans


class Shape(IntEnum):
    WORD = 0
    NUMBER = 1
    AMOUNT = 2
    DATE = 3
    TIME = 4
    PERCENT = 5
    IBAN = 6


_ALNUM = rf"[^\W{CJK}]"
_SPACED = r"[1-9]\d{0,2}(?:[ \xa0\u202f\u2009]\d{3})+"
_GROUPED = rf"[1-9]\d{{0,2}}(?:[.,'’]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|{_SPACED}"
_END = r"(?![.,/]?\d)"
_CENTS = r"(?:[.,] ?\d\d| \.\d\d|[.,:]-+|€\d\d)"
_WITH_CENTS = rf"{NUMBER_START}(?:(?:{_GROUPED}|\d+){_CENTS}|(?<![\w.,])[.,]\d\d){_END}"
_ANY_NUMBER = rf"{NUMBER_START}(?:{_GROUPED}|\d+)(?:[.,]\d{{1,4}})?{_END}"
_MINUS = rf"(?:(?<!{_ALNUM})(?<!-)[-−–△▲])"
_BARE = rf"(?<!{_ALNUM})(?<![.,/])"
_BODY = (
    rf"(?:{_MINUS} ?)?{CURRENCY} ?[-−–]? ?(?:{_WITH_CENTS}|{_ANY_NUMBER}(?!{LETTER}))"
    rf"|{_MINUS}?{_WITH_CENTS}(?: ?{CURRENCY}(?! ?\d))?"
    rf"|{_MINUS}?(?<!{LETTER}){_ANY_NUMBER} ?{CURRENCY}(?! ?\d)"
    rf"|{_MINUS}?{_BARE}(?:{_SPACED}[.,]\d{{3}}|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    rf"|[1-9]\d{{0,2}}(?:[.,'’]\d{{3}})+)(?![.,/-]?{_ALNUM})"
)
_RATE = r"\d{1,3}(?:[.,]\d{1,4})?"
_PATTERNS = [
    (shape, re.compile(pattern, re.IGNORECASE))
    for shape, pattern in (
        (Shape.TIME, r"(?<!\d)[0-2]?\d:[0-5]\d(?::\d\d)?(?![.,]?\d)(?: ?[ap]m\b)?"),
        # Turkish puts the sign first.
        (Shape.PERCENT, rf"(?<![\d.,]){_RATE} ?%|(?<![\d.,])%\d\d?(?![.,]?\d)"),
        (Shape.AMOUNT, rf"\((?:{_BODY})\)|(?:{_BODY})(?:-(?![\w-])| ?CR\b)?"),
        (Shape.NUMBER, rf"{_BARE}\d+,\d{{1,4}}(?![.,/]?{_ALNUM})"),  # 71,9 and 0,500
        # "145 200", but not a part of a telephone or account number.
        (Shape.NUMBER, rf"{_MINUS}?{_BARE}(?<![\d+)] )(?<!\+){_SPACED}(?![-.,/ ]?\d|{LETTER})"),
    )
]
# A word ends after a colon or the like, between "No." and its number, and where CJK script does.
_WORD = re.compile(
    rf"\(?(?:[{CJK}]+:*|{LETTER}{{2,}}\.(?=\d)|[^\s\0:#°º,({CJK}]+[:°º,]*)|[:#°º,(]+"
)
_NUMBER = re.compile(rf"[-−]?{_ANY_NUMBER}")
_MISREAD = re.compile(
    r"(?<![\w.,/-])[\dOolI]{1,4}([-./])[\dOolI]{1,2}\1[\dOolI]{2,4}(?!\w)"  # a date
    r"|(?:(?<!\w)|(?<=RM))(?:[\dOo]|[lI](?=\d))[\dOolISB]*[.,][\dOo]{2}(?!\w)"  # an amount
)
_MISREAD_IN_DATES = [
    (re.compile(pattern), right)
    for pattern, right in (
        (r"(?<![\d.,])0(?=(?i:[ck]t))|(?<=\d\.)0(?=(?i:[ck]t))|(?<=N)0(?=[vV])", "O"),  # 0ct, N0v
        (r"(?<=\b[0-3]\d/[0-3]\d)[17](?=20\d\d\b)", "/"),  # 22/0472019
        (r"(?<=[a-zA-Z]{3}-[12])B\b", "8"),  # 10-Mar-1B
    )
]
_LOOKALIKES = str.maketrans("OolISB", "001158")


def mend_digits(text: str) -> str:
    """Reads "12O.50" as 120.50. The length of the text stays the same."""

    def mend(found: re.Match[str]) -> str:
        is_number = sum(map(str.isdigit, found[0])) >= (4 if found[1] else 2)
        return found[0].translate(_LOOKALIKES) if is_number else found[0]

    for pattern, right in _MISREAD_IN_DATES:
        text = pattern.sub(right, text)
    return _MISREAD.sub(mend, text)


@lru_cache(maxsize=4096)  # a document is cut up again for each of its parts
def split(text: str) -> tuple[tuple[int, int, Shape], ...]:
    """The start, end and shape of each token, in order."""
    found = []
    rest = mend_digits(narrow(text))

    def take(start: int, end: int, shape: Shape) -> None:
        nonlocal rest
        found.append((start, end, shape))
        rest = rest[:start] + "\0" * (end - start) + rest[end:]

    if any(map(str.isdigit, text)):
        for start, end in find_ibans(text):
            take(start, end, Shape.IBAN)
        for start, end in find_dates(rest):
            take(start, end, Shape.DATE)
            # In "80472911/15.03.2024" the slash belongs to neither value.
            for edge in (start - 1, end):
                if edge >= 0 and rest[edge : edge + 1] == "/":
                    take(edge, edge + 1, Shape.WORD)
        for shape, pattern in _PATTERNS:
            for match in pattern.finditer(rest):
                take(*match.span(), shape)
    for match in _WORD.finditer(rest):
        found.append((*match.span(), Shape.NUMBER if _NUMBER.fullmatch(match[0]) else Shape.WORD))
    return tuple(sorted(found))
