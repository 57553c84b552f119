"""A labelled folder, as a ZIP, that `import` and `pilot` read back.

It holds people's answers only. A value that was accepted unseen is left unlabelled, because a
model must not be taught or judged by its own guesses.
"""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from django.db.models import Q

from reviewapp.models import Field, Item, Project
from reviewapp.schema.fields import FieldType, rows_of
from reviewapp.schema.labels import SOURCES, TABLE
from reviewapp.services.common import spreadsheets, storage
from reviewapp.services.common.queries import ids_in
from reviewapp.services.exporting import records
from reviewapp.services.exporting.formats import Download
from reviewapp.services.exporting.records import MODEL, NOBODY, ExportRange, Record
from reviewapp.services.intake import listings

ABSENT = "-"
LONGEST_NAME = 200  # bytes


class Outflow(io.RawIOBase):
    """What ZipFile has written since it was last drained."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self.chunks.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        chunks, self.chunks = self.chunks, []
        return b"".join(chunks)


def download(wanted: ExportRange) -> Download:
    return Download(f"{wanted.project.slug}-labelled", "zip", _zipped(wanted))


def _zipped(wanted: ExportRange) -> Iterator[bytes]:
    project, out = wanted.project, Outflow()
    fields = list(project.fields.without_tables())
    tables = {file_of_table(field): field for field in project.fields.tables()}
    headers = {TABLE: _header(project, fields), SOURCES: ["file", "source", "source_url"]}
    headers |= {name: header_of_table(field) for name, field in tables.items()}
    with ZipFile(out, "w") as archive, ExitStack() as stack:
        files = {name: stack.enter_context(TemporaryFile()) for name in headers}
        for name, header in headers.items():
            files[name].write(spreadsheets.BYTE_ORDER_MARK + spreadsheets.csv_lines([header]))
        for item, record in _answered(wanted):
            try:
                data = storage.read(storage.original_name(item))
            except FileNotFoundError:
                if Item.objects.filter(pk=item.pk, deleted_at=None).exists():
                    raise
                continue
            path = _path(item)
            archive.writestr(path, data)
            files[TABLE].write(spreadsheets.csv_lines([[path, *_cells(record, project, fields)]]))
            for name, field in tables.items():
                files[name].write(spreadsheets.csv_lines(_rows(path, record, field)))
            places = [record, *record["other_sources"]]
            files[SOURCES].write(
                spreadsheets.csv_lines([path, at["source"], at["source_url"]] for at in places)
            )
            yield out.drain()
        for name, table in files.items():
            yield from _copy(table, archive, name, out)
    yield out.drain()


def _copy(table: IO[bytes], archive: ZipFile, name: str, out: Outflow) -> Iterator[bytes]:
    table.seek(0)
    with archive.open(name, "w") as member:
        for chunk in spreadsheets.chunks_of(table):
            member.write(chunk)
            yield out.drain()


def _answered(wanted: ExportRange) -> Iterator[tuple[Item, Record]]:
    condition = wanted.condition & Q(revision__gt=0)
    for ids in ids_in(wanted.project.items.filter(condition)):
        items = Item.objects.in_bulk(ids)
        for record in records.records_of(wanted.project, ids, condition):
            if _answers(record):
                yield items[record["id"]], record


def _answers(record: Record) -> dict[str, Any]:
    fields = record["fields"].items()
    return {
        name: each["value"] for name, each in fields if each["decided_by"] not in (MODEL, NOBODY)
    }


def _path(item: Item) -> str:
    """A folder for each item keeps names apart without changing them."""
    name = listings.safe_name(item.name).encode()[-LONGEST_NAME:].decode(errors="ignore")
    name = name.strip(". ")
    return f"{item.pk}/{name if name and name.lower() not in listings.SIDE_FILES else f'_{name}'}"


def _header(project: Project, fields: Sequence[Field]) -> list[str]:
    return ["file", *([] if project.has_documents else ["labels"]), *(each.name for each in fields)]


def _cells(record: Record, project: Project, fields: Sequence[Field]) -> list[Any]:
    answers = _answers(record)
    cells = [
        _cell(field.type, answers[field.name]) if field.name in answers else "" for field in fields
    ]
    if project.has_documents:
        return cells
    # `labels` says no to every label that it does not name, so it needs them all answered.
    applying = "|".join(name for name, value in answers.items() if value)
    return [(applying or Verbatim(ABSENT)) if len(answers) == len(fields) else "", *cells]


def file_of_table(field: Field) -> str:
    return f"{listings.safe_name(field.name).lstrip('.')}.csv"


def header_of_table(field: Field) -> list[str]:
    return ["file", *(column.name for column in field.spec.columns)]


def _rows(path: str, record: Record, field: Field) -> Iterator[list[Any]]:
    """One row of dashes says that the document has no such table."""
    answers, columns = _answers(record), field.spec.columns
    if field.name in answers and answers[field.name] is None:
        yield [path, *(Verbatim(ABSENT) for _ in columns)]
    for row in rows_of(answers.get(field.name)):
        yield [path, *(row[each.name] and _cell(each.type, row[each.name]) for each in columns)]


def _cell(field_type: str, value: Any) -> Any:
    if value is None:
        return Verbatim(ABSENT)
    return Verbatim(value) if field_type in (FieldType.AMOUNT, FieldType.NUMBER) else value


class Verbatim:
    """Text of ours that starts with a minus sign, and needs no guard against formulas."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text
