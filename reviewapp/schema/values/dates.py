"""A strict reader of absolute dates, which reports every reading when there are several."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import lru_cache

from reviewapp.schema.errors import AmbiguousValue, InvalidValue
from reviewapp.schema.fields import DateOrder
from reviewapp.schema.values.calendar_words import CROATIAN_DATE, MONTHS, WEEKDAYS
from reviewapp.schema.values.letters import plain_letters

YEARS = range(1950, 2100)
BUDDHIST_YEARS = range(2530, 2600)
BUDDHIST_OFFSET = 543
# The year before each era's first: Japan's, by name and by initial, and Taiwan's.
ERAS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
ERA_YEAR = re.compile(rf"^\s*({'|'.join(ERAS)})\.?\s*(\d{{1,3}}|元)(?=\s*[-./年])")
TIME = re.compile(r"t?(?<!\d)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[ap]\.?m\.?|z|[+-]\d\d:\d\d)?")
# A till may print year, day, month. From a person, 2023-13-05 is a slip of the finger.
NO_SUCH_MONTH = re.compile(r"\s*\d{4}[-./ ](1[3-9]|[23]\d)[-./ ]\d")
# Endings of ordinals, and words such as "of", "year" and "day".
_FILLERS = "st nd rd th er o of de del d le den the ta m g gada r г р года року 年 月 日 년 월 일"
IGNORED = WEEKDAYS | set(plain_letters(_FILLERS).split())
ROMAN = {
    name: n
    for n, name in enumerate(
        ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"], 1
    )
}
_YEAR_MARK = re.compile(r"\s*\d\d\s*[年년]")

_Parts = tuple[str, str, str]  # year, month and day


def dates_by_order(text: str) -> dict[DateOrder, date]:
    """The date under each order that gives one. A date with a named month is the same under all."""
    found = {}
    for order, (year, month, day) in _arrangements(text).items():
        if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
            continue
        number = int(year) + (0 if len(year) == 4 else 2000 if year < "70" else 1900)
        number -= BUDDHIST_OFFSET * (number in BUDDHIST_YEARS)
        if number in YEARS:
            with suppress(ValueError):
                found[order] = date(number, int(month), int(day))
    return found


@lru_cache(maxsize=2_000)
def date_readings(text: str) -> tuple[date, ...]:
    """No reading if this is not a date; two, day-first then month-first, if it is ambiguous.

    Nearly every date with a two-digit year could also be year-first, which is rare. That
    reading is left to `dates_by_order`, for callers with evidence of the order.
    """
    found = dates_by_order(text)
    return tuple(dict.fromkeys(day for order, day in found.items() if order != "ymd"))


def _arrangements(text: str) -> dict[DateOrder, _Parts]:
    plain = TIME.sub(" ", plain_letters(text).replace("ı", "i"))
    plain = ERA_YEAR.sub(lambda era: str(ERAS[era[1]] + int(era[2].replace("元", "1"))), plain)
    if _YEAR_MARK.match(text):
        plain = "20" + plain.lstrip()
    parts = [part for part in re.findall(r"[0-9]+|[^\W0-9_]+", plain) if part not in IGNORED]
    if len(parts) == 1 and len(digits := parts[0]) == 8 and digits.isdecimal():
        year_first = int(digits[:4]) in YEARS and int(digits[4:6]) <= 12
        cuts = (4, 6) if year_first else (2, 4)
        parts = [digits[: cuts[0]], digits[cuts[0] : cuts[1]], digits[cuts[1] :]]
    numbers = [part for part in parts if part.isdecimal()]
    name = "".join(part for part in parts if not part.isdecimal())
    if len(numbers) == 2 and (month := MONTHS.get(name) or ROMAN.get(name)):
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        return _under_all((year, str(month - bool(CROATIAN_DATE.search(plain))), day))
    if len(numbers) != 3 or name:
        return {}
    first, second, third = numbers
    if len(first) == 4:
        # Year, day, month is taken only where the usual order is impossible.
        is_swapped = len(second) == 2 and int(second) > 12
        return _under_all((first, third, second) if is_swapped else (first, second, third))
    usual: dict[DateOrder, _Parts] = {"dmy": (third, second, first), "mdy": (third, first, second)}
    return usual | {"ymd": (first, second, third)}


def _under_all(parts: _Parts) -> dict[DateOrder, _Parts]:
    return {"dmy": parts, "mdy": parts, "ymd": parts}


def parse_date(text: str, order: DateOrder | None = None) -> date:
    if order and (chosen := dates_by_order(text).get(order)) and not NO_SUCH_MONTH.match(text):
        return chosen
    readings = date_readings(text)
    if not readings or NO_SUCH_MONTH.match(text):
        raise InvalidValue(f"“{text}” is not a date. Write it like 2023-04-05 or 5 Apr 2023.")
    if len(readings) > 1:
        raise AmbiguousValue(
            f"“{text}” could be day-first or month-first. Write {readings[0]} or {readings[1]}."
        )
    return readings[0]


def order_shown_by(printed: str, value: str) -> DateOrder | None:
    """The order under which the printed text means this date, if only one does."""
    orders = [order for order, day in dates_by_order(printed).items() if str(day) == value]
    usual = [order for order in orders if order != "ymd"]
    return (usual or orders)[0] if len(usual or orders) == 1 else None


def date_order_of(texts: Iterable[str]) -> DateOrder | None:
    """The order that the unambiguous ones among some numeric dates agree on."""
    orders: set[DateOrder] = set()
    for text in texts:
        if len(possible := dates_by_order(text).keys() - {"ymd"}) == 1:
            orders |= possible
    return orders.pop() if len(orders) == 1 else None
