"""Taking back a person's decisions, newest first."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from reviewapp.models import Closure, Item, Project, Review, State, User
from reviewapp.services import deletion
from reviewapp.services.common.errors import Conflict
from reviewapp.services.review import grid, holds, reviews

UNDO_WITHIN = timedelta(hours=12)  # older decisions are undone from their item's page
MAKE_NEW_ITEMS = (Closure.SPLIT, Closure.MOVED)


class NotYet(Conflict):
    """The same undo will work in a moment."""


class CannotUndo(Conflict):
    def __init__(self, blocked: list[Review], cause: Conflict) -> None:
        super().__init__(
            f"Your decision on {blocked[0].item.name} stays. {cause} "
            "Undo again to take back the decision before it."
        )
        self.review_ids = [review.pk for review in blocked]


@transaction.atomic
def undo_last(
    project: Project, user: User, passed_over: Collection[int] = ()
) -> tuple[list[Review], list[Review]]:
    """Take back one review, or all those of one grid. Returns those undone, and those that stay.

    It goes past a decision that cannot be undone only if the person has been told of that one,
    which `passed_over` says.
    """
    recent = user.reviews.filter(created_at__gt=timezone.now() - UNDO_WITHIN)
    own = reviews.standing(recent.filter(item__project=project, item__deleted_at=None))
    own = own.order_by("-id")
    while last := own.first():
        decision = own.filter(key__startswith=key) if (key := grid.key_of(last)) else [last]
        undone, blocked = _undo_each(decision, user)
        if undone:
            return undone, list(blocked)
        if last.pk not in passed_over:
            raise CannotUndo(list(blocked), blocked[last])
        own = own.filter(pk__lt=min(review.pk for review in blocked))
    raise Conflict("You have nothing recent to undo.")


def _undo_each(done: Iterable[Review], user: User) -> tuple[list[Review], dict[Review, Conflict]]:
    undone, blocked = [], {}
    for review in done:
        try:
            undo(review, user)
            undone.append(review)
        except NotYet:
            raise
        except Conflict as cause:
            blocked[review] = cause
    return undone, blocked


def just_undone(item: Item, user: User) -> Review | None:
    """This person's own review, if undoing it is the last thing that happened to the item."""
    if item.state != State.REVIEW or item.revision < 2:
        return None
    last = item.reviews.select_related("undoes").last()
    undone = last.undoes if last and last.user_id == user.pk else None
    return undone if undone and undone.user_id == user.pk else None


@transaction.atomic
def undo(review: Review, user: User) -> None:
    """Undoing a split or a move also removes the items that it made, so none is there twice."""
    item = reviews.undo(review, user)
    if review.kind == Review.Kind.CLOSE and review.note in MAKE_NEW_ITEMS:
        made = _made_by(review, item, user)
        # Deleting removes files, which no rollback brings back, so every check comes before it.
        for each in made:
            deletion.delete(each.pk)


def _made_by(review: Review, item: Item, user: User) -> list[Item]:
    related = Item.objects.filter(Q(parent=item) | Q(pk=item.parent_id), deleted_at=None)
    made = related.filter(parent=item, received_at__gte=review.created_at)
    if related.filter(sha256=item.sha256, closure="").exclude(pk__in=made).exists():
        raise Conflict("This cannot be undone. Move the item back from where it is now.")
    free = set(made.filter(holds.free_for(user.pk, timezone.now())).values_list("pk", flat=True))
    for each in (locked := list(made.select_for_update())):
        if each.state == State.SCORING:
            raise NotYet(f"“{each.name}” is being read. Undo this in a moment.")
        if each.state == State.DONE or each.pk not in free or reviews.standing(each.reviews.all()):
            raise Conflict(f"Work on “{each.name}” has begun, so this cannot be undone.")
    return locked
