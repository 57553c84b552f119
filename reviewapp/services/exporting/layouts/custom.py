"""A layout of an admin's own columns, headings, and date and number forms."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from reviewapp.models import Field
from reviewapp.schema.fields import FieldType, rows_of
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values.amounts import format_amount
from reviewapp.services.common import spreadsheets, xlsx
from reviewapp.services.exporting import sheets
from reviewapp.services.exporting.formats import Download
from reviewapp.services.exporting.layouts.options import (
    DATE_FORMS,
    NUMBER_FORMS,
    ONE_ROW,
    ROW_PER_RATE,
    SEPARATORS,
    CustomOptions,
    OwnColumn,
)
from reviewapp.services.exporting.layouts.values import Mend, Values
from reviewapp.services.exporting.layouts.writer import Title, Writer
from reviewapp.services.exporting.records import Record

FIXED_TEXT = "text"
ABOUT_THE_ITEM = {
    "id": "Item number",
    "file": "File name",
    "vendor_id": "Vendor's ID",
    "vendor_name": "Vendor's name in the vendor list",
    "submitted_by": "Submitted by",
    "finished_on": "Day finished",
    "source": "Source",
    "source_url": "Source link",
    "origin_author": "Sender or author",
    "origin_title": "Subject or entry title",
    "origin_date": "Day of the mail or entry",
}
DAYS = ("finished_on", "origin_date")
OF_A_RATE = {"rate": "Rate", "net": "Net", "tax": "Tax", "gross": "Gross", "code": "Tax code"}


class Source(NamedTuple):
    """Something that a column can hold."""

    title: str
    group: str
    type: str = FieldType.TEXT
    rows: str = ""  # the choice of rows that it needs


def row_choices(fields: Sequence[Field]) -> dict[str, str]:
    has_total = any(field.name == FieldRole.TOTAL for field in fields)
    tables = {f"table {each.name}": f"Row of {each.title}" for each in fields if each.is_table}
    return {ONE_ROW: "Item"} | ({ROW_PER_RATE: "Tax rate"} if has_total else {}) | tables


def sources(fields: Sequence[Field]) -> dict[str, Source]:
    found = {
        f"field.{each.name}": Source(each.title, "Fields", each.type)
        for each in fields
        if not each.is_table
    }
    for name, title in ABOUT_THE_ITEM.items():
        kind = FieldType.DATE if name in DAYS else FieldType.TEXT
        found[f"item.{name}"] = Source(title, "About the item", kind)
    for name, title in OF_A_RATE.items() if ROW_PER_RATE in row_choices(fields) else ():
        kind = {"rate": FieldType.NUMBER, "code": FieldType.TEXT}.get(name, FieldType.AMOUNT)
        found[f"rate.{name}"] = Source(title, "By tax rate", kind, ROW_PER_RATE)
    for table in (each for each in fields if each.is_table):
        for each in table.spec.columns:
            source = Source(each.title, table.title, each.type, f"table {table.name}")
            found[f"table.{table.name}.{each.name}"] = source
    return found | {FIXED_TEXT: Source("Fixed text", "Other")}


class Custom(Writer):
    options_class = CustomOptions
    options: CustomOptions

    @cached_property
    def types(self) -> list[str]:
        """Of each column. One whose field has been removed stays, and is empty."""
        known = sources(list(self.project.fields.all()))
        return [
            known[each.source].type if each.source in known else FieldType.TEXT
            for each in self.options.columns
        ]

    def read(self, values: Values) -> list[list[Any]]:
        """At least one row, so that no item is left out."""
        record = values.record
        about = sheets.about_the_item(record) | {"finished_on": record.get("finished_at")}
        about |= {name: _day_of(about.get(name)) for name in DAYS}
        shared = {f"item.{name}": about.get(name) for name in ABOUT_THE_ITEM}
        shared |= {f"field.{name}": each["value"] for name, each in record["fields"].items()}
        return [
            [self._cell(values, column, shared | own) for column in self.options.columns]
            for own in self._rows(values) or [{}]
        ]

    def _rows(self, values: Values) -> list[dict[str, Any]]:
        rows, codes = self.options.rows, self.options.tax_codes
        if rows == ONE_ROW:
            return []
        if rows != ROW_PER_RATE:
            name = rows.removeprefix("table ")
            listed = rows_of(values.field(name).get("value"))
            return [{f"table.{name}.{key}": cell for key, cell in row.items()} for row in listed]
        needs_code = any(each.source == "rate.code" for each in self.options.columns)
        return [
            {f"rate.{name}": format_amount(getattr(part, name)) for name in ("net", "tax", "gross")}
            | {"rate.rate": part.rate_text}
            | {"rate.code": values.tax_code(part, codes) if needs_code else None}
            for part in values.parts(codes)
        ]

    def _cell(self, values: Values, column: OwnColumn, row: dict[str, Any]) -> Any:
        cell = column.text if column.source == FIXED_TEXT else row.get(column.source)
        if cell is None and column.required:
            mend = Mend.VENDOR if column.source.startswith("item.vendor") else Mend.ITEM
            values.lacks(f"It has nothing for the column “{column.heading}”.", mend)
        return cell

    def files(self, records: Iterable[Record], title: Title) -> list[Download]:
        rows = (
            [
                "" if cell is None else sheets.typed(kind, cell)
                for kind, cell in zip(self.types, row, strict=True)
            ]
            for of_item in self.read_all(records)
            for row in of_item
        )
        write = self._xlsx if self.options.file_type == "xlsx" else self._csv
        return [Download(title.stem, self.options.file_type, write(rows))]

    def _xlsx(self, rows: Iterable[list[Any]]) -> Iterator[bytes]:
        dates = re.sub("[./]", r"\\\g<0>", self.options.date_form.lower())
        formats = spreadsheets.XLSX_FORMATS | {spreadsheets.Style.DATE: dates}
        headings = [
            xlsx.Heading(column.heading, 20, formats.get(sheets.style_of(kind)))
            for column, kind in zip(self.options.columns, self.types, strict=True)
        ]
        return spreadsheets.workbook([xlsx.Sheet("values", headings, rows)])

    def _csv(self, rows: Iterable[list[Any]]) -> Iterator[bytes]:
        separator = SEPARATORS[self.options.separator]
        headings = spreadsheets.csv_lines(
            [[each.heading for each in self.options.columns]], separator
        )
        yield spreadsheets.BYTE_ORDER_MARK * self.options.byte_order_mark + headings
        while chunk := list(islice(rows, spreadsheets.ROWS_PER_CHUNK)):
            yield spreadsheets.csv_lines(([*map(self._as_text, row)] for row in chunk), separator)

    def _as_text(self, cell: Any) -> Any:
        if isinstance(cell, Decimal):
            thousands, decimals = NUMBER_FORMS[self.options.number_form]
            marks = {ord(","): thousands, ord("."): decimals}
            return spreadsheets.Verbatim(f"{cell:,f}".translate(marks))
        return DATE_FORMS[self.options.date_form].format(cell) if isinstance(cell, date) else cell


def _day_of(moment: str | None) -> str | None:
    return moment and datetime.fromisoformat(moment).date().isoformat()
