"""A strict reader of absolute dates, which reports both readings when there are two."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from reviewapp.schema.errors import AmbiguousValue, InvalidValue
from reviewapp.schema.fields import DateOrder
from reviewapp.schema.values.calendar_words import MONTHS, WEEKDAYS
from reviewapp.schema.values.letters import plain_letters

YEARS = range(1950, 2100)
TIME = re.compile(r"t?(?<!\d)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[ap]\.?m\.?|z|[+-]\d\d:\d\d)?")
# A till may print year, day, month. From a person, 2023-13-05 is a slip of the finger.
NO_SUCH_MONTH = re.compile(r"\s*\d{4}[-./ ](1[3-9]|[23]\d)[-./ ]\d")
IGNORED = WEEKDAYS | {"st", "nd", "rd", "th", "er", "of", "de", "del", "le", "den", "the"}


def date_readings(text: str) -> tuple[date, ...]:
    """No reading if this is not a date; two, day-first then month-first, if it is ambiguous."""
    parts = re.findall(r"[0-9]+|[^\W0-9_]+", TIME.sub(" ", plain_letters(text)))
    readings = []
    for year, month, day in _orders([part for part in parts if part not in IGNORED]):
        if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
            continue
        century = 0 if len(year) == 4 else 2000 if year < "70" else 1900
        with suppress(ValueError):
            readings.append(date(century + int(year), int(month), int(day)))
    return tuple(reading for reading in dict.fromkeys(readings) if reading.year in YEARS)


def _orders(parts: list[str]) -> list[tuple[str, str, str]]:
    """The ways to take the parts as year, month and day."""
    if len(parts) == 1 and len(digits := parts[0]) == 8 and digits.isdecimal():
        year_first = int(digits[:4]) in YEARS and int(digits[4:6]) <= 12
        cuts = (4, 6) if year_first else (2, 4)
        parts = [digits[: cuts[0]], digits[cuts[0] : cuts[1]], digits[cuts[1] :]]
    numbers = [part for part in parts if part.isdecimal()]
    if len(parts) != 3 or len(numbers) < 2:
        return []
    if len(numbers) == 2:
        month = MONTHS.get(next(part for part in parts if not part.isdecimal()))
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        return [(year, str(month), day)] if month else []
    first, second, third = numbers
    if len(first) == 4:
        # Year, day, month is taken only where the usual order is impossible.
        return [(first, third, second) if int(second) > 12 else (first, second, third)]
    return [(third, second, first), (third, first, second)]


def parse_date(text: str, order: DateOrder | None = None) -> date:
    readings = date_readings(text)
    if not readings or NO_SUCH_MONTH.match(text):
        raise InvalidValue(f"“{text}” is not a date. Write it like 2023-04-05 or 5 Apr 2023.")
    if len(readings) > 1 and order is None:
        raise AmbiguousValue(
            f"“{text}” could be day-first or month-first. Write {readings[0]} or {readings[1]}."
        )
    return readings[-1 if order == "mdy" else 0]


def date_order_of(texts: Iterable[str]) -> DateOrder | None:
    """The order that the unambiguous ones among some numeric dates agree on."""
    orders: set[DateOrder] = set()
    for text in texts:
        match = re.match(r"\s*(\d\d?)[-./ ](\d\d?)[-./ ]\d\d", text)
        if match and max(int(match[1]), int(match[2])) > 12 and date_readings(text):
            orders.add("dmy" if int(match[1]) > 12 else "mdy")
    return orders.pop() if len(orders) == 1 else None
