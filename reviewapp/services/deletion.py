"""Deleting items for good. What remains holds no text: totals, times, outcomes, a fingerprint."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewapp.models import (
    Closure,
    Decision,
    Deletion,
    Event,
    Item,
    Project,
    Reading,
    Review,
    State,
    User,
)
from reviewapp.services.browsing import fulltext, index
from reviewapp.services.common import storage
from reviewapp.services.common.errors import Conflict
from reviewapp.services.common.queries import descendants
from reviewapp.services.exporting import batches, owed
from reviewapp.services.exporting.owed import Owed
from reviewapp.services.exporting.webhooks import deliveries
from reviewapp.services.gate import confirmed_counts, duplicates
from reviewapp.services.intake import deleted_files
from reviewapp.services.reporting import tallying
from reviewapp.services.reporting.item_facts import Fact, Topic
from reviewapp.services.vendors import remembering

TURN_SECONDS = 10
BLANKED = (
    "name", "sha256", "source", "source_url", "error", "vendor", "number_key",
    "charge_key",
)  # fmt: skip
EMPTIED = (
    "known_answers", "part", "due_on", "twin", "holder", "held_until", "escalated_at",
    "submitted_by",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Plan:
    """What deleting an item would do."""

    sources: list[Item]  # deleted with it
    staying: list[Item]
    owed: list[Owed]  # for the item and for each of its sources

    @property
    def warning(self) -> str:
        return " ".join(sentence for each in self.owed for sentence in each.sentences)


class StillOwed(Conflict):
    """Other systems have yet to hear of a change to the item."""


def plan_for(item: Item) -> Plan:
    sources = _sources_of(item)
    doomed = [item, *sources]
    related = dict.fromkeys(descendants(doomed))
    staying = [each for each in related if each not in doomed and not each.deleted_at]
    return Plan(sources, staying, [owed.for_item(each) for each in doomed])


def delete(
    item_id: int, user: User | None = None, *, despite: str = "", force: bool = False
) -> None:
    """If the plan has a warning, `despite` must be that very one, as the user was shown it."""
    with transaction.atomic():
        item = Item.objects.select_for_update().get(pk=item_id)
        if item.deleted_at:
            return
        plan = plan_for(item)
        if plan.warning not in ("", despite) and not force:
            raise StillOwed(plan.warning)
        _carry_out(plan, user)
    _empty_sqlite_log()


def _sources_of(item: Item) -> list[Item]:
    """The closed items that this one was split or moved from. Their files show it too."""
    sources = list(item.parts.filter(closure=Closure.MOVED, sha256=item.sha256))  # it came back
    while item.parent and item.parent.closure and not item.parent.deleted_at:
        sources.append(item := item.parent)
    return sources


def _carry_out(plan: Plan, user: User | None) -> None:
    doomed = [each.item for each in plan.owed]
    if doomed[0].state == State.SCORING:
        raise Conflict("This item is being read. Delete it in a moment.")
    for part in plan.staying:
        if part.parent in doomed and not default_storage.exists(storage.original_name(part)):
            raise Conflict(f"“{part.name}” has yet to be cut from this file. Delete it after that.")
    stored = [name for each in doomed for name in _stored_files(each)]
    for each in plan.owed:
        _record(each, user)
        _scrub(each.item)
    # Before the commit: after a crash the item is still listed, and can be deleted again.
    for name in stored:
        default_storage.delete(name)


def _record(untold: Owed, user: User | None) -> None:
    item = untold.item
    # Undoing a move removes the copy, but nobody has asked for the file to stay away.
    is_undo = item.parent and not item.parent.closure and item.state != State.DONE
    Deletion.objects.create(
        item=item,
        user=user,
        fingerprint="" if is_undo else deleted_files.fingerprint(item),
        unlisted_change=untold.change,
        unsent_messages=untold.messages,
    )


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
    facts = [
        fact._replace(key="") if fact.topic == Topic.VENDOR else fact
        for fact in tallying.current_facts([item])[item.pk]
    ]
    if item.state not in (State.DONE, State.FAILED):
        facts.append(Fact(now.timestamp(), Topic.ITEMS, "withdrawn", 1, 0))
    if reading := Reading.objects.filter(item=item).first():
        confirmed_counts.replace(item.project_id, reading, {})
        remembering.forget(item)
        reading.delete()
    item.predictions.all().delete()  # and with them its entries
    item.other_sources.all().delete()
    index.remove(item)
    item.origins.all().delete()
    batches.blank_rows_of(item)
    item.reviews.exclude(kind=Review.Kind.CLOSE).update(note="", typed_rows={})
    Decision.objects.filter(review__item=item).delete()
    deliveries.drop_unsent(item)
    Item.objects.filter(pk=item.pk).update(
        state=State.DELETED,
        deleted_at=now,
        revision=item.revision + 1,
        **dict.fromkeys(BLANKED, ""),
        **dict.fromkeys(EMPTIED),
    )
    duplicates.rematch_copies_of(item)
    tallying.store([item], {item.pk: facts})
    Event.objects.create(item=item, project_id=item.project_id, kind=Event.Kind.DELETED)


def _empty_sqlite_log() -> None:
    """SQLite's write-ahead log keeps earlier versions of its pages until it is emptied."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        fulltext.purge_if_small()
        with connection.cursor() as cursor:
            patience = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
            cursor.execute("PRAGMA busy_timeout = 200")  # writers wait for as long as this does
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            cursor.execute(f"PRAGMA busy_timeout = {patience}")


@dataclass
class IndexPurge:
    """Takes deleted items' words out of a search index that is too large to do so at once."""

    deletions: int = 0

    def purge_search_index(self) -> None:
        if (deletions := Deletion.objects.count()) != self.deletions:
            fulltext.purge()
            _empty_sqlite_log()
            self.deletions = deletions


def expired(project: Project, days: int) -> QuerySet[Item]:
    """Items that finished or failed so long ago. One that still waits is never expired."""
    before = timezone.now() - timedelta(days=days)
    old = Q(state=State.DONE, finished_at__lt=before) | Q(state=State.FAILED)
    return project.items.filter(old, received_at__lt=before)


def delete_expired() -> None:
    """An item is kept while a correction or a webhook message about it has yet to go out."""
    for project in Project.objects.exclude(retention_days=None):
        deadline = time.monotonic() + TURN_SECONDS
        old = expired(project, project.retention_days or 0)
        if not old.exists():
            continue
        deleted = False
        for item_id in owed.ids_owing_nothing(project, old):
            with suppress(Conflict):
                deleted |= _expire(old.filter(pk=item_id))
            time.sleep(0.005)  # lets a reviewer's submit take the write lock
            if time.monotonic() > deadline:
                break
        if deleted:
            _empty_sqlite_log()


@transaction.atomic
def _expire(still_expired: QuerySet[Item]) -> bool:
    if not (item := still_expired.select_for_update().first()):  # an undo has reopened it
        return False
    plan = plan_for(item)
    if any(each.change or each.waiting for each in plan.owed):
        return False
    if any(owed.just_corrected(each.project).filter(item=each) for each in (item, *plan.sources)):
        return False
    _carry_out(plan, None)
    return True


def count_overdue(project: Project) -> int:
    """How many items are past the retention period, but kept for a batch or a webhook."""
    if project.retention_days is None:
        return 0
    old = expired(project, project.retention_days)
    return old.count() - sum(1 for _ in owed.ids_owing_nothing(project, old))


def set_retention(project: Project, days: int | None) -> None:
    Project.objects.filter(pk=project.pk).update(retention_days=days)
