"""Tables, and their CSV and XLSX forms, in which users' text always stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

Row = Mapping[str, Any]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
BYTE_ORDER_MARK = "\ufeff".encode()  # without it, Excel misreads UTF-8
ROWS_PER_CHUNK = 500
ROWS_PER_SHEET = 1_048_575
EXACT_DIGITS = 15  # the most that a spreadsheet keeps of a number
LONGEST_SHEET_NAME = 27  # of 31, which leaves room for a number
NOT_IN_A_SHEET_NAME = re.compile(r"[\[\]:*?/\\']")
FIRST_DATE = date(1900, 3, 1)  # that spreadsheets agree on


class Style(StrEnum):
    TEXT = "text"
    DATE = "date"
    COUNT = "count"
    NUMBER = "number"
    QUANTITY = "quantity"  # with as many decimals as it has
    SCORE = "score"
    SHARE = "share"
    HOURS = "hours"
    SECONDS = "seconds"
    MONEY = "money"
    AMOUNT = "amount"


XLSX_FORMATS = {
    Style.DATE: "yyyy-mm-dd",
    Style.COUNT: "#,##0",
    Style.NUMBER: "#,##0.0",
    Style.SCORE: "0.000",
    Style.SHARE: "0.0%",
    Style.HOURS: "#,##0.00",
    Style.SECONDS: '#,##0.0 "s"',
    Style.MONEY: "#,##0.00",
    Style.AMOUNT: "0.00##",
}


@dataclass(frozen=True, slots=True)
class Column:
    key: str
    title: str
    style: Style = Style.TEXT
    missing: str = ""  # what stands in place of None


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    title: str
    columns: Sequence[Column]
    rows: Iterable[Row]  # an export's are a stream, and can be read only once
    footer: Row | None = None

    def cells(self) -> Iterator[list[Any]]:
        for rows in (self.rows, [self.footer] if self.footer else []):
            for row in rows:
                yield [
                    column.missing if (cell := row.get(column.key)) is None else cell
                    for column in self.columns
                ]

    def as_json(self) -> list[dict[str, Any]]:
        return [{column.key: row[column.key] for column in self.columns} for row in self.rows]


def as_csv(table: Table) -> Iterator[bytes]:
    yield csv_lines([[each.title + _unit(each) for each in table.columns]])
    cells = table.cells()
    while chunk := list(islice(cells, ROWS_PER_CHUNK)):
        yield csv_lines(chunk)


def _unit(column: Column) -> str:
    return " (seconds)" if column.style == Style.SECONDS else ""


def csv_lines(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in rows)
    return text.getvalue().encode()


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, str):
        return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return round(cell, 6) if isinstance(cell, float) else cell


def as_xlsx(tables: Iterable[Table]) -> Iterator[bytes]:
    """A sheet for each table. The workbook is built on disk, so memory stays flat."""
    with TemporaryFile() as file:
        with Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
            for table in tables:
                _write_table(book, table)
        file.seek(0)
        yield from chunks_of(file)


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(2**18), b"")


def _write_table(book: Workbook, table: Table) -> None:
    formats = [
        book.add_format({"num_format": XLSX_FORMATS[each.style]})
        if each.style in XLSX_FORMATS
        else None
        for each in table.columns
    ]
    sheet = _add_sheet(book, table)
    for count, cells in enumerate(table.cells()):
        row = count % ROWS_PER_SHEET
        if count and not row:
            sheet = _add_sheet(book, table)
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                if cell:
                    sheet.write_string(row + 1, column, cell)
            elif _would_change(cell):
                sheet.write_string(row + 1, column, str(cell))
            else:
                sheet.write(row + 1, column, cell, formats[column])


def _would_change(cell: Any) -> bool:
    if isinstance(cell, Decimal):
        return len(cell.as_tuple().digits) > EXACT_DIGITS
    return isinstance(cell, date) and cell < FIRST_DATE


def _add_sheet(book: Workbook, table: Table) -> Worksheet:
    """Named after the table, as far as spreadsheets allow, and numbered if that name is taken."""
    stem = NOT_IN_A_SHEET_NAME.sub("_", table.name)[:LONGEST_SHEET_NAME]
    taken = {each.name.lower() for each in book.worksheets()}
    names = [stem, *(f"{stem} {number}" for number in range(2, len(taken) + 2))]
    name = next(each for each in names if each.lower() not in taken)
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for position, column in enumerate(table.columns):
        width = 28 if column.style == Style.TEXT else max(12, len(column.title) + 2)
        sheet.set_column(position, position, width)
        sheet.write_string(0, position, column.title, bold)
    return sheet
