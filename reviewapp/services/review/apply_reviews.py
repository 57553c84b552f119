"""Everything that follows from an item's reviews: its values and state, and what is learned."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.models import Closure, Decision, Entry, Event, Item, Review, State
from reviewapp.models.predictions import Route
from reviewapp.services.browsing import index
from reviewapp.services.common import bulk, prepared
from reviewapp.services.gate import confirmed_counts, duplicates
from reviewapp.services.gate.deciding import holds_item_up
from reviewapp.services.projects import live_versions
from reviewapp.services.review import outcomes
from reviewapp.services.vendors import remembering

FIRST_ASSESSMENT = ("predicted", "scores", "features", "reasons")
ANSWER_COLUMNS = ("value", "answered", "answered_by_id", "waiting")


def entries_of(item: Item) -> list[Entry]:
    entries = _entries(item.pk)
    for entry in entries:
        entry.item = item
    return entries


@prepared.objects
def _entries(item_id: int) -> QuerySet[Entry]:
    entries = Entry.objects.filter(item=item_id).select_related("field", "prediction")
    # The entry has its own assessment, so the prediction's need not be parsed.
    return entries.defer(*(f"prediction__{name}" for name in FIRST_ASSESSMENT)).order_by("field_id")


def apply(item: Item, entries: Sequence[Entry], added: Review, decided: list[Decision]) -> None:
    """Update the item from the reviews that stand. Call inside the transaction that added one."""
    standing, decisions = [added], decided
    if item.revision:  # it has earlier reviews
        standing = list(item.reviews.filter(undone_by=None))
        decisions = list(Decision.objects.filter(review__in=standing).order_by("id"))
    before = (item.closure, [entry.value for entry in entries])
    matched_by = (item.closure, duplicates.keys_of(item))
    answered = take_answers(item, entries, standing, decisions)
    bulk.update(
        Entry, {e.pk: {name: getattr(e, name) for name in ANSWER_COLUMNS} for e in answered}
    )

    kinds = {review.pk: review.kind for review in standing}
    blind = {
        decision.field_id: kinds[decision.review_id] in outcomes.BLIND_KINDS
        for decision in reversed(decisions)
    }
    outcomes.update(item, entries, blind)
    changed = before != (item.closure, [entry.value for entry in entries])
    values = {entry.field.name: entry.value for entry in entries}
    if changed:
        duplicates.describe(item, values)
    matches_changed = matched_by != (item.closure, duplicates.keys_of(item))
    if matches_changed and item.closure != Closure.DUPLICATE:
        item.twin = None if item.closure else duplicates.twin_of(item, values)
    learn_from(item, entries)
    item.revision += 1
    update_state(item, entries, changed)
    if matches_changed:
        duplicates.rematch_copies_of(item)
    live_versions.ask_for_refit(item.project_id)


def take_answers(
    item: Item, entries: Sequence[Entry], standing: Sequence[Review], decisions: Sequence[Decision]
) -> list[Entry]:
    """Set the item and its entries as these reviews leave them. Returns the entries that changed,
    and saves nothing."""
    users = {review.pk: review.user_id for review in standing}
    latest = {each.field_id: each for each in sorted(decisions, key=lambda each: each.pk)}
    closes = [review.note for review in standing if review.kind == Review.Kind.CLOSE]
    keyed_before = any(review.kind == Review.Kind.HISTORY for review in standing)
    item.closure = closes[-1] if closes else ""
    last_answer = max((each.review_id for each in decisions), default=None)
    item.twin_dismissed = not closes and any(
        review.dismisses_twin for review in standing if review.pk == last_answer
    )
    item.escalated_by_id = item.escalated_at = None
    for review in standing:
        if review.kind == Review.Kind.ESCALATE:
            item.escalated_by_id, item.escalated_at = review.user_id, review.created_at
    is_open = not (closes or keyed_before) and any(
        entry.route != Route.AUTO and entry.field_id not in latest and holds_item_up(entry)
        for entry in entries
    )
    changed = []
    for entry in entries:
        decision = latest.get(entry.field_id)
        was = (entry.value, entry.answered, entry.answered_by_id, entry.waiting)
        entry.answered = decision is not None
        entry.answered_by_id = users[decision.review_id] if decision else None
        entry.waiting = is_open and not (entry.route == Route.AUTO or decision)
        entry.value = decision.value if decision else entry.unanswered_value
        if was != (entry.value, entry.answered, entry.answered_by_id, entry.waiting):
            changed.append(entry)
    return changed


def learn_from(item: Item, entries: Sequence[Entry]) -> None:
    """Replace what the item adds to the counts and to vendors' records."""
    if reading := getattr(item, "reading", None):  # a failed item has none
        counted = confirmed_counts.counted_for(item, entries)
        confirmed_counts.replace(item.project_id, reading, counted)
        remembering.remember(item, entries)


def update_state(item: Item, entries: Sequence[Entry], changed: bool = False) -> None:
    update_states([(item, entries)], changed)


def update_states(items: Sequence[tuple[Item, Sequence[Entry]]], changed: bool = False) -> None:
    """Save each item as done or waiting, and record what other systems need to hear of it."""
    events = [
        Event(item_id=item.pk, project_id=item.project_id, kind=kind)
        for item, entries in items
        if (kind := _set_state(item, entries, changed))
    ]
    bulk.update(Item, {item.pk: item.take_changes() for item, _ in items})
    index.update_all(items)
    bulk.insert(events)


def _set_state(item: Item, entries: Sequence[Entry], changed: bool) -> Event.Kind | None:
    waiting = [entry.confidence for entry in entries if entry.waiting]
    was_done = item.state == State.DONE
    item.confidence = min(waiting, default=None)
    if waiting or not (entries or item.closure):
        item.state, item.finished_at = State.REVIEW if waiting else State.FAILED, None
        return Event.Kind.REOPENED if was_done else None
    if was_done:
        return Event.Kind.CORRECTED if changed else None
    for name, value in finished().items():
        setattr(item, name, value)
    return Event.Kind.DONE


def finished() -> dict[str, Any]:
    """The columns of an item that finishes now."""
    cleared = dict.fromkeys(("confidence", "holder_id", "held_until"))
    return {"state": State.DONE, "finished_at": timezone.now(), **cleared}
