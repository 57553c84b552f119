"""What one item adds to the report. Every figure of the report is a sum of these facts.

Each filled cell of a table counts as a value.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from reviewapp.models import Field, Item, Review, Route, State
from reviewapp.schema.fields import FieldType
from reviewapp.schema.reasons import OVERRIDES, Reason
from reviewapp.schema.values import count_changed, count_values, same_value

Kind = Review.Kind

SCALE = 1_000  # totals are in thousandths: of a second, or of a weight
MOST_WEIGHT = 100_000  # keeps sums of squared weights inside 64 bits
WAITS = {"a minute": 60, "an hour": 3_600, "a day": 86_400, "a week": 604_800}
LONGER = "longer"
THRESHOLDS = (0.85, 0.9)  # on MC and WC, as in Banik 2023
NO_FIELD = 0
ASKS_A_PERSON = OVERRIDES | {Reason.UNCERTIFIED, Reason.LOW_CONFIDENCE}
ANSWERING = (Kind.REVIEW, Kind.AUDIT, Kind.BLIND, Kind.CORRECTION)
ACTIVITIES = {Kind.AUDIT: "audit", Kind.BLIND: "audit", Kind.CORRECTION: "correction"}


class Topic(StrEnum):
    # Each fact has a key, a count and a total. They hold:
    ITEMS = "items"  # what became of the item; items; for "received", its values
    WAIT = "wait"  # a name in WAITS; items; their seconds from arrival to done
    TIME = "time"  # activity; reviews that were timed; their seconds
    UNTIMED = "untimed"  # activity; reviews that were not; the values that they answered
    UNTIMED_VALUES = "untimed values"  # activity, field; those values
    UNCHECKED = "unchecked"  # items with a required value accepted unseen; those changed later
    UNSEEN = "unseen"  # field; values; those that were changed later
    EXACT = "exact"  # field; the unseen values that are from an e-invoice's XML, and unchanged
    REVIEWED = "reviewed"  # field; values; those that were changed
    AUDITED = "audited"  # field; values; those that were changed
    SAMPLE = "sample"  # a sum that estimates.error_rate needs; audits or values; their weight
    KEYING = "keying"  # power; blind audits; their seconds a value, to that power
    CELLS = "cells"  # field; its tables, whether delivered or not; their values
    REASON = "reason"  # reason; values sent to review; those that were changed
    VENDOR = "vendor"  # vendor; items sent to review; their seconds
    PERSON = "person"  # user, measure; see _people
    READ = "read"  # field, present, truly present, true field, MC and WC bands; values; weight
    LABEL = "label"  # field, present, truly present; answers; their weight
    LEVEL = "level"  # field; answers; their weighted C


class Fact(NamedTuple):
    at: float  # a timestamp
    topic: str
    key: str
    number: int
    total: int


@dataclass
class ItemRows:
    """An item, with rows of its entries, reviews, decisions and outcomes in the order of ids."""

    item: Item
    entries: list[Any] = field(default_factory=list)
    reviews: list[Any] = field(default_factory=list)
    decisions: list[Any] = field(default_factory=list)
    outcomes: list[Any] = field(default_factory=list)

    @property
    def standing(self) -> dict[int, Any]:
        undone = {review.undoes_id for review in self.reviews}
        return {review.id: review for review in self.reviews if review.id not in undone}


Types = dict[int, FieldType]
Counted = tuple[Topic, object, int, float]  # a fact before it is dated


def facts_of(rows: ItemRows, types: Types) -> list[Fact]:
    item = rows.item
    # No audit measures a label that was added later, so the report claims nothing for it.
    entries = [each for each in rows.entries if Reason.ADDED_LATER not in each.reasons]
    rows = replace(rows, entries=entries)
    received = [(Topic.ITEMS, "received", 1, sum(map(_size, rows.entries)))]
    facts = _dated(item.received_at, received)
    if item.state == State.FAILED:
        facts += _dated(item.received_at, [(Topic.ITEMS, "failed", 1, 0)])
    for review in rows.reviews:  # time counts when it was spent, whatever came of it
        facts += _dated(review.created_at, [*_time(rows, review), *_people(rows, review, types)])
    if item.state == State.DONE and item.finished_at:
        facts += _dated(item.finished_at, list(_finished(rows, types, item.finished_at)))
    return facts


def _dated(moment: datetime, counted: Sequence[Counted]) -> list[Fact]:
    at = moment.timestamp()
    return [Fact(at, topic, str(key), count, round(total)) for topic, key, count, total in counted]


def key_of(*parts: int) -> str:
    return ",".join(str(int(part)) for part in parts)


def _answers(rows: ItemRows, review: Any) -> list[Any]:
    return [decision for decision in rows.decisions if decision.review_id == review.id]


def _size(entry: Any) -> int:
    return count_values(entry.value if entry.answered else entry.predicted)


def _count(answers: Sequence[Any]) -> int:
    return sum(count_values(answer.value) for answer in answers)


def _time(rows: ItemRows, review: Any) -> Iterator[Counted]:
    activity = ACTIVITIES.get(review.kind, "audit" if rows.item.is_audit else "review")
    if review.seconds is not None:
        yield Topic.TIME, activity, 1, review.seconds * SCALE
    elif review.kind in ANSWERING:
        yield Topic.UNTIMED, activity, 1, _count(_answers(rows, review))
        for answer in _answers(rows, review):
            yield Topic.UNTIMED_VALUES, f"{activity},{answer.field_id}", _count([answer]), 0


def _people(rows: ItemRows, review: Any, types: Types) -> Iterator[Counted]:
    if (user := review.user_id) is None or review.kind == Kind.UNDO:
        return
    if review.seconds is not None:
        yield Topic.PERSON, f"{user},seconds", 1, review.seconds * SCALE
    if review.id not in (standing := rows.standing):
        return
    answers = _answers(rows, review)
    yield Topic.PERSON, f"{user},values", 1, _count(answers)
    if review.kind in (Kind.REVIEW, Kind.AUDIT):
        changed = sum(count_changed(types[a.field_id], a.previous, a.value) for a in answers)
        yield Topic.PERSON, f"{user},kept", _count(answers), _count(answers) - changed
    by_others = {
        each.field_id: each.value
        for each in rows.decisions
        if each.review_id > review.id
        and each.review_id in standing
        and standing[each.review_id].user_id != user
    }
    if checked := [each for each in answers if each.field_id in by_others]:
        changed = sum(
            count_changed(types[each.field_id], by_others[each.field_id], each.value)
            for each in checked
        )
        yield Topic.PERSON, f"{user},upheld", _count(checked), _count(checked) - changed


def _finished(rows: ItemRows, types: Types, finished_at: datetime) -> Iterator[Counted]:
    item = rows.item
    if item.closure:
        yield Topic.ITEMS, "closed", 1, 0
    elif item.is_history:
        yield Topic.ITEMS, "history", 1, 0
    else:
        waited = max(0.0, (finished_at - item.received_at).total_seconds())
        within = next((name for name, most in WAITS.items() if waited <= most), LONGER)
        yield Topic.WAIT, within, 1, waited * SCALE
        yield from _values(rows, types)
        yield from _keying(rows)
    if not item.is_history:
        yield from _sample(rows, types)
    yield from _accuracy(rows, types)


def _values(rows: ItemRows, types: Types) -> Iterator[Counted]:
    before_done = {each.id for each in rows.standing.values() if each.kind != Kind.CORRECTION}
    seen = {each.field_id for each in rows.decisions if each.review_id in before_done}
    unchecked = []
    for entry in rows.entries:
        size = _size(entry)
        if types[entry.field_id] == FieldType.TABLE:
            yield Topic.CELLS, entry.field_id, 1, size
        left_empty = Reason.LEFT_EMPTY in entry.reasons
        if left_empty and not entry.answered:
            continue  # nothing was delivered, so no keying was saved
        changed = _changed(entry, types)
        if entry.route == Route.AUDIT:
            yield Topic.AUDITED, entry.field_id, size, changed
        elif entry.route == Route.AUTO and entry.field_id not in seen and not left_empty:
            yield Topic.UNSEEN, entry.field_id, size, changed
            if Reason.EXACT in entry.reasons:
                yield Topic.EXACT, entry.field_id, max(size - changed, 0), 0
            elif entry.field__need == Field.Need.REQUIRED:
                unchecked.append(changed)
        else:
            yield Topic.REVIEWED, entry.field_id, size, changed
            for reason in sorted(ASKS_A_PERSON.intersection(entry.reasons)):
                yield Topic.REASON, reason, size, changed
    if rows.item.is_exact:
        yield Topic.ITEMS, "exact", 1, 0  # as well as touched or untouched
    if unchecked:
        yield Topic.UNCHECKED, "", 1, any(unchecked)
    yield Topic.ITEMS, "touched" if rows.reviews else "untouched", 1, 0
    if any(entry.route == Route.REVIEW for entry in rows.entries):
        seconds = sum(review.seconds or 0 for review in rows.reviews)
        yield Topic.VENDOR, rows.item.vendor, 1, seconds * SCALE


def _changed(entry: Any, types: Types) -> int:
    return entry.answered and count_changed(types[entry.field_id], entry.predicted, entry.value)


def _keying(rows: ItemRows) -> Iterator[Counted]:
    blind = [review for review in rows.standing.values() if review.kind == Kind.BLIND]
    # Whoever answers again after an undo has the values in mind, and is quicker than keying.
    retried = any(review.kind == Kind.UNDO for review in rows.reviews)
    if blind and not retried and all(review.seconds for review in blind):
        values = sum(_count(_answers(rows, review)) for review in blind)
        each = sum(review.seconds for review in blind) / max(values, 1)
        yield Topic.KEYING, 1, 1, each * SCALE
        yield Topic.KEYING, 2, 1, (each * SCALE) ** 2


def _sample(rows: ItemRows, types: Types) -> Iterator[Counted]:
    """The audited values that would otherwise have been accepted unseen."""
    passed = [each for each in rows.outcomes if each.passed_gate and each.audit_chance]
    if passed:
        weight = min(1 / passed[0].audit_chance, MOST_WEIGHT)
        entries = {entry.prediction_id: entry for entry in rows.entries}
        values = wrong = blind = 0
        for outcome in passed:
            entry = entries.get(outcome.prediction_id)
            size, changed = (_size(entry), _changed(entry, types)) if entry else (1, 0)
            values, blind = values + size, blind + size * outcome.blind
            wrong += outcome.wrong * (changed or size)  # all of it, if the item was rejected
        yield Topic.SAMPLE, "values", values, weight * values * SCALE
        yield Topic.SAMPLE, "squares", 1, weight**2 * values * SCALE
        yield Topic.SAMPLE, "blind", blind, 0
        if wrong:
            yield Topic.SAMPLE, "wrong", wrong, weight * wrong * SCALE
            yield Topic.SAMPLE, "clumps", 1, weight * wrong**2 * SCALE
    if required := [each for each in passed if each.field__need == Field.Need.REQUIRED]:
        yield Topic.SAMPLE, "items", 1, weight * SCALE
        yield Topic.SAMPLE, "item squares", 1, weight**2 * SCALE
        if any(each.wrong for each in required):
            yield Topic.SAMPLE, "wrong items", 1, weight * SCALE


def _accuracy(rows: ItemRows, types: Types) -> Iterator[Counted]:
    entries = {entry.prediction_id: entry for entry in rows.entries}
    for outcome in rows.outcomes:
        if (entry := entries.get(outcome.prediction_id)) is None:
            continue  # a shadow model's
        weight = min(1 / outcome.chance, MOST_WEIGHT) * SCALE
        verdict = (entry.field_id, outcome.present, outcome.truly_present)
        if types[entry.field_id] == FieldType.LABEL:
            yield Topic.LABEL, key_of(*verdict), 1, weight
            yield Topic.LEVEL, entry.field_id, 1, weight * (outcome.scores.get("ensemble") or 0)
        elif outcome.present or outcome.truly_present:
            scores = (outcome.scores.get(name) or 0 for name in ("model", "word"))
            bands = (sum(score >= least for least in THRESHOLDS) for score in scores)
            truth = _field_that_has(rows, entry, types) if outcome.wrong else entry.field_id
            yield Topic.READ, key_of(*verdict, truth, *bands), 1, weight


def _field_that_has(rows: ItemRows, entry: Any, types: Types) -> int:
    """The field to which a wrong prediction really belongs, as when a subtotal is taken."""
    others = (each for each in rows.entries if each.answered and each is not entry)
    for other in others if entry.predicted is not None else ():
        if same_value(types[other.field_id], entry.predicted, other.value):
            return int(other.field_id)
    return NO_FIELD
