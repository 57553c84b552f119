"""Answering one label for a screenful of images at once."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from reviewapp.models import Decision, Entry, Field, Item, Project, Review, User
from reviewapp.project import locks
from reviewapp.services.review import holds, queue, reviews, submit
from reviewapp.services.sight.groups import together

SIZE = 24
GROUPED = 5 * SIZE  # the oldest images, among which near-identical ones are looked for
GRID_KEY = "grid-"  # starts the key of each review that is made in a grid
LOOKAHEAD = 500  # items, when finding which labels have work


class Answer(NamedTuple):
    item_id: int
    revision: int
    applies: bool


@dataclass
class Result:
    """The ids of a grid's images, by what became of their answers."""

    saved: list[int] = field(default_factory=list)
    taken_over: list[int] = field(default_factory=list)  # someone else has them open
    dealt_with: list[int] = field(default_factory=list)  # answered elsewhere, closed or deleted


def eligible(project: Project, user: User) -> QuerySet[Item]:
    """Audits are left out: grouping them by their predictions would give those away."""
    return queue.drawn(project).filter(holds.free_for(user.pk, timezone.now()), escalated_at=None)


def waiting_soon(project: Project, user: User) -> list[int]:
    """The field of each value that waits on the oldest items."""
    oldest = list(eligible(project, user).values_list("pk", flat=True)[:LOOKAHEAD])
    entries = Entry.objects.filter(item__in=oldest, waiting=True)
    return list(entries.values_list("field_id", flat=True).order_by())


def take(label: Field, user: User, wanted: Collection[int] = ()) -> list[Entry]:
    """Hold the `wanted` images on which this label waits, or else the oldest.

    Near-identical ones are taken and shown together. Those predicted to have the label come first.
    """
    asks = Exists(Entry.objects.filter(item=OuterRef("pk"), field=label, waiting=True))
    candidates = eligible(label.project, user).filter(asks).values_list("pk", flat=True)
    if wanted and (chosen := candidates.filter(pk__in=wanted)).exists():
        candidates = chosen
    while (ids := together(list(candidates[:GROUPED]))[:SIZE]) and holds.take(user, ids) < len(ids):
        pass  # someone else took some of them first
    held = Entry.objects.filter(item__in=ids, item__holder=user, field=label, waiting=True)
    place = {pk: at for at, pk in enumerate(together(sorted(ids)))}
    return sorted(
        held.select_related("item"), key=lambda each: (not each.value, place[each.item_id])
    )


def undone_ticks(label: Field, user: User, item_ids: Collection[int]) -> dict[int, bool]:
    """What this person last answered for these images, and then undid."""
    own = Decision.objects.filter(review__item__in=item_ids, review__user=user, field=label)
    undone = own.filter(review__undone_by__user=user).order_by("id")
    return {item_id: bool(tick) for item_id, tick in undone.values_list("review__item", "value")}


def key_of(review: Review) -> str | None:
    """How the keys of all reviews from the same grid begin. None if it is not from a grid."""
    key = review.key or ""
    return key.partition(".")[0] if key.startswith(GRID_KEY) else None


@locks.in_project(lambda label: label.project_id)
def save(
    label: Field, user: User, answers: Collection[Answer], key: str, seconds: float | None
) -> Result:
    """A grid may be sent again, with ticks changed, by someone who never got the reply."""
    key, result = GRID_KEY + key, Result()
    ids = [answer.item_id for answer in answers]
    entries = Entry.objects.filter(item__in=ids, field=label, item__closure="")
    by_item = {entry.item_id: entry for entry in entries.select_related("item")}
    for item_id, revision, applies in answers:
        entry = by_item.get(item_id)
        if not entry or submit.is_open_audit(entry.item) or _answered_since(entry, revision, key):
            result.dealt_with.append(item_id)
        elif not entry.waiting and entry.value == applies:
            result.saved.append(item_id)
        elif entry.item.is_held and entry.item.holder_id != user.pk:
            result.taken_over.append(item_id)
        else:
            share = None if seconds is None else seconds / len(answers)
            attempt = f"{key}.{entry.item.revision}"
            reviews.submit(item_id, user, {label.name: applies}, seconds=share, key=attempt)
            result.saved.append(item_id)
    holds.release(user, ids)
    return result


def _answered_since(entry: Entry, revision: int, key: str) -> bool:
    """Answers for an image's other labels do not make this one stale."""
    if not entry.answered or entry.item.revision == revision:
        return False
    last = reviews.standing(entry.item.reviews.filter(decisions__field=entry.field_id)).last()
    return last is None or key_of(last) != key
