"""Everything that follows from an item's reviews: its values, state, outcomes and lesson."""

from collections.abc import Sequence

from django.utils import timezone

from reviewapp.models import Decision, Entry, Event, Item, Project, Review, State
from reviewapp.models.predictions import Route
from reviewapp.schema.values import search_text
from reviewapp.services.gate import confirmed_counts, vendors
from reviewapp.services.gate.deciding import holds_item_up
from reviewapp.services.review import outcomes


def entries_of(item: Item) -> list[Entry]:
    return list(item.entries.select_related("field", "prediction").order_by("field"))


def settle(item: Item, entries: Sequence[Entry]) -> None:
    """Work it all out from the reviews that stand. Call inside the transaction that added one."""
    standing = {review.pk: review for review in item.reviews.filter(undone_by=None)}
    decisions = list(Decision.objects.filter(review__in=standing).order_by("id"))
    latest = {decision.field_id: decision for decision in decisions}
    closes = [review.note for review in standing.values() if review.kind == Review.Kind.CLOSE]
    keyed_before = any(review.kind == Review.Kind.HISTORY for review in standing.values())
    before = (item.closure, [entry.value for entry in entries])

    item.closure = closes[-1] if closes else ""
    item.escalated_by_id = item.escalated_at = None
    for review in standing.values():
        if review.kind == Review.Kind.ESCALATE:
            item.escalated_by_id, item.escalated_at = review.user_id, review.created_at
    is_open = not (closes or keyed_before) and any(
        entry.route != Route.AUTO and entry.field_id not in latest and holds_item_up(entry)
        for entry in entries
    )
    for entry in entries:
        decision = latest.get(entry.field_id)
        was = (entry.value, entry.answered, entry.answered_by_id, entry.waiting)
        entry.answered = decision is not None
        entry.answered_by_id = standing[decision.review_id].user_id if decision else None
        entry.waiting = is_open and not (entry.route == Route.AUTO or decision)
        entry.value = decision.value if decision else entry.unanswered_value
        if was != (entry.value, entry.answered, entry.answered_by_id, entry.waiting):
            entry.save(update_fields=["value", "answered", "answered_by", "waiting"])

    blind = {
        decision.field_id: standing[decision.review_id].kind in outcomes.BLIND_KINDS
        for decision in reversed(decisions)
    }
    outcomes.update(item, entries, blind)
    changed = before != (item.closure, [entry.value for entry in entries])
    if changed or item.twin_id:
        vendors.describe(item, {entry.field.name: entry.value for entry in entries})
        item.twin = None if closes else vendors.twin_of(item)
    if reading := getattr(item, "reading", None):  # a failed item has none
        lesson = confirmed_counts.lesson_of(entries, reading.content.text.words, item.vendor)
        confirmed_counts.teach(item.project_id, reading, {} if closes else lesson)
    item.revision += 1
    update_state(item, entries, changed)
    Project.objects.filter(pk=item.project_id, refit_due=False).update(refit_due=True)


def update_state(item: Item, entries: Sequence[Entry], changed: bool = False) -> None:
    """Save the item as done or waiting, and record what other systems need to hear of it."""
    waiting = [entry.confidence for entry in entries if entry.waiting]
    was_done = item.state == State.DONE
    item.confidence = min(waiting, default=None)
    if waiting or not (entries or item.closure):
        item.state, item.finished_at = State.REVIEW if waiting else State.FAILED, None
        event = Event.Kind.REOPENED if was_done else None
    elif was_done:
        event = Event.Kind.CORRECTED if changed else None
    else:
        item.state, item.finished_at = State.DONE, timezone.now()
        item.holder, item.held_until = None, None
        event = Event.Kind.DONE
    values = [(entry.field.name, entry.value) for entry in entries]
    item.search_text = search_text(item.name, item.source, values)
    item.save_changes()
    if event:
        Event.objects.create(item=item, project_id=item.project_id, kind=event)
