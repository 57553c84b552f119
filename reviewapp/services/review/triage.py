"""What a reviewer can do with an item other than answer it."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from django.db import transaction
from django.template.defaultfilters import pluralize

from reviewapp.models import Closure, Item, Project, Review, State, User
from reviewapp.schema.fields import Row, Value
from reviewapp.schema.values import clean_text
from reviewapp.services.browsing import index
from reviewapp.services.common import jobs, storage
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.intake import origins, uploads
from reviewapp.services.review import apply_reviews, holds, reviews
from reviewapp.services.review.splitting import Part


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
    """Pass an item to anyone else. What was typed goes with the note, since it is no answer."""
    item = reviews.lock(item_id, user, revision)
    if item.state != State.REVIEW:
        raise Conflict("This item is no longer waiting.")
    entries = apply_reviews.entries_of(item)
    lines, typed_rows = [note], {}
    for entry in entries:
        shown = None if item.is_blind else entry.value
        if (text := typed.get(entry.field.name, shown)) != shown and (text or shown):
            lines.append(f"{entry.field.title}: {_in_words(text)}")
            if isinstance(text, list):
                typed_rows[entry.field.name] = [_clean_row(row) for row in text]
    review = Review(
        user=user,
        kind=Review.Kind.ESCALATE,
        note="\n".join(clean_text(line)[:2000] for line in lines),
        typed_rows=typed_rows,
        seconds=reviews.bounded(seconds),
    )
    reviews.record(item, entries, {}, review)
    holds.release(user, [item_id])


def open_escalations(item: Item) -> list[Review]:
    if not item.escalated_at or item.state != State.REVIEW:
        return []
    standing = item.reviews.filter(kind=Review.Kind.ESCALATE, undone_by=None)
    return list(standing.select_related("user"))


def _in_words(typed: Value) -> str:
    if isinstance(typed, list):
        return f"{len(typed)} row{pluralize(typed)}, offered in the table"
    return ("yes" if typed else "no") if isinstance(typed, bool) else typed or "-"


def _clean_row(row: Row) -> Row:
    return {clean_text(name): clean_text(cell or "") or None for name, cell in row.items()}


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
    origins.inherit(copy, item)
    index.refresh([copy.pk])
    if is_new:
        Item.objects.filter(pk=copy.pk).update(parent=item, submitted_by=item.submitted_by)
    elif copy.closure == Closure.MOVED:  # it is going back to where it came from
        reviews.undo(reviews.standing(copy.reviews.all()).latest("id"), user)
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
        piece, _ = Item.objects.get_or_create(
            project=item.project,
            sha256=hashlib.sha256(f"{item.sha256} {part.pages} {part.box}".encode()).hexdigest(),
            defaults={
                "name": f"{name.stem[:220]} (part {number} of {len(parts)}){suffix}",
                "source": item.source,
                "source_url": item.source_url,
                "submitted_by": item.submitted_by,
                "parent": item,
                "part": {"pages": part.pages, "box": part.box},
            },
        )
        origins.inherit(piece, item)
        index.refresh([piece.pk])
    jobs.wake(item.project.kind)
