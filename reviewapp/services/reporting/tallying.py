"""Keeping the tallies equal to the sum of every item's lines, outside reviewers' transactions."""

import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from operator import attrgetter

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from reviewapp.models import Decision, Entry, Field, Item, Ledger, Outcome, Review, State, Tally
from reviewapp.models.items import UNTALLIED
from reviewapp.schema.fields import FieldType
from reviewapp.services.reporting import costs
from reviewapp.services.reporting.item_facts import Line, Story, lines_of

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
# For each list of a Story: its table, the way from there to the item, and its columns.
CHAPTERS = {
    "entries": (Entry, "item_id", "field_id prediction_id route reasons predicted value answered"),
    "reviews": (Review, "item_id", "id kind user_id created_at seconds undoes_id"),
    "decisions": (Decision, "review__item_id", "review_id field_id value previous"),
    "outcomes": (
        Outcome,
        "item_id",
        "prediction_id scores present truly_present wrong passed_gate chance audit_chance blind",
    ),
}


def catch_up(seconds: float = 5) -> bool:
    """Count the items that have changed, for about so long. Returns whether none is left."""
    deadline = time.monotonic() + seconds
    while items := _changed() or _in_another_zone():
        if time.monotonic() > deadline:
            return False
        lines = current_lines(items)
        with transaction.atomic():
            locked = Item.objects.select_for_update().filter(pk__in=lines).order_by("pk")
            now = set(locked.values_list(*VERSION))
            book([item for item in items if attrgetter(*VERSION)(item) in now], lines)
    return True


def _changed() -> list[Item]:
    return list(Item.objects.filter(UNTALLIED).order_by("pk")[:CHUNK])


def _in_another_zone() -> list[Item]:
    ids: list[int] = []
    for side in ("zone__lt", "zone__gt"):  # one query for "not equal" would use no index
        others = Ledger.objects.filter(**{side: settings.TIME_ZONE})
        ids += others.values_list("pk", flat=True)[:CHUNK]
    return list(Item.objects.filter(pk__in=ids))


def current_lines(items: Sequence[Item]) -> dict[int, list[Line]]:
    """By item id. A deleted item keeps the lines that it had."""
    stories = {item.pk: Story(item) for item in items if item.state != State.DELETED}
    for chapter, (model, to_item, columns) in CHAPTERS.items():
        rows = model._default_manager.filter(**{f"{to_item}__in": stories}).order_by("pk")
        for row in rows.values_list(to_item, *columns.split(), named=True):
            getattr(stories[row[0]], chapter).append(row)
    types = {pk: FieldType(name) for pk, name in Field.objects.values_list("pk", "type")}
    lines: dict[int, list[Line]] = {item.pk: [] for item in items}
    lines |= {item_id: lines_of(story, types) for item_id, story in stories.items()}
    for kept in Ledger.objects.filter(pk__in=lines.keys() - stories.keys()):
        lines[kept.pk] = [Line(*line[2:]) for line in kept.lines]
    return lines


def book(items: Sequence[Item], lines: Mapping[int, Sequence[Line]]) -> None:
    """Replace what these items add to the tallies. Call it while they are locked."""
    zone = timezone.get_default_timezone()
    starts = {each: costs.period_starts(each) for each in {item.project_id for item in items}}
    before = dict(Ledger.objects.filter(item__in=items).values_list("pk", "lines"))
    changes: dict[tuple, list[int]] = defaultdict(lambda: [0, 0])
    ledgers = []
    for item in items:
        dated = {
            at: (
                f"{datetime.fromtimestamp(at, zone):%F}",
                bisect_right(starts[item.project_id], at),
            )
            for at in {line.at for line in lines[item.pk]}
        }
        after = [(*dated[line.at], *line) for line in lines[item.pk]]
        ledgers.append(Ledger(item=item, zone=settings.TIME_ZONE, lines=after))
        for sign, booked in ((-1, before.get(item.pk, [])), (1, after)):
            for day, period, _, topic, key, count, total in booked:
                change = changes[item.project_id, str(topic), key, day, period]
                change[0] += sign * count
                change[1] += sign * total
    # In one order everywhere, so that two transactions cannot deadlock.
    rows = [(*name, *change) for name, change in sorted(changes.items()) if any(change)]
    with connection.cursor() as cursor:
        cursor.executemany(ADD, rows)
        cursor.executemany(DROP_IF_EMPTY, [row[:5] for row in rows if row[5] < 0])
    Ledger.objects.bulk_create(
        ledgers, update_conflicts=True, update_fields=["zone", "lines"], unique_fields=["item"]
    )
    Item.objects.filter(pk__in=[item.pk for item in items]).update(
        tallied_state=F("state"), tallied_revision=F("revision")
    )
