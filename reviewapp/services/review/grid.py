"""Answering one label for a screenful of images at once."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from reviewapp.models import Entry, Field, Item, Project, User
from reviewapp.services.common.errors import Conflict
from reviewapp.services.review import holds, queue, reviews

SIZE = 24
GRID_KEY = "grid-"  # starts the key that one grid's reviews share
LOOKAHEAD = 500  # items, when finding which labels have work


class Answer(NamedTuple):
    item_id: int
    revision: int
    applies: bool


def eligible(project: Project, user: User) -> QuerySet[Item]:
    """Audits are left out: grouping them by their predictions would give those away."""
    return queue.drawn(project).filter(holds.free_for(user), escalated_at=None)


def waiting_soon(project: Project, user: User) -> list[int]:
    """The field of each value that waits on the oldest items."""
    oldest = list(eligible(project, user).values_list("pk", flat=True)[:LOOKAHEAD])
    entries = Entry.objects.filter(item__in=oldest, waiting=True)
    return list(entries.values_list("field_id", flat=True).order_by())


def take(label: Field, user: User) -> list[Entry]:
    """Hold the oldest images on which this label waits. Those predicted to have it come first."""
    asks = Exists(Entry.objects.filter(item=OuterRef("pk"), field=label, waiting=True))
    candidates = eligible(label.project, user).filter(asks).values_list("pk", flat=True)
    while (ids := list(candidates[:SIZE])) and holds.take(user, ids) < len(ids):
        pass  # someone else took some of them first
    holds.keep_only(user, label.project, ids)
    held = Entry.objects.filter(item__in=ids, item__holder=user, field=label, waiting=True)
    return sorted(held.select_related("item"), key=lambda each: (not each.value, each.item_id))


@transaction.atomic
def save(
    label: Field, user: User, answers: Iterable[Answer], key: str, seconds: float | None
) -> tuple[int, int]:
    """How many answers were saved, and how many were not, because their item had moved on."""
    answers = sorted(answers)  # locked in one order, so that two grids cannot deadlock
    own = label.project.items.filter(pk__in=[each.item_id for each in answers], is_audit=False)
    ids, saved = set(own.values_list("pk", flat=True)), 0
    for item_id, revision, applies in (each for each in answers if each.item_id in ids):
        try:
            reviews.submit(
                item_id,
                user,
                {label.name: applies},
                seconds=seconds and seconds / len(answers),
                key=GRID_KEY + key,
                revision=revision,
            )
            saved += 1
        except Conflict:
            continue
    holds.release(user, ids)
    return saved, len(answers) - saved
