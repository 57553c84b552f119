"""Deleting items for good. What remains holds no text: totals, review times and outcomes."""

import time
from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewapp.models import (
    Closure,
    Decision,
    Delivery,
    Event,
    Item,
    Project,
    Reading,
    Review,
    State,
)
from reviewapp.services.common import storage
from reviewapp.services.common.errors import Conflict
from reviewapp.services.gate import confirmed_counts
from reviewapp.services.reporting import tallying
from reviewapp.services.reporting.item_facts import Line, Topic

TURN_SECONDS = 10
CHUNK = 1_000
BLANKED = (
    "name", "sha256", "source", "source_url", "error", "search_text", "vendor", "number_key",
    "charge_key",
)  # fmt: skip
EMPTIED = ("known_answers", "part", "due_on", "twin", "holder", "held_until", "escalated_at")


def delete(item_id: int) -> None:
    _delete(item_id)
    _forget_old_pages()


def copies_of(item: Item) -> list[Item]:
    """The closed items that this one was split or moved from. Their files show it too."""
    copies = list(item.parts.filter(closure=Closure.MOVED, sha256=item.sha256))  # it came back
    while item.parent and item.parent.closure and not item.parent.deleted_at:
        copies.append(item := item.parent)
    return copies


@transaction.atomic
def _delete(item_id: int) -> None:
    item = Item.objects.select_for_update().get(pk=item_id)
    if item.deleted_at:
        return
    doomed = [item, *(Item.objects.select_for_update().get(pk=each.pk) for each in copies_of(item))]
    if item.state == State.SCORING:
        raise Conflict("This item is being read. Delete it in a moment.")
    parts = Item.objects.filter(parent__in=doomed, deleted_at=None)
    for part in parts.exclude(pk__in=[each.pk for each in doomed]):
        if not default_storage.exists(storage.original_name(part)):
            raise Conflict(f"“{part.name}” has yet to be cut from this file. Delete it after that.")
    stored = [name for each in doomed for name in _stored_files(each)]
    for each in doomed:
        _scrub(each)
    # Before the commit: after a crash the item is still listed, and can be deleted again.
    for name in stored:
        default_storage.delete(name)


def _stored_files(item: Item) -> list[str]:
    """Pages are looked for, since a worker that died may have left some that no row knows of."""
    names = [storage.original_name(item)]
    while (page := len(names) - 1) < item.pages or default_storage.exists(
        storage.preview_name(item, page)
    ):
        names.append(storage.preview_name(item, page))
    return names


def _scrub(item: Item) -> None:
    now = timezone.now()
    lines = [
        line._replace(key="") if line.topic == Topic.VENDOR else line
        for line in tallying.current_lines([item])[item.pk]
    ]
    if item.state not in (State.DONE, State.FAILED):
        lines.append(Line(now.timestamp(), Topic.ITEMS, "withdrawn", 1, 0))
    if reading := Reading.objects.filter(item=item).first():
        confirmed_counts.teach(item.project_id, reading, {})
        reading.delete()
    item.predictions.all().delete()  # and with them its entries
    item.other_sources.all().delete()
    item.batch_rows.update(record=None)
    item.reviews.exclude(kind=Review.Kind.CLOSE).update(note="")
    Decision.objects.filter(review__item=item).delete()
    Delivery.objects.filter(event__item=item).exclude(status=Delivery.Status.DELIVERED).delete()
    Item.objects.filter(twin=item).update(twin=None)
    Item.objects.filter(pk=item.pk).update(
        state=State.DELETED,
        deleted_at=now,
        revision=item.revision + 1,
        **dict.fromkeys(BLANKED, ""),
        **dict.fromkeys(EMPTIED),
    )
    tallying.book([item], {item.pk: lines})
    Event.objects.create(item=item, project_id=item.project_id, kind=Event.Kind.DELETED)


def _forget_old_pages() -> None:
    """SQLite's write-ahead log keeps earlier versions of its pages until it is emptied."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            patience = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
            cursor.execute("PRAGMA busy_timeout = 200")  # writers wait for as long as this does
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            cursor.execute(f"PRAGMA busy_timeout = {patience}")


def expired(project: Project, days: int) -> QuerySet[Item]:
    """Items that finished or failed so long ago. One that still waits is never expired."""
    before = timezone.now() - timedelta(days=days)
    old = Q(state=State.DONE, finished_at__lt=before) | Q(state=State.FAILED)
    return project.items.filter(old, received_at__lt=before)


def delete_expired() -> None:
    for project in Project.objects.exclude(retention_days=None):
        deadline = time.monotonic() + TURN_SECONDS
        old = expired(project, project.retention_days or 0)
        ids = list(old.values_list("pk", flat=True)[:CHUNK])
        for item_id in ids:
            with suppress(Conflict), transaction.atomic():
                if old.select_for_update().filter(pk=item_id):  # an undo may have reopened it
                    _delete(item_id)
            time.sleep(0.005)  # lets a reviewer's submit take the write lock
            if time.monotonic() > deadline:
                break
        if ids:
            _forget_old_pages()


def set_retention(project: Project, days: int | None) -> None:
    Project.objects.filter(pk=project.pk).update(retention_days=days)
