"""Keeping the tallies equal to the sum of every item's facts, outside reviewers' transactions."""

import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from operator import attrgetter

from django.conf import settings
from django.db import connection
from django.db.models import F
from django.utils import timezone

from reviewapp.models import Decision, Entry, Field, Item, ItemFacts, Outcome, Review, State, Tally
from reviewapp.models.items import UNTALLIED
from reviewapp.project import locks
from reviewapp.schema.fields import FieldType
from reviewapp.services.common import queries
from reviewapp.services.reporting import costs
from reviewapp.services.reporting.item_facts import Fact, ItemRows, facts_of

CHUNK = 100  # small, because a reviewer's submit waits for the write lock
VERSION = ("pk", "state", "revision", "finished_at")
TALLIES = Tally._meta.db_table
ADD = f"""
    INSERT INTO {TALLIES} (project_id, topic, key, day, period, count, total)
    VALUES (%s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (project_id, topic, key, day, period)
    DO UPDATE SET count = {TALLIES}.count + excluded.count, total = {TALLIES}.total + excluded.total
"""
DROP_IF_EMPTY = f"""
    DELETE FROM {TALLIES} WHERE project_id = %s AND topic = %s AND key = %s AND day = %s
    AND period = %s AND count = 0 AND total = 0
"""
# For each list of ItemRows: its table, the way from there to the item, and its columns.
SOURCES = {
    "entries": (
        Entry,
        "item_id",
        "field_id field__need prediction_id route reasons predicted value answered",
    ),
    "reviews": (Review, "item_id", "id kind user_id created_at seconds undoes_id"),
    "decisions": (Decision, "review__item_id", "review_id field_id value previous"),
    "outcomes": (
        Outcome,
        "item_id",
        "prediction_id field__need scores present truly_present wrong passed_gate chance "
        "audit_chance blind",
    ),
}


def catch_up(seconds: float = 5) -> bool:
    """Count the items that have changed, for about so long. Returns whether none is left."""
    deadline = time.monotonic() + seconds
    while items := _changed() or _in_another_zone():
        if time.monotonic() > deadline:
            return False
        facts = current_facts(items)
        with locks.own_rows():
            now = set(queries.lock_free(Item.objects.filter(pk__in=facts)).values_list(*VERSION))
            store([item for item in items if attrgetter(*VERSION)(item) in now], facts)
        if not now:  # others have locked them all
            time.sleep(0.05)
    return True


def _changed() -> list[Item]:
    return list(Item.objects.filter(UNTALLIED).order_by("pk")[:CHUNK])


def _in_another_zone() -> list[Item]:
    ids: list[int] = []
    for side in ("zone__lt", "zone__gt"):  # one query for "not equal" would use no index
        others = ItemFacts.objects.filter(**{side: settings.TIME_ZONE})
        ids += others.values_list("pk", flat=True)[:CHUNK]
    return list(Item.objects.filter(pk__in=ids))


def current_facts(items: Sequence[Item]) -> dict[int, list[Fact]]:
    """By item id. A deleted item keeps the facts that it had."""
    by_item = {item.pk: ItemRows(item) for item in items if item.state != State.DELETED}
    for name, (model, to_item, columns) in SOURCES.items():
        rows = model._default_manager.filter(**{f"{to_item}__in": by_item}).order_by("pk")
        for row in rows.values_list(to_item, *columns.split(), named=True):
            getattr(by_item[row[0]], name).append(row)
    types = {pk: FieldType(name) for pk, name in Field.objects.values_list("pk", "type")}
    facts: dict[int, list[Fact]] = {item.pk: [] for item in items}
    facts |= {item_id: facts_of(rows, types) for item_id, rows in by_item.items()}
    for kept in ItemFacts.objects.filter(pk__in=facts.keys() - by_item.keys()):
        facts[kept.pk] = [Fact(*fact[2:]) for fact in kept.facts]
    return facts


def store(items: Sequence[Item], facts: Mapping[int, Sequence[Fact]]) -> None:
    """Replace what these items add to the tallies. Call it while they are locked."""
    zone = timezone.get_default_timezone()
    starts = {each: costs.period_starts(each) for each in {item.project_id for item in items}}
    before = dict(ItemFacts.objects.filter(item__in=items).values_list("pk", "facts"))
    changes: dict[tuple, list[int]] = defaultdict(lambda: [0, 0])
    stored = []
    for item in items:
        dated = {
            at: (
                f"{datetime.fromtimestamp(at, zone):%F}",
                bisect_right(starts[item.project_id], at),
            )
            for at in {fact.at for fact in facts[item.pk]}
        }
        after = [(*dated[fact.at], *fact) for fact in facts[item.pk]]
        stored.append(ItemFacts(item=item, zone=settings.TIME_ZONE, facts=after))
        for sign, listed in ((-1, before.get(item.pk, [])), (1, after)):
            for day, period, _, topic, key, count, total in listed:
                change = changes[item.project_id, str(topic), key, day, period]
                change[0] += sign * count
                change[1] += sign * total
    # In one order everywhere, so that two transactions cannot deadlock.
    rows = [(*name, *change) for name, change in sorted(changes.items()) if any(change)]
    with connection.cursor() as cursor:
        cursor.executemany(ADD, rows)
        cursor.executemany(DROP_IF_EMPTY, [row[:5] for row in rows if row[5] < 0])
    ItemFacts.objects.bulk_create(
        stored, update_conflicts=True, update_fields=["zone", "facts"], unique_fields=["item"]
    )
    Item.objects.filter(pk__in=[item.pk for item in items]).update(
        tallied_state=F("state"), tallied_revision=F("revision")
    )
