"""What a reviewer can do with an item other than answer it."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import PurePath

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewapp.models import Closure, Item, Project, Review, State, User
from reviewapp.schema.fields import Value
from reviewapp.schema.values import clean_text
from reviewapp.services import deletion
from reviewapp.services.common import jobs, storage
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.intake import uploads
from reviewapp.services.review import apply_reviews, holds, reviews
from reviewapp.services.review.grid import GRID_KEY
from reviewapp.services.review.splitting import Part

UNDO_WITHIN = timedelta(hours=12)  # older decisions are undone from their item's page
HANDED_ON = (Closure.SPLIT, Closure.MOVED)


@transaction.atomic
def escalate(
    item_id: int,
    user: User,
    note: str,
    typed: Mapping[str, Value],
    *,
    revision: int,
    seconds: float | None = None,
) -> None:
    """Pass an item to anyone else. What was typed goes in the note, since it is no answer."""
    item = reviews.lock(item_id, user, revision)
    if item.state != State.REVIEW:
        raise Conflict("This item is no longer waiting.")
    entries = apply_reviews.entries_of(item)
    lines = [note]
    for entry in entries:
        shown = None if item.is_blind else entry.value
        if (text := typed.get(entry.field.name, shown)) != shown and (text or shown):
            said = ("yes" if text else "no") if isinstance(text, bool) else text or "-"
            lines.append(f"{entry.field.title}: {said}")
    review = Review(
        user=user,
        kind=Review.Kind.ESCALATE,
        note="\n".join(clean_text(line)[:2000] for line in lines),
        seconds=reviews.bounded(seconds),
    )
    reviews.record(item, entries, {}, review)
    holds.release(user, [item_id])


@transaction.atomic
def move(
    item_id: int, user: User, target: Project, *, revision: int, seconds: float | None = None
) -> None:
    item = reviews.close(item_id, user, Closure.MOVED, seconds=seconds, revision=revision)
    if target == item.project:
        raise Refused("This item is already in that project.")
    data = io.BytesIO(storage.read(storage.original_name(item)))
    copy, is_new = uploads.add_file(
        target, item.name, data, source=item.source, source_url=item.source_url
    )
    for place in item.other_sources.values("source", "source_url"):
        copy.other_sources.get_or_create(**place)
    if is_new:
        Item.objects.filter(pk=copy.pk).update(parent=item)
    elif copy.closure == Closure.MOVED:  # it is going back to where it came from
        reviews.undo(standing(copy.reviews.all()).latest("id"), user)
    elif copy.closure:
        raise Conflict(f"{target} already has this file, as item {copy.pk}, and has closed it.")


@transaction.atomic
def split(
    item_id: int, user: User, parts: Sequence[Part], *, revision: int, seconds: float | None = None
) -> None:
    """Queue an item for each part. The worker cuts them out of the file when it reads them."""
    item = reviews.close(item_id, user, Closure.SPLIT, seconds=seconds, revision=revision)
    name = PurePath(item.name)
    for number, part in enumerate(parts, 1):
        is_pdf = name.suffix.lower() == ".pdf" and part.box is None
        suffix = ".pdf" if is_pdf else ".jpg" if len(part.pages) == 1 else ".tiff"
        Item.objects.get_or_create(
            project=item.project,
            sha256=hashlib.sha256(f"{item.sha256} {part.pages} {part.box}".encode()).hexdigest(),
            defaults={
                "name": f"{name.stem[:220]} (part {number} of {len(parts)}){suffix}",
                "source": item.source,
                "source_url": item.source_url,
                "parent": item,
                "part": {"pages": part.pages, "box": part.box},
            },
        )
    jobs.wake(item.project.kind)


def standing(done: QuerySet[Review]) -> QuerySet[Review]:
    return done.filter(undone_by=None).exclude(kind=Review.Kind.UNDO)


@transaction.atomic
def undo_last(project: Project, user: User) -> list[Review]:
    """Take back this person's last act here: one review, or all those of one grid."""
    recent = user.reviews.filter(created_at__gt=timezone.now() - UNDO_WITHIN)
    own = standing(recent.filter(item__project=project, item__deleted_at=None)).order_by("-id")
    if (last := own.first()) is None:
        raise Conflict("You have nothing recent to undo.")
    undone = list(own.filter(key=last.key)) if is_from_grid(last) else [last]
    for review in undone:
        undo(review, user)
    return undone


@transaction.atomic
def undo(review: Review, user: User) -> None:
    """Undoing a split or a move also removes the items that it made, so none is there twice."""
    item = reviews.undo(review, user)
    if review.kind == Review.Kind.CLOSE and review.note in HANDED_ON:
        made = _made_by(review, item, user)
        # Deleting removes files, which no rollback brings back, so every check comes before it.
        for each in made:
            deletion.delete(each.pk)


def _made_by(review: Review, item: Item, user: User) -> list[Item]:
    related = Item.objects.filter(Q(parent=item) | Q(pk=item.parent_id), deleted_at=None)
    made = related.filter(parent=item, received_at__gte=review.created_at)
    if related.filter(sha256=item.sha256, closure="").exclude(pk__in=made).exists():
        raise Conflict("This cannot be undone. Move the item back from where it is now.")
    free = set(made.filter(holds.free_for(user)).values_list("pk", flat=True))
    for each in (locked := list(made.select_for_update())):
        if each.state == State.SCORING:
            raise Conflict(f"“{each.name}” is being read. Undo this in a moment.")
        if each.state == State.DONE or each.pk not in free or standing(each.reviews.all()):
            raise Conflict(f"Work on “{each.name}” has begun, so this cannot be undone.")
    return locked


def is_from_grid(review: Review) -> bool:
    return (review.key or "").startswith(GRID_KEY)
