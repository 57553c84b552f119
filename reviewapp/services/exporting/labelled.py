"""A labelled folder, as a ZIP, that `import` and `pilot` read back.

It holds people's answers only. A value that was accepted unseen is left unlabelled, because a
model must not be taught or judged by its own guesses.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Any

from django.db.models import Q

from reviewapp.models import Field, Item, Project
from reviewapp.schema.fields import FieldType, rows_of
from reviewapp.schema.labels import SOURCES, TABLE
from reviewapp.services.common import spreadsheets
from reviewapp.services.common.queries import ids_in
from reviewapp.services.common.spreadsheets import Verbatim
from reviewapp.services.exporting import records, zips
from reviewapp.services.exporting.formats import Download
from reviewapp.services.exporting.records import MODEL, NOBODY, ExportRange, Record
from reviewapp.services.intake import listings

ABSENT = "-"


def download(wanted: ExportRange) -> Download:
    return Download(f"{wanted.project.slug}-labelled", "zip", zips.stream(_members(wanted)))


def _members(wanted: ExportRange) -> Iterator[zips.Member]:
    project = wanted.project
    fields = list(project.fields.without_tables())
    tables = {file_of_table(field): field for field in project.fields.tables()}
    headers = {TABLE: _header(project, fields), SOURCES: ["file", "source", "source_url"]}
    headers |= {name: header_of_table(field) for name, field in tables.items()}
    with ExitStack() as stack:
        files = {name: stack.enter_context(TemporaryFile()) for name in headers}
        for name, header in headers.items():
            files[name].write(spreadsheets.BYTE_ORDER_MARK + spreadsheets.csv_lines([header]))
        for item, record in _answered(wanted):
            if (data := zips.original_of(item)) is None:
                continue
            path = _path(item)
            yield path, [data]
            files[TABLE].write(spreadsheets.csv_lines([[path, *_cells(record, project, fields)]]))
            for name, field in tables.items():
                files[name].write(spreadsheets.csv_lines(_rows(path, record, field)))
            places = [record, *record["other_sources"]]
            files[SOURCES].write(
                spreadsheets.csv_lines([path, at["source"], at["source_url"]] for at in places)
            )
        for name, table in files.items():
            table.seek(0)
            yield name, spreadsheets.chunks_of(table)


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
    name = zips.file_name(item.name)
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
