"""Plain XLSX workbooks. Each cell is written by its type, so text never becomes a formula."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import chain, islice
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

ROWS_PER_SHEET = 1_048_575  # below the headings
LONGEST_SHEET_NAME = 27  # of 31, which leaves room for a number
NOT_IN_A_SHEET_NAME = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")
EXACT_DIGITS = 15  # the most that a spreadsheet keeps of a number
FIRST_DATE = date(1900, 3, 1)  # that spreadsheets agree on


@dataclass(frozen=True, slots=True)
class Heading:
    title: str
    width: int
    number_format: str | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    headings: Sequence[Heading]
    rows: Iterable[Sequence[Any]]  # text, numbers, dates and booleans; "" leaves a cell empty


def write(file: IO[bytes], sheets: Iterable[Sheet]) -> None:
    """Rows that do not fit on their sheet continue on another."""
    # XlsxWriter keeps rows in files, which it would leave behind if an export failed.
    with TemporaryDirectory() as folder:
        book = Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": folder})
        for sheet in sheets:
            formats = [
                book.add_format({"num_format": each.number_format}) if each.number_format else None
                for each in sheet.headings
            ]
            rows = iter(sheet.rows)
            while True:
                _fill(_add_sheet(book, sheet), islice(rows, ROWS_PER_SHEET), formats)
                if (following := next(rows, None)) is None:
                    break
                rows = chain([following], rows)
        book.close()


def _add_sheet(book: Workbook, sheet: Sheet) -> Worksheet:
    """It is numbered if its name is taken."""
    stem = NOT_IN_A_SHEET_NAME.sub("_", sheet.name)[:LONGEST_SHEET_NAME]
    taken = {each.name.lower() for each in book.worksheets()}
    names = [stem, *(f"{stem} {number}" for number in range(2, len(taken) + 2))]
    added = book.add_worksheet(next(each for each in names if each.lower() not in taken))
    added.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    for column, heading in enumerate(sheet.headings):
        added.set_column(column, column, heading.width)
        added.write_string(0, column, heading.title, bold)
    return added


def _fill(sheet: Worksheet, rows: Iterable[Sequence[Any]], formats: list[Format | None]) -> None:
    """Numbers and dates that a spreadsheet would change are written as text."""
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                if cell:
                    sheet.write_string(row, column, cell)
            elif isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, date):
                if cell < FIRST_DATE:
                    sheet.write_string(row, column, str(cell))
                else:
                    sheet.write_datetime(row, column, cell, formats[column])
            elif isinstance(cell, Decimal) and len(cell.as_tuple().digits) > EXACT_DIGITS:
                sheet.write_string(row, column, str(cell))
            else:
                sheet.write_number(row, column, cell, formats[column])
