"""Numbered batches. Each finished item is in exactly one; what changes later is listed apart."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from reviewapp.models import Batch, BatchRow, Deletion, Item, Layout, Project, State, User
from reviewapp.services.common.errors import Conflict
from reviewapp.services.common.queries import ids_in
from reviewapp.services.exporting import change_feed, formats, records, sheets
from reviewapp.services.exporting.formats import Download, Format
from reviewapp.services.exporting.records import Record

MOST_ITEMS = 5_000  # reviewers' submits wait while a batch closes
DONE = Q(state=State.DONE)
FINAL = DONE & Q(closure="")
DELETED = "deleted"  # the status of a row that has been blanked
IN_A_BATCH = Exists(BatchRow.objects.filter(item=OuterRef("pk"), is_correction=False))


def unbatched(project: Project) -> QuerySet[Item]:
    """Imported history is left out: it was dealt with before it came here."""
    return project.items.filter(FINAL, ~IN_A_BATCH, is_history=False)


def corrections(project: Project) -> Iterator[Record]:
    """Items that no longer say what a batch last said of them."""
    last = project.batches.order_by("number").last()
    if last is None:
        return
    since = Q(position__gt=last.position) | Q(position=None)
    changed = Item.objects.filter(IN_A_BATCH, pk__in=project.events.filter(since).values("item"))
    for ids in ids_in(changed):
        yield from corrections_of(project, ids)


def corrections_of(project: Project, ids: Sequence[int]) -> Iterator[Record]:
    """For items that are in a batch. A reopened one has none until it is finished again."""
    rows = BatchRow.objects.filter(item__in=ids).order_by("pk")
    listed: dict[int, Any] = dict(rows.values_list("item_id", "record"))
    closed = set(Item.objects.filter(pk__in=ids).exclude(closure="").values_list("pk", flat=True))
    for record in records.records_of(project, ids, DONE):
        if correction := _correction(record, listed[record["id"]], record["id"] in closed):
            yield correction
    deleted = Deletion.objects.filter(item__in=ids).exclude(unlisted_change="").order_by("pk")
    for deletion in deleted:
        yield _without_values(deletion.pk, f"{deletion.unlisted_change} and deleted")


def _without_values(item_id: int, status: str) -> Record:
    return {"id": item_id, "status": status, "other_sources": [], "fields": {}}


def _correction(record: Record, listed: Record, is_closed: bool) -> Record | None:
    for name, field in record["fields"].items():
        field["before"] = listed["fields"].get(name, {}).get("value")
        if is_closed:
            field |= {"value": None, "decided_by": None}
    differs = any(field["value"] != field["before"] for field in record["fields"].values())
    if not differs and is_closed == (listed["status"] == "withdrawn"):
        return None
    return record | {"status": "withdrawn" if is_closed else "corrected"}


@transaction.atomic
def close(project: Project, user: User) -> Batch:
    """With no layout, so the items need not have any value. `next_batch.close` takes one."""
    oldest = list(unbatched(project).order_by("pk").values_list("pk", flat=True)[:MOST_ITEMS])
    new = records.of_items(project, Item.objects.filter(pk__in=oldest), FINAL)
    return close_with(project, user, list(new))


def close_with(
    project: Project,
    user: User,
    new: list[Record],
    layout: Layout | None = None,
    by_hand: Collection[int] = (),
) -> Batch:
    """Call it in the transaction that read the records."""
    position = change_feed.place_new(project)
    corrected, fields = list(corrections(project)), list(project.fields.all())
    if not new and not corrected:
        raise Conflict("Nothing has finished or been corrected since the last batch.")
    batch = project.batches.create(
        number=project.batches.count() + 1,
        user=user,
        position=position,
        field_names=[field.name for field in fields],
        further_columns=sheets.further_columns(fields),
        layout=layout and {"name": layout.name, "kind": layout.kind, "options": layout.options},
        item_count=len(new),
        correction_count=len(corrected),
    )
    BatchRow.objects.bulk_create(
        BatchRow(
            batch=batch,
            item_id=record["id"],
            is_correction=is_correction,
            is_by_hand=record["id"] in by_hand,
            record=record,
        )
        for is_correction, group in ((False, new), (True, corrected))
        for record in group
    )
    return batch


def blank_rows_of(item: Item) -> None:
    """For deletion. A correction keeps its kind, which the payer may not have seen yet."""
    item.batch_rows.filter(is_correction=False).update(record=None)
    for row in item.batch_rows.filter(is_correction=True):
        row.record = row.record and _without_values(item.pk, f"{row.record['status']} and deleted")
        row.save(update_fields=["record"])


def stored_records(batch: Batch, *, corrections: bool = False) -> Iterator[Record]:
    listed = BatchRow.objects.order_by("pk").values_list("item_id", "record")
    for ids in ids_in(batch.rows.filter(is_correction=corrections)):
        for item_id, record in listed.filter(pk__in=ids):
            yield record or _without_values(item_id, DELETED)


def download(
    batch: Batch, form: Format, *, corrections: bool, table_name: str | None = None
) -> Download:
    stored = stored_records(batch, corrections=corrections)
    by_name = {field.name: field for field in batch.project.fields.all()}
    fields = [by_name[name] for name in batch.field_names if name in by_name]
    name = f"{batch.name}{'-corrections' * corrections}"
    also = ["before"] * corrections
    return formats.of_records(
        name, stored, fields, form, also=also, further=batch.further_columns, table_name=table_name
    )
