"""Finds the dates in a line of text."""

import re
import unicodedata
from collections.abc import Iterator

from reviewapp.schema.values.calendar_words import COMMON_MONTHS
from reviewapp.schema.values.currencies import CJK
from reviewapp.schema.values.dates import ERAS, date_readings

NUMBER_START = r"(?<!\d)(?<!\d[.,/])"  # not in the middle of a longer number
_COMMON = "(?:{})".format("|".join(sorted(COMMON_MONTHS, key=len, reverse=True)))
# Any word may be a month's name: the date parser decides. Roman numerals have their own pattern.
_NAME = rf"(?![ivx]+\b)(?:[^\W\d_{CJK}]|[\u0300-\u036f\u0e31-\u0e4e]){{2,}}"
_DAY = r"(?<!\d)\d\d?(?:st|nd|rd|th|er|[º°])?"
_OF = r"(?:de |of |d['’]|ta['’] )?"
# OCR often runs the year and the time together.
_END = r"(?:(?=/?\d\d?:\d\d)|(?![\d:]|[./]\d)|(?=:(?!\d)))"
_LONG_YEAR = r"(?:19|20|25)\d\d"
_SHORT_YEAR = r"\d\d(?:(?=/?\d\d:\d\d)|(?![\d:]|[./]\d))"
_YEAR = rf"(?:{_LONG_YEAR}{_END}|{_SHORT_YEAR})"
_ERA = "(?<![a-z])(?:{})".format("|".join(ERAS))
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:{_ERA} *(?:\d{{1,3}}|元)|(?<!\d)(?:\d\d){{1,2}})"
        r" *[年년] *\d\d? *[月월] *\d\d? *[日일]",
        rf"(?<![\w-])(?-i:R\.?0?[1-9]|R1\d|H\.?[23]\d|令和 ?\d\d?)([./])\d\d?\1\d\d?{_END}",
        rf"{NUMBER_START}(?:19|20)\d\d ?[-/.] ?\d\d? ?[-/.] ?\d\d?{_END}",
        # OCR lost a separator.
        rf"{NUMBER_START}20\d\d(?: \d\d[-/.]|[-/.]\d\d )\d\d(?= +\d\d:\d\d)",
        rf"{NUMBER_START}25\d\d([-/])\d\d\1\d\d{_END}",
        rf"{NUMBER_START}\d\d? ?[-/.,] ?\d\d? ?[-/., ] ?(?:19|20)\d\d{_END}",
        # A slash may join a date with dots to a number.
        rf"(?<!\d)(?<!\d[.,])\d\d?\.\d\d?\.20\d\d(?![\d:]|\.\d)|(?<=\d/)\d\d\.\d\d\.{_SHORT_YEAR}",
        rf"{NUMBER_START}\d\d? ?(?:([-/.]) ?\d\d? ?\1|[-~/]\d\d[-~/]) ?{_YEAR}(?!\1\d{{3}})",
        rf"(?<![a-z]){_COMMON}[-./\s]*{_DAY}[-,./\s]*(?:19|20)\d\d{_END}",
        rf"{_DAY}[-./\s]*{_OF}{_NAME}[-.,/'\s]*(?:del? )?{_LONG_YEAR}{_END}(?:\.(?!\S))?",
        rf"{NUMBER_START}\d\d?[. ] ?(?-i:[IVX]{{1,4}})[. ] ?20\d\d{_END}",
        rf"{NUMBER_START}20\d\d(?:\. ?(?:gada )?| ?m\. ?|-){_NAME}[-. ]+\d\d?(?![.,:]?\d)(?: d\.)?",
        rf"{NUMBER_START}20\d\d\. ?(?:gada|g\.) ?\d\d?\. ?{_NAME}",
        # Many short names are words too, so a two-digit year needs a common name, or hyphens.
        rf"{_DAY}(?:[-./\s]*{_OF}{_COMMON}[-.,/'\s]*(?:del? )?|([-/]){_NAME}\.?\1){_SHORT_YEAR}",
        rf"(?<![a-z]){_COMMON}[-./\s]*{_DAY}[-,/'’\s]+{_YEAR}",
    )
]


def find_dates(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each date. None overlaps another."""
    if sum(map(str.isdigit, text)) < 3:
        return
    rest = "".join(unicodedata.normalize("NFD", c)[0] if c < "\u3000" else c for c in text)
    for pattern in _PATTERNS:
        position = 0
        while match := pattern.search(rest, position):
            start, end = match.span()
            position = start + 1
            if date_readings(match[0]):
                rest = rest[:start] + "\0" * (end - start) + rest[end:]
                yield start, end
