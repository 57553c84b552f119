"""Pieces of queries that several services share."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from reviewapp.models import Item

CHUNK = 500


def on_days(column: str, first: date | None, last: date | None) -> Q:
    bounds = {"gte": (first, time.min), "lte": (last, time.max)}
    return Q(
        **{
            f"{column}__{test}": timezone.make_aware(datetime.combine(day, moment))
            for test, (day, moment) in bounds.items()
            if day and date.min.year < day.year < date.max.year
        }
    )


def ids_in(rows: QuerySet[Any], size: int = CHUNK) -> Iterator[list[int]]:
    """Chunks of ids, in order. They are all fetched first, as one sort is cheaper than many."""
    ids = sorted(rows.values_list("pk", flat=True).iterator())
    return (ids[start : start + size] for start in range(0, len(ids), size))


def listed(ids: Iterable[int]) -> RawSQL:
    """For an `in` filter. Django would check each id, which takes longer than most queries."""
    return RawSQL(",".join(f"{each:d}" for each in ids) or "NULL", [])


def lock_free(items: QuerySet[Item]) -> QuerySet[Item]:
    """Lock those items that nobody else has locked. It never waits, so it cannot deadlock."""
    return items.select_for_update(no_key=True, skip_locked=True)


def descendants(items: Iterable[Item]) -> list[Item]:
    """All that was split or moved from these items, at any depth, deleted or not."""
    children = list(Item.objects.filter(parent__in=items).order_by("pk"))
    return children and children + descendants(children)
