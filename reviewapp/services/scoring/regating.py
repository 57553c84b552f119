"""Running the gate again on waiting items whose values and probabilities still stand.

A change of target or of budget needs no more than that, and it may concern a whole backlog. So
this reads plain rows, and writes only what changes.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from django.db.models import F, Q

from reviewapp.models import Entry, Event, Field, Item
from reviewapp.project import locks
from reviewapp.schema.fields import Value
from reviewapp.schema.reasons import Reason
from reviewapp.services.browsing import index
from reviewapp.services.common import bulk, queries
from reviewapp.services.common.queries import listed
from reviewapp.services.gate.deciding import Gate, Verdict
from reviewapp.services.gate.policy_reasons import Scores
from reviewapp.services.review import apply_reviews

CHUNK = 500
ENTRIES = f"""
    SELECT item_id, id, field_id, confidence, waiting, CAST(reasons AS text),
        CAST(predicted AS text), CAST(scores AS text)
    FROM {Entry._meta.db_table} WHERE item_id IN ({{ids}}) ORDER BY item_id, field_id
"""
REASONS = f"SELECT id, CAST(reasons AS text) FROM {Entry._meta.db_table} WHERE id IN ({{ids}})"


class Stored(NamedTuple):
    """An entry, whose JSON is parsed only if the gate looks at it."""

    pk: int
    field: Field
    confidence: float
    waiting: bool
    reasons: tuple[str, ...]
    predicted_json: str | None
    scores_json: str

    @property
    def predicted(self) -> Value:
        return self.predicted_json and json.loads(self.predicted_json)

    @property
    def scores(self) -> Scores:
        return json.loads(self.scores_json)


class Change(NamedTuple):
    entries: list[tuple[Stored, Verdict]]  # those that differ
    confidence: float | None  # the lowest that still waits; None if the item finishes


@lru_cache(maxsize=1_000)
def _parsed(reasons: str) -> tuple[str, ...]:
    return tuple(json.loads(reasons))


def next_chunk(gate: Gate, movable: Q) -> int:
    """Returns how many items it brought up to the gate's calibration. Audits are left out."""
    project, calibration = gate.project, gate.calibration
    if calibration.weighed_since >= calibration.last_change:
        return 0
    numbers = (calibration.weighed_since, calibration.last_change - 1)
    # For a moment after a model goes live, waiting items still have the last model's values.
    between = project.calibrations.filter(number__range=numbers)
    foreign = between.exclude(extractor=calibration.extractor_id).values("number")
    due = Q(movable, calibration_number__range=numbers, is_audit=False, drawn_at__isnull=False)
    items = project.items.filter(due).exclude(calibration_number__in=foreign)
    rows = list(
        items.order_by("calibration_number", "turn").values_list(
            "pk", "calibration_number", "vendor"
        )[:CHUNK]
    )
    if not rows:
        return 0
    changes = _changes(gate, {pk: vendor for pk, _, vendor in rows})
    with locks.project(project.pk):
        # By id alone, or SQLite would go through the whole backlog by another index.
        locked = queries.lock_free(
            Item.objects.filter(movable, pk__in=listed(row[0] for row in rows))
        )
        now = set(locked.exclude(drawn_at=None).values_list("pk", "calibration_number"))
        ids = {pk for pk, number, _ in rows if (pk, number) in now} - _relabelled(changes)
        _save(gate, ids, {pk: changes[pk] for pk in sorted(ids & changes.keys())})
    return len(ids)


def _changes(gate: Gate, vendors: Mapping[int, str]) -> dict[int, Change]:
    fields = {field.pk: field for field in gate.project.fields.all()}
    stored = defaultdict(list)
    for item, pk, field, confidence, waits, reasons, value, scores in bulk.select(ENTRIES, vendors):
        entry = Stored(pk, fields[field], confidence, waits, _parsed(reasons), value, scores)
        stored[item].append(entry)
    found = gate.verdicts([(vendors[item], entries) for item, entries in stored.items()])
    changes = {}
    for (item, entries), verdicts in zip(stored.items(), found, strict=True):
        pairs = list(zip(entries, verdicts, strict=True))
        if differing := [
            (old, new)
            for old, new in pairs
            if old.reasons != new.reasons or old.waiting != new.waiting
        ]:
            lowest = min((old.confidence for old, new in pairs if new.waiting), default=None)
            changes[item] = Change(differing, lowest)
    return changes


def _relabelled(changes: Mapping[int, Change]) -> set[int]:
    """Items whose warnings another item's answer has just changed. The next chunk takes them."""
    read = {old.pk: (item, old) for item, each in changes.items() for old, _ in each.entries}
    now = dict(bulk.select(REASONS, read))
    return {
        item for pk, (item, old) in read.items() if pk not in now or _parsed(now[pk]) != old.reasons
    }


def _save(gate: Gate, ids: set[int], changes: Mapping[int, Change]) -> None:
    alike, new_values = defaultdict(list), set()
    for item, change in changes.items():
        for old, new in change.entries:
            alike[new].append(old.pk)
            if (Reason.LEFT_EMPTY in old.reasons) != (Reason.LEFT_EMPTY in new.reasons):
                new_values.add(item)
    for verdict, entry_ids in alike.items():
        value = None if Reason.LEFT_EMPTY in verdict.reasons else F("predicted")
        Entry.objects.filter(pk__in=listed(entry_ids)).update(
            **verdict._asdict(), route=verdict.route, value=value
        )
    number, done = gate.calibration.number, [pk for pk in changes if changes[pk].confidence is None]
    Item.objects.filter(pk__in=listed(ids - changes.keys())).update(calibration_number=number)
    bulk.update(
        Item,
        {
            pk: {"calibration_number": number, "confidence": change.confidence}
            for pk, change in changes.items()
            if change.confidence is not None
        },
    )
    _finish(gate, done)
    index.mark_unchecked(set(done) - new_values)
    index.update_values(new_values)


def _finish(gate: Gate, ids: Sequence[int]) -> None:
    items = Item.objects.filter(pk__in=listed(ids))
    items.update(calibration_number=gate.calibration.number, **apply_reviews.finished())
    bulk.insert([Event(item_id=pk, project_id=gate.project.pk, kind=Event.Kind.DONE) for pk in ids])
