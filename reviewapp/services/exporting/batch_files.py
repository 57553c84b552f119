"""A closed batch in a layout, and as a ZIP with its documents."""

from collections.abc import Iterator
from dataclasses import dataclass

from reviewapp.models import Batch, Item, Layout
from reviewapp.services.common import spreadsheets
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.common.queries import ids_in
from reviewapp.services.exporting import batches, zips
from reviewapp.services.exporting.formats import Download, Format
from reviewapp.services.exporting.layouts import saving
from reviewapp.services.exporting.layouts.writer import Title
from reviewapp.services.exporting.records import Record

LEFT_OUT = "not-in-the-import-files.csv"


@dataclass(frozen=True, slots=True)
class LeftOut:
    id: int
    file: str
    why: str


@dataclass(frozen=True, slots=True)
class ImportFiles:
    """Each of a batch's items is in one of the files, or is listed as left out."""

    layout: Layout
    files: list[Download]
    left_out: list[LeftOut]

    @property
    def advice(self) -> str:
        return saving.WRITERS[self.layout.kind].advice


def import_files(batch: Batch, layout: Layout | None = None) -> ImportFiles | None:
    """In this layout, or else in the batch's own as it was at closing, if it has one.

    Corrections are never among them: a second booking of an item would be paid a second time.
    """
    if not (layout := layout or batch.layout_at_closing):
        return None
    writer, left_out = saving.writer_of(layout), {}
    by_hand = set(batch.rows.filter(is_by_hand=True).values_list("item", flat=True))
    for record in batches.stored_records(batch):
        if record["status"] == batches.DELETED:
            why = ["It was deleted after the batch closed."]
        else:
            why = ["To be entered by hand."] * (record["id"] in by_hand)
            why += (gap.sentence for gap in writer.gaps(record))
        if why:
            left_out[record["id"]] = LeftOut(record["id"], record.get("file", ""), " ".join(why))
    written = (each for each in batches.stored_records(batch) if each["id"] not in left_out)
    title = Title(f"{batch.name}-{layout.kind}", batch.created_at)
    files = writer.files(_still_there(written), title) if batch.item_count > len(left_out) else []
    return ImportFiles(layout, files, list(left_out.values()))


def _still_there(records: Iterator[Record]) -> Iterator[Record]:
    for record in records:
        if record["status"] == batches.DELETED:
            raise Conflict(f"Item {record['id']} has just been deleted. Download the batch again.")
        yield record


def only_file(batch: Batch, layout: Layout | None = None) -> Download:
    """Refused unless this one file holds all of the batch's items."""
    if not (found := import_files(batch, layout)):
        raise Refused("This batch was closed without a layout. Name one.")
    if len(found.files) != 1 or found.left_out:
        raise Conflict(
            f"One file cannot hold this batch. Import files: {len(found.files)}. Items that are in "
            f"none of them: {len(found.left_out)}. Download it as a ZIP."
        )
    return found.files[0]


def as_zip(batch: Batch, layout: Layout | None = None, *, documents: bool) -> Download:
    members = _members(batch, import_files(batch, layout), documents)
    return Download(batch.name, "zip", zips.stream(members))


def _members(batch: Batch, found: ImportFiles | None, documents: bool) -> Iterator[zips.Member]:
    if found:
        yield from ((f"import/{each.file_name}", each.chunks) for each in found.files)
    if found and found.left_out:
        rows = [("id", "file", "why"), *((each.id, each.file, each.why) for each in found.left_out)]
        yield LEFT_OUT, [spreadsheets.BYTE_ORDER_MARK + spreadsheets.csv_lines(rows)]
    for corrections, count in ((False, batch.item_count), (True, batch.correction_count)):
        if count:
            values = batches.download(batch, Format.XLSX, corrections=corrections)
            yield values.file_name, values.chunks
    if documents:
        yield from _documents(batch)


def _documents(batch: Batch) -> Iterator[zips.Member]:
    kept = Item.objects.filter(deleted_at=None).order_by("pk")
    for ids in ids_in(kept.filter(batch_rows__batch=batch, batch_rows__is_correction=False)):
        for item in kept.filter(pk__in=ids).only("name", "project_id", "sha256"):
            if (data := zips.original_of(item)) is not None:
                yield f"documents/{item.pk}-{zips.file_name(item.name)}", [data]
