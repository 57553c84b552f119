"""Tables, and their CSV and XLSX forms, in which users' text always stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from reviewapp.services.common import xlsx

Row = Mapping[str, Any]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
BYTE_ORDER_MARK = "\ufeff".encode()  # without it, Excel misreads UTF-8
ROWS_PER_CHUNK = 500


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


def csv_lines(rows: Iterable[Sequence[Any]], separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(_csv_cell, row) for row in rows)
    return text.getvalue().encode()


class Verbatim:
    """Text of ours that may start with a minus sign, and needs no guard against formulas."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def not_a_formula(text: str) -> str:
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, str):
        return not_a_formula(cell)
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return round(cell, 6) if isinstance(cell, float) else cell


def as_xlsx(tables: Iterable[Table]) -> Iterator[bytes]:
    return workbook(map(_as_sheet, tables))


def workbook(sheets: Iterable[xlsx.Sheet]) -> Iterator[bytes]:
    """It is built on disk, so memory stays flat."""
    with NamedTemporaryFile() as file:
        xlsx.write(Path(file.name), sheets)
        yield from chunks_of(file)


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(2**18), b"")


def _as_sheet(table: Table) -> xlsx.Sheet:
    headings = [
        xlsx.Heading(
            each.title,
            28 if each.style == Style.TEXT else max(12, len(each.title) + 2),
            XLSX_FORMATS.get(each.style),
        )
        for each in table.columns
    ]
    return xlsx.Sheet(table.name, headings, table.cells())
