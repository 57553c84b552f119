"""Records and tables as files to download."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from tempfile import TemporaryFile

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from reviewapp.models import Field
from reviewapp.services.common import spreadsheets
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import sheets
from reviewapp.services.exporting.records import Record
from reviewapp.services.intake import listings


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    JSONL = "jsonl"


CONTENT_TYPES = {
    "csv": "text/csv; charset={}",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
    "zip": "application/zip",
}


@dataclass(frozen=True, slots=True)
class Download:
    name: str
    extension: str
    chunks: Iterable[bytes]
    charset: str = "utf-8"  # of a CSV

    @property
    def file_name(self) -> str:
        return f"{self.name}.{self.extension}"

    def response(self, *, for_spreadsheet: bool = False) -> StreamingHttpResponse:
        """Programs get plain UTF-8; a CSV that a person will open gets a byte-order mark."""
        marked = for_spreadsheet and self.extension == Format.CSV
        disposition = content_disposition_header(True, self.file_name)
        return StreamingHttpResponse(
            chain([spreadsheets.BYTE_ORDER_MARK] if marked else [], self.chunks),
            content_type=CONTENT_TYPES[self.extension].format(self.charset),
            headers={"Content-Disposition": disposition, "Cache-Control": "no-store"},
        )


def of_records(
    name: str,
    records: Iterable[Record],
    fields: Sequence[Field],
    form: Format,
    *,
    also: Sequence[str] = (),
    further: Sequence[str],
    table_name: str | None = None,
) -> Download:
    """`also` names further keys of each field, such as "confidence", to give columns to, and
    `further` the columns about the item that come last.

    A workbook has a further sheet for each table field. `table_name` asks for that sheet alone.
    """
    details = ["decided_by", *also]
    tables = {field.name: field for field in fields if field.is_table}
    if table_name is not None and table_name not in tables:
        raise Refused(f"There is no such table. Choose from: {', '.join(tables) or 'none'}.")
    if form == Format.JSONL:
        if table_name:
            raise Refused("JSON Lines holds every table. Ask for one table as csv or xlsx.")
        return Download(name, form, map(_as_line, records))
    if table_name:
        name = f"{name}-{listings.safe_name(table_name)}"
        sheet = sheets.of_rows(records, tables[table_name], fields, details, further)
    elif tables and form == Format.XLSX:
        return Download(name, form, _workbook(records, fields, details, further))
    else:
        sheet = sheets.of_items(records, fields, details, further)
    chunks = spreadsheets.as_csv(sheet) if form == Format.CSV else spreadsheets.as_xlsx([sheet])
    return Download(name, form, chunks)


def _as_line(record: Record) -> bytes:
    return f"{json.dumps(record)}\n".encode()


def _workbook(
    records: Iterable[Record],
    fields: Sequence[Field],
    details: Sequence[str],
    further: Sequence[str],
) -> Iterator[bytes]:
    """The records are read once and kept on disk, so that all sheets show the same moment."""
    with TemporaryFile() as kept:
        kept.writelines(map(_as_line, records))

        def again() -> Iterator[Record]:
            kept.seek(0)
            yield from map(json.loads, kept)

        rows = (
            sheets.of_rows(again(), each, fields, details, further)
            for each in fields
            if each.is_table
        )
        yield from spreadsheets.as_xlsx([sheets.of_items(again(), fields, details, further), *rows])
