"""Recording what people decide. A decision and all that it changes commit together."""

from collections.abc import Mapping, Sequence

from django.db.models import QuerySet

from reviewapp.models import Closure, Decision, Entry, Item, Review, State, User
from reviewapp.project import locks
from reviewapp.schema.fields import Value
from reviewapp.services.common import bulk, prepared
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.review import apply_reviews, confirmations, parse_answers, recoding
from reviewapp.services.vendors import remembering

MOST_SECONDS = 60 * 60


def project_of(item_id: int) -> int:
    if not (found := _project_id(item_id)):
        raise Item.DoesNotExist
    return found[0][0]


@prepared.rows
def _project_id(item_id: int) -> QuerySet[Item, tuple[int]]:
    return Item.objects.filter(pk=item_id).values_list("project")


@prepared.objects
def _locked(item_id: int) -> QuerySet[Item]:
    # `no_key`, so that a copy that is being stored can still name this item as its twin.
    items = Item.objects.filter(pk=item_id).select_for_update(no_key=True, of=("self",))
    return items.select_related("project", "reading")


def lock(item_id: int, user: User | None, revision: int | None = None) -> Item:
    """The item, kept from others until the transaction ends. `revision` is the one they saw."""
    if not (found := _locked(item_id)):
        raise Item.DoesNotExist
    (item,) = found
    if item.deleted_at:
        raise Conflict("This item has been deleted.")
    if item.state in (State.QUEUED, State.SCORING):
        raise Conflict("This item has not been read yet.")
    if item.is_held and item.holder_id != (user.pk if user else None):
        raise Conflict(f"{item.holder} has this item open.")
    if revision is not None and revision != item.revision:
        if user and {review.user_id for review in item.reviews.all()[revision:]} == {user.pk}:
            raise Conflict("You have already answered this item since this screen was opened.")
        raise Conflict("Someone else has answered this item since you opened it.")
    return item


def standing(done: QuerySet[Review]) -> QuerySet[Review]:
    """Those reviews that have not been undone."""
    return done.filter(undone_by=None).exclude(kind=Review.Kind.UNDO)


@locks.in_project(project_of)
def submit(
    item_id: int,
    user: User | None,
    typed: Mapping[str, Value],
    *,
    seconds: float | None = None,
    key: str | None = None,
    revision: int | None = None,
    saw_predictions: bool = True,
    confirmed: confirmations.Confirmed = confirmations.NOTHING,
) -> Item:
    """Record an answer for each field in `typed`; pass only those that the person dealt with."""
    if key and (already := Item.objects.filter(pk=item_id, reviews__key=key).first()):
        return already
    item = lock(item_id, user, revision)
    kind, entries = kind_of_answer(item, saw_predictions), apply_reviews.entries_of(item)
    if not typed:
        raise Refused("Give an answer for at least one field.")
    review = Review(user=user, kind=kind, seconds=bounded(seconds), key=key or None)
    answer(item, entries, typed, review, confirmed)
    return item


def answer(
    item: Item,
    entries: Sequence[Entry],
    typed: Mapping[str, Value],
    review: Review,
    confirmed: confirmations.Confirmed,
) -> None:
    """Parse, check and record. Every answer from the screen, the grid or the API comes here."""
    values = parse_answers.parse(item, entries, typed)
    recoding.require(item, entries, values)
    review.dismisses_twin = confirmations.require(item, entries, values, review.user, confirmed)
    record(item, entries, values, review)


def kind_of_answer(item: Item, saw_predictions: bool) -> Review.Kind:
    if item.state == State.FAILED or item.closure:
        raise Conflict(
            f"This item has no values to answer. {item.error or item.get_closure_display()}"
        )
    if item.state == State.DONE:
        return Review.Kind.CORRECTION
    if item.is_audit:
        return Review.Kind.AUDIT if saw_predictions else Review.Kind.BLIND
    return Review.Kind.REVIEW


def record(
    item: Item, entries: Sequence[Entry], values: Mapping[str, Value], review: Review
) -> None:
    """Add a review with its canonical values to a locked item."""
    values = remembering.with_usual_name(item, entries, values)
    review.item = item
    bulk.insert([review])
    decisions = [
        Decision(review=review, field=entry.field, value=values[name], previous=entry.value)
        for entry in entries
        if (name := entry.field.name) in values
    ]
    bulk.insert(decisions)
    apply_reviews.apply(item, entries, review, decisions)


@locks.in_project(project_of)
def close(
    item_id: int,
    user: User,
    closure: Closure,
    *,
    seconds: float | None = None,
    revision: int | None = None,
) -> Item:
    """Finish an item with no values. Nothing is learned from it, and it is never exported."""
    item = lock(item_id, user, revision)
    if item.closure:
        raise Conflict(f"This item is already closed. {item.get_closure_display()}.")
    review = Review(user=user, kind=Review.Kind.CLOSE, note=closure, seconds=bounded(seconds))
    record(item, apply_reviews.entries_of(item), {}, review)
    return item


@locks.in_project(lambda review: project_of(review.item_id))
def undo(review: Review, user: User) -> Item:
    """Take back a review and what was learned from it, by adding a row that says so."""
    item = lock(review.item_id, user)
    if review != standing(item.reviews.all()).last():
        raise Conflict("The item has changed since then, so this cannot be undone.")
    undoing = Review(user=user, kind=Review.Kind.UNDO, undoes=review)
    record(item, apply_reviews.entries_of(item), {}, undoing)
    return item


def bounded(seconds: float | None) -> float | None:
    return min(seconds, MOST_SECONDS) if seconds is not None and seconds >= 0 else None
