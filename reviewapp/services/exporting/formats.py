"""Records and tables as files to download."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum
from itertools import chain
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from reviewapp.models import Field
from reviewapp.schema.fields import FieldType
from reviewapp.services.common import spreadsheets
from reviewapp.services.common.spreadsheets import Column, Row, Style, Table
from reviewapp.services.exporting.records import Record


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    JSONL = "jsonl"


CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
    "zip": "application/zip",
}
# Amounts and dates leave as numbers and dates; all else is text.
TYPED: dict[str, tuple[Style, Callable[[str], Any]]] = {
    FieldType.AMOUNT: (Style.AMOUNT, Decimal),
    FieldType.DATE: (Style.DATE, date.fromisoformat),
}
ABOUT_THE_ITEM = ("id", "status", "finished_at", "source", "source_url", "other_sources")


@dataclass(frozen=True, slots=True)
class Download:
    name: str
    extension: str
    chunks: Iterable[bytes]

    def response(self, *, for_spreadsheet: bool = False) -> StreamingHttpResponse:
        """Programs get plain UTF-8; a CSV that a person will open gets a byte-order mark."""
        marked = for_spreadsheet and self.extension == Format.CSV
        disposition = content_disposition_header(True, f"{self.name}.{self.extension}")
        return StreamingHttpResponse(
            chain([spreadsheets.BYTE_ORDER_MARK] if marked else [], self.chunks),
            content_type=CONTENT_TYPES[self.extension],
            headers={"Content-Disposition": disposition, "Cache-Control": "no-store"},
        )


def of_records(
    name: str,
    records: Iterable[Record],
    fields: Sequence[Field],
    form: Format,
    *,
    also: Sequence[str] = (),
) -> Download:
    """`also` names further keys of each field, such as "confidence", to give columns to."""
    if form == Format.JSONL:
        lines = (f"{json.dumps(record)}\n".encode() for record in records)
        return Download(name, form, lines)
    columns = list(_columns(fields, ["decided_by", *also]))
    table = Table("values", name, columns, _flattened(records, fields, ["decided_by", *also]))
    return Download(
        name,
        form,
        spreadsheets.as_csv(table) if form == Format.CSV else spreadsheets.as_xlsx([table]),
    )


def _columns(fields: Sequence[Field], details: Sequence[str]) -> Iterator[Column]:
    taken = {field.name for field in fields}

    def own(key: str, title: str) -> Column:
        while title in taken:  # a field's column always has the field's exact name
            title = f"_{title}"
        taken.add(title)
        return Column(key, title)

    yield own("file", "file")
    for field in fields:
        style = TYPED[field.type][0] if field.type in TYPED else Style.TEXT
        yield Column(f"{field.pk} value", field.name, style)
    yield from (own(name, name) for name in ABOUT_THE_ITEM)
    for detail in details:
        yield from (own(f"{field.pk} {detail}", f"{field.name}_{detail}") for field in fields)


def _flattened(
    records: Iterable[Record], fields: Sequence[Field], details: Sequence[str]
) -> Iterator[Row]:
    plan = [
        (field.name, part, f"{field.pk} {part}", _parser(field, part))
        for field in fields
        for part in ("value", *details)
    ]
    for record in records:
        row, values = dict(record), record["fields"]
        others = (each["source"] or each["source_url"] for each in record["other_sources"])
        row["other_sources"] = " | ".join(others)
        for name, part, key, parse in plan:
            if name in values and (cell := values[name].get(part)) is not None:
                row[key] = parse(cell) if parse else cell
        yield row


def _parser(field: Field, part: str) -> Callable[[str], Any] | None:
    return TYPED[field.type][1] if field.type in TYPED and part in ("value", "before") else None
