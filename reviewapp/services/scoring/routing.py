"""Sending each value to a person or past them, for new items and again for waiting ones."""

import time
from collections.abc import Sequence
from operator import attrgetter

from django.db.models import Exists, OuterRef, Prefetch, Q
from django.utils import timezone

from reviewapp.models import Calibration, Entry, Item, Prediction, Project, Route, State
from reviewapp.project import locks
from reviewapp.schema.reasons import Reason
from reviewapp.services.common import bulk, queries
from reviewapp.services.gate import audit_sampling
from reviewapp.services.gate.assessing import Assessor
from reviewapp.services.gate.deciding import holds_item_up, is_exact_item
from reviewapp.services.projects import live_versions
from reviewapp.services.review import apply_reviews, queue
from reviewapp.services.scoring import regating

ASSESSED = ["predicted", "confidence", "scores", "features", "reasons", "calibration_number"]
VERSION = ("pk", "calibration_number", "drawn_at")
CHUNK = 20  # small, because a reviewer's submit waits for the write lock
NEXT_IN_LINE = 200


def route(items: Sequence[tuple[Item, Sequence[Entry]]], lottery: audit_sampling.Lottery) -> None:
    """Draw the items, then save them and their entries. Call inside a transaction."""
    for item, entries in items:
        _draw(item, entries, lottery)
    bulk.insert([entry for _, entries in items for entry in entries], ["item_id", "field_id"])
    apply_reviews.update_states(items)


def _draw(item: Item, entries: Sequence[Entry], lottery: audit_sampling.Lottery) -> None:
    item.has_exact_values = any(entry.is_exact for entry in entries)
    item.is_exact = item.has_exact_values and is_exact_item(entries)
    item.calibration_number = lottery.calibration.number
    lottery.draw(item, entries)
    for entry in entries:
        if item.is_audit:
            entry.route, entry.waiting, entry.value = Route.AUDIT, True, entry.predicted
        elif item.drawn_at is None and _could_be_audited(entry):
            entry.route, entry.waiting = Route.REVIEW, True
            entry.reasons = [*entry.reasons, Reason.UNCERTIFIED]


def _could_be_audited(entry: Entry) -> bool:
    return entry.passed_gate and holds_item_up(entry) and not entry.is_exact


def reroute(project: Project, seconds: float = 2) -> int:
    """Route waiting items again under the latest version, for about so long. Returns how many."""
    deadline, count = time.monotonic() + seconds, 0
    steps = [_reroute_chunk, _regate_chunk]  # in turn, so that neither waits for the other's end
    while steps and time.monotonic() < deadline:
        step = steps.pop(0)
        if routed := step(project.pk):
            count += routed
            steps.append(step)
    return count


def _untouched() -> Q:
    """An item that someone has open, or has begun to answer, stays as they saw it."""
    return Q(state=State.REVIEW, revision=0) & ~Q(held_until__gt=timezone.now())


def _regate_chunk(project_id: int) -> int:
    project = Project.objects.get(pk=project_id)
    if not queue.waiting(project).exists():
        return 0
    return regating.next_chunk(Assessor(live_versions.live(project)).gate, _untouched())


def _stale(project: Project, calibration: Calibration, movable: Q) -> list[int]:
    """The items to assess afresh. All follow a version that changes probabilities, and audits
    follow any change of routes. Only those next in line follow the other versions, to pick up newly
    confirmed values, or a large backlog would be assessed again without end."""
    behind = project.items.filter(
        movable, drawn_at__isnull=False, calibration_number__lt=calibration.weighed_since
    )
    audits = queue.audits(project).filter(movable, calibration_number__lt=calibration.last_change)
    next_in_line = [
        pk
        for run in (queue.audits(project), queue.drawn(project))
        for pk, number in run.values_list("pk", "calibration_number")[:NEXT_IN_LINE]
        if number < calibration.number
    ]
    first = Item.objects.filter(movable, pk__in=next_in_line).order_by("calibration_number", "turn")
    for items in (first, audits, behind.order_by("calibration_number", "turn")):
        if ids := list(items.values_list("pk", flat=True)[:CHUNK]):
            return ids
    return []


def _reroute_chunk(project_id: int) -> int:
    project = Project.objects.get(pk=project_id)
    if not queue.waiting(project).exists():
        return 0
    assessor = Assessor(live_versions.live(project))
    untouched = _untouched()
    current = Prediction.objects.filter(extractor=assessor.extractor, field__in=assessor.fields)
    is_read = Exists(current.filter(item=OuterRef("pk")))
    chosen = _stale(project, assessor.calibration, Q(untouched, is_read))
    undrawn = audit_sampling.undrawn(project).filter(untouched, is_read).order_by("turn", "id")
    if not chosen and not undrawn.exists():
        return 0
    lottery = audit_sampling.Lottery(assessor.gate)
    chosen += undrawn.values_list("pk", flat=True)[: max(0, min(lottery.room, CHUNK))]
    if not chosen:
        return 0
    live = Prefetch("predictions", current)
    items = list(project.items.filter(pk__in=chosen).prefetch_related("reading", live))
    weighed = assessor.weigh(
        [(item, list(item.predictions.all()), item.reading.content.text.words) for item in items]
    )
    with locks.project(project_id):
        locked = queries.lock_free(Item.objects.filter(untouched, pk__in=chosen))
        now = set(locked.values_list(*VERSION))  # another sweeper may have routed some
        pairs = zip(items, weighed, strict=True)
        unchanged = [pair for pair in pairs if attrgetter(*VERSION)(pair[0]) in now]
        assessor.conclude(unchanged)
        route(unchanged, lottery)
        still_waiting = [item.pk for item, _ in unchanged]
        outdated = Entry.objects.filter(item__in=still_waiting)
        outdated.exclude(prediction__extractor=assessor.extractor).delete()
        outdated.exclude(field__in=assessor.fields).delete()  # switched off
    return len(still_waiting)
