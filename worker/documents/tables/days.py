"""The dates in a table's rows, which often have no year."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise

from reviewapp.schema.fields import DateOrder
from reviewapp.schema.values.dates import dates_by_order
from worker.documents.tables.rows import Piece, text_of

_NUMERIC = re.compile(r"\d\d?[/-]\d\d?|\d\d\.\d\d\.?|\d\d?\. ?\d\d?\.")
_NAMED = re.compile(r"\d\d?(?:st|nd|rd|th)?[-./ ]*[^\W\d_]{3,}\.?|[^\W\d_]{3,}[-./ ]*\d\d?,?")
LEAP_YEAR = 2024
GRACE = timedelta(days=20)  # a value date may follow the end of the period


@dataclass(frozen=True, slots=True)
class PrintedDay:
    pieces: list[Piece]
    by_order: dict[DateOrder, date]
    has_year: bool

    def under(self, order: DateOrder, latest: date) -> date | None:
        """Without a year, it is the last such day that is not well after `latest`."""
        day = self.by_order.get(order)
        if day is None or self.has_year:
            return day
        limit = latest + GRACE
        year = limit.year - ((day.month, day.day) > (limit.month, limit.day))
        is_leap_day = (day.month, day.day) == (2, 29)
        return day.replace(year=year - year % 4 if is_leap_day else year)


def day_at(pieces: Sequence[Piece]) -> PrintedDay | None:
    """The date that the pieces start with."""
    if pieces and pieces[0].token.date_by_order:
        return PrintedDay([pieces[0]], pieces[0].token.date_by_order, True)
    for count in (3, 2, 1):
        own = list(pieces[:count])
        is_close = all(b.left - a.right < 1.5 for a, b in pairwise(own))
        if is_close and (found := _without_year(text_of(own))):
            return PrintedDay(own, found, False)
    return None


@lru_cache(maxsize=1024)
def _without_year(text: str) -> dict[DateOrder, date]:
    if _NUMERIC.fullmatch(text) or _NAMED.fullmatch(text):
        return dates_by_order(f"{text} {LEAP_YEAR}")
    return {}


def likeliest_order(
    days: Sequence[PrintedDay], latest: date, hint: DateOrder | None
) -> tuple[DateOrder, bool]:
    """The order under which all are dates and lie close together, and whether that is sure."""

    def misfit(order: DateOrder) -> tuple[int, int]:
        read = [found for day in days if (found := day.under(order, latest))]
        return len(days) - len(read), (max(read) - min(read)).days // 45 if read else 0

    usual: list[DateOrder] = [hint or "dmy", "dmy", "mdy"]
    best, *others = sorted(dict.fromkeys(usual), key=misfit)
    rivals = [order for order in others if misfit(order) == misfit(best)]
    differs = any(day.by_order.get(o) != day.by_order.get(best) for day in days for o in rivals)
    return best, best == hint or not differs
