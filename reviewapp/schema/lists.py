"""A list that an admin imports, as a CSV file or an XLSX workbook."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.label_sheets import (
    NOT_A_LABEL,
    ROUNDED_NUMBER,
    InvalidTable,
    NoHeader,
    stream_sheet,
)
from reviewapp.schema.values import clean_text, fold

MAX_BYTES = 20 * 1024 * 1024
MAX_UNPACKED_BYTES = 200 * 1024 * 1024
MAX_ROWS = 50_000
MAX_COLUMNS = 300  # a DATEV export of creditors has 254
MAX_SHEETS = 10
ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
PADDED = re.compile("0+")  # the number format that shows 420 as 0420
WHOLE_AS_DECIMAL = re.compile(r"(\d+)[.,]00?")


@dataclass(frozen=True, slots=True)
class List:
    rows: dict[int, dict[str, str]]  # by row number: a cell for each wanted column that is there
    ignored_columns: list[str]


def read_list(
    data: bytes, columns: Mapping[str, Sequence[str]], needed: str, described: str
) -> List:
    """`columns` has the folded headings that each wanted column can have, the best first.

    The header is the row with the most of them, so that a title above it is not taken for it. It
    must have the `needed` one, which `described` puts in words. Raises InvalidTable.
    """
    if len(data) > MAX_BYTES:
        raise InvalidTable(f"A list can be at most {MAX_BYTES // 2**20} MB.")
    if data.startswith(OLD_OFFICE):
        raise InvalidTable("This is an old .xls file, or has a password. Save it as XLSX or CSV.")
    sheets = list(_sheets_as_csv(data)) if data.startswith(ZIP) else [data]
    known = [heading for headings in columns.values() for heading in headings]
    problems = []
    for fewest in (2, 1):

        def is_header(keys: list[str], fewest: int = fewest) -> bool:
            found = _headings(keys, columns)
            return needed in found and len(found) >= fewest

        for sheet in sheets:
            try:
                header, records = stream_sheet(
                    "The file", io.BytesIO(sheet), known, is_header, described
                )
            except NoHeader as problem:
                problems.append(problem)
                continue
            found = _headings(list(map(fold, header)), columns)
            rows = {
                number: {column: record.get(heading, "") for column, heading in found.items()}
                for number, record in islice(records, MAX_ROWS + 1)
            }
            if len(rows) > MAX_ROWS:
                raise InvalidTable(f"A list can have at most {MAX_ROWS:,} rows.")
            ignored = [each for each in header if each and fold(each) not in found.values()]
            return List(rows, list(map(clean_text, ignored)))
    raise problems[0] if problems else InvalidTable("The workbook has no sheet with cells.")


def _headings(keys: Sequence[str], columns: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """A heading that fits two columns goes to the first."""
    found: dict[str, str] = {}
    for column, headings in columns.items():
        if free := [each for each in headings if each in keys and each not in found.values()]:
            found[column] = free[0]
    return found


def text_in(cell: str) -> str:
    if ROUNDED_NUMBER.fullmatch(cell) or NOT_A_LABEL.fullmatch(cell):
        raise InvalidValue(f"A spreadsheet has replaced a value with “{cell}”.")
    return "" if (text := clean_text(cell)) == "-" else text


def without_decimals(code: str) -> str:
    """Programs that take a column of IDs for numbers write 70001 as 70001.0."""
    return whole[1] if (whole := WHOLE_AS_DECIMAL.fullmatch(code)) else code


def _sheets_as_csv(data: bytes) -> Iterator[bytes]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            if sum(each.file_size for each in packed.infolist()) > MAX_UNPACKED_BYTES:
                raise InvalidTable("This workbook is too large. Save the list alone as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it skips
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            shown = [each for each in book.worksheets if each.sheet_state == "visible"]
            for sheet in shown[:MAX_SHEETS]:
                sheet.reset_dimensions()  # some programs state them wrongly
                text = io.StringIO()
                rows = islice(sheet.iter_rows(), 2 * MAX_ROWS)
                csv.writer(text).writerows(map(_as_shown, row[:MAX_COLUMNS]) for row in rows)
                yield text.getvalue().encode()
    except InvalidTable:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise InvalidTable("This is not a sound XLSX workbook. Save it as XLSX or CSV.") from error


def _as_shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, int) or isinstance(value, bool):
        return "" if value is None else str(value)
    if abs(value) >= 10**15:  # a spreadsheet keeps 15 digits
        return f"{value:.5E}"
    return str(value).zfill(len(cell.number_format) * bool(PADDED.fullmatch(cell.number_format)))
