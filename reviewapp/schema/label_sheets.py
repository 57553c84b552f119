"""One CSV file of a labelled folder, as people and spreadsheets really save it."""

import csv
import io
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import DateOrder, FieldSpec, FieldType, Value
from reviewapp.schema.values import canonical, clean_text, fold

# What a spreadsheet makes of a long number; its last digits are gone for good.
ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")
# Exports put an apostrophe before text that a spreadsheet would run as a formula.
FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")
NOT_A_LABEL = re.compile(r"#N/A|#REF!|#VALUE!|#NAME\?|#DIV/0!|###+")


class InvalidTable(Exception):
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
    header, table = _cells(name, data, may_be_bare)
    keys = list(map(fold, header))
    if twice := [key for key in [*known, "file"] if keys.count(key) > 1]:
        raise InvalidTable(f"{name} has the column “{twice[0]}” twice.")
    records = {}
    for line, cells in table.items():
        if any(cells[len(keys) :]):
            raise InvalidTable(f"{name}, row {line}: it has more cells than the header.")
        records[line] = dict(zip(keys, cells, strict=False))
    return Sheet(name, header, records)


def _cells(name: str, data: bytes, may_be_bare: bool) -> tuple[list[str], dict[int, list[str]]]:
    """The header, and each row below it by its number. Titles and empty rows are passed over."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InvalidTable(f"{name} is not UTF-8 text. Save it as “CSV UTF-8”.") from error
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [[FORMULA_GUARD.sub("", cell.strip()) for cell in row] for row in reader]
        except csv.Error as error:
            raise InvalidTable(f"{name}, row {reader.line_num}: {error}.") from error
        for at, header in enumerate(rows):
            if "file" in map(fold, header) and (len(header) > 1 or may_be_bare):
                below = enumerate(rows[at + 1 :], at + 2)
                return header, {line: row for line, row in below if any(row) and row != header}
    raise InvalidTable(f"{name} needs a header with a “file” column and a column of labels.")


def cell_value(
    spec: FieldSpec, cell: str, order: DateOrder | None, decimal_mark: str | None
) -> Value:
    if ROUNDED_NUMBER.fullmatch(cell) or NOT_A_LABEL.fullmatch(cell):
        raise InvalidValue(f"{spec.name}: a spreadsheet has replaced this value with “{cell}”.")
    try:
        return canonical(spec.type, clean_text(cell), order, decimal_mark)
    except InvalidValue as problem:
        raise InvalidValue(f"{spec.name}: {problem}") from problem
