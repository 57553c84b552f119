"""A CSV file, as people and spreadsheets really save it."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import DateOrder, FieldSpec, FieldType, Value
from reviewapp.schema.values import canonical, clean_text, fold

# What a spreadsheet makes of a long number; its last digits are gone for good.
ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")
# Exports put an apostrophe before text that a spreadsheet would run as a formula.
FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")
NOT_A_LABEL = re.compile(r"#N/A|#REF!|#VALUE!|#NAME\?|#DIV/0!|###+")
MOST_ROWS_ABOVE_HEADER = 200


class InvalidTable(Exception):
    pass


class NoHeader(InvalidTable):
    pass


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    header: list[str]
    records: dict[int, dict[str, str]]  # by row number: each cell by its column's folded name

    def cells_of(self, specs: Iterable[FieldSpec], *types: FieldType) -> list[str]:
        keys = [fold(spec.name) for spec in specs if spec.type in types]
        return [record.get(key, "") for record in self.records.values() for key in keys]

    def columns_besides(self, known: Collection[str]) -> list[str]:
        return [name for name in self.header if name and fold(name) not in (*known, "file")]


def read_sheet(name: str, data: bytes, known: Collection[str], may_be_bare: bool = False) -> Sheet:
    """`known` has the folded names of the columns to read. A bare sheet lists only files."""

    def is_header(keys: list[str]) -> bool:
        return "file" in keys and (len(keys) > 1 or may_be_bare)

    wanted = "a “file” column and a column of labels"
    header, records = stream_sheet(name, io.BytesIO(data), [*known, "file"], is_header, wanted)
    return Sheet(name, header, dict(records))


def stream_sheet(
    name: str,
    file: IO[bytes],
    known: Collection[str],
    is_header: Callable[[list[str]], bool],
    wanted: str,
) -> tuple[list[str], Iterator[tuple[int, dict[str, str]]]]:
    """The header, and each record below it with its row number, read as they are asked for.

    Titles and empty rows are passed over. `is_header` is given a row's folded cells, and `wanted`
    says in words what it looks for.
    """
    text = io.TextIOWrapper(file, encoding="utf-8-sig")
    for delimiter in ",;\t":
        text.seek(0)
        rows = _rows(name, text, delimiter)
        for _, header in islice(rows, MOST_ROWS_ABOVE_HEADER + 1):
            if not is_header(keys := list(map(fold, header))):
                continue
            if twice := [key for key in known if keys.count(key) > 1]:
                raise InvalidTable(f"{name} has the column “{twice[0]}” twice.")
            return header, _records(name, header, rows)
    raise NoHeader(f"{name} needs a header with {wanted}.")


def _rows(name: str, text: IO[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
    try:
        for number, row in enumerate(reader, 1):
            yield number, [FORMULA_GUARD.sub("", cell.strip()) for cell in row]
    except UnicodeDecodeError as error:
        raise InvalidTable(f"{name} is not UTF-8 text. Save it as “CSV UTF-8”.") from error
    except csv.Error as error:
        raise InvalidTable(f"{name}, row {reader.line_num}: {error}.") from error


def _records(
    name: str, header: list[str], rows: Iterable[tuple[int, list[str]]]
) -> Iterator[tuple[int, dict[str, str]]]:
    keys = list(map(fold, header))
    for number, cells in rows:
        if any(cells[len(keys) :]):
            raise InvalidTable(f"{name}, row {number}: it has more cells than the header.")
        if any(cells) and cells != header:
            yield number, dict(zip(keys, cells, strict=False))


def cell_value(
    spec: FieldSpec, cell: str, order: DateOrder | None, decimal_mark: str | None
) -> Value:
    if ROUNDED_NUMBER.fullmatch(cell) or NOT_A_LABEL.fullmatch(cell):
        raise InvalidValue(f"{spec.name}: a spreadsheet has replaced this value with “{cell}”.")
    try:
        return canonical(spec.type, clean_text(cell), order, decimal_mark)
    except InvalidValue as problem:
        raise InvalidValue(f"{spec.name}: {problem}") from problem
