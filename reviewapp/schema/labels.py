"""Reads a labelled folder's labels.csv, as people and spreadsheets really save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import DateOrder, FieldSpec, FieldType, Value
from reviewapp.schema.values import canonical, clean_text, fold
from reviewapp.schema.values.amounts import decimal_mark_of
from reviewapp.schema.values.dates import date_order_of

TABLE = "labels.csv"
# What a spreadsheet makes of a long number; its last digits are gone for good.
ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")
# Exports put an apostrophe before text that a spreadsheet would run as a formula.
FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")
NOT_A_LABEL = re.compile(r"#N/A|#REF!|#VALUE!|#NAME\?|#DIV/0!|###+")
# With the letters before, because macOS stores "ä" as "a" and an accent.
NOT_ASCII = re.compile(r"[a-zA-Z]*[^\x00-\x7f]+")


class InvalidTable(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Labelled:
    name: str
    path: Path
    answers: dict[str, Value]  # a field that is missing here is not labelled


@dataclass(frozen=True, slots=True)
class LabelledFolder:
    rows: list[Labelled]
    ignored_columns: list[str]


def read_labelled_folder(
    folder: Path, fields: Sequence[FieldSpec], date_order: DateOrder | None = None
) -> LabelledFolder:
    try:
        data = (folder / TABLE).read_bytes()
    except OSError as error:
        raise InvalidTable(f"{folder / TABLE} cannot be read: {error.strerror}.") from error
    paths = filter(Path.is_file, folder.rglob("*"))
    files = {path.relative_to(folder).as_posix(): path for path in paths}
    return read_labels(data, files, fields, date_order)


def read_labels(
    data: bytes,
    files: Mapping[str, Path],
    fields: Sequence[FieldSpec],
    date_order: DateOrder | None = None,
) -> LabelledFolder:
    """`data` is the table, and `files` has each path by its name relative to the table."""
    header, table = _cells(data)
    keys = [fold(name) for name in header]
    specs = {fold(spec.name): spec for spec in fields}
    takes_labels = any(spec.type == FieldType.LABEL for spec in fields)
    known = [key for key in keys if key in specs or (key == "labels" and takes_labels)]
    if not known:
        wanted = "labels" if takes_labels else ", ".join(spec.name for spec in fields)
        raise InvalidTable(f"{TABLE} has none of this project's columns: {wanted}.")
    if twice := [key for key in [*known, "file"] if keys.count(key) > 1]:
        raise InvalidTable(f"{TABLE} has the column “{twice[0]}” twice.")
    records = {}
    for line, cells in table.items():
        if any(cells[len(keys) :]):
            raise InvalidTable(f"{TABLE}, row {line}: it has more cells than the header.")
        records[line] = dict(zip(keys, cells, strict=False))

    def cells_of(field_type: FieldType) -> list[str]:
        columns = [key for key, spec in specs.items() if spec.type == field_type]
        return [record.get(key, "") for record in records.values() for key in columns]

    order = date_order_of(cells_of(FieldType.DATE)) or date_order
    decimal_mark = decimal_mark_of(cells_of(FieldType.AMOUNT))
    files = {_nfc(name): path for name, path in files.items()}
    rows: dict[str, Labelled] = {}
    for line, record in records.items():
        name = _nfc(record.get("file", "")).replace("\\", "/").removeprefix("./")
        try:
            if name not in files:
                raise InvalidValue(_no_such_file(name, files))
            answers = _labels(record.get("labels", "") if takes_labels else "", specs)
            for key in specs.keys() & record.keys():
                if record[key]:
                    answers[specs[key].name] = _value(specs[key], record[key], order, decimal_mark)
            if name in rows and rows[name].answers != answers:
                raise InvalidValue(f"“{name}” has other labels in an earlier row.")
        except InvalidValue as problem:
            raise InvalidTable(f"{TABLE}, row {line}: {problem}") from problem
        rows[name] = Labelled(name, files[name], answers)
    ignored = [name for name in header if name and fold(name) not in (*known, "file")]
    return LabelledFolder(list(rows.values()), ignored)


def _no_such_file(name: str, files: Iterable[str]) -> str:
    if not name:
        return "it names no file."
    said = f"there is no file “{name}” in the folder."
    for other in files:
        if NOT_ASCII.sub("?", other) == NOT_ASCII.sub("?", name):
            return (
                f"{said} There is “{other}”. Some ZIP programs garble letters such as “ä”: "
                "use the folder itself."
            )
    return said


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _cells(data: bytes) -> tuple[list[str], dict[int, list[str]]]:
    """The header, and each row below it by its number. Titles and empty rows are passed over."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InvalidTable(f"{TABLE} is not UTF-8 text. Save it as “CSV UTF-8”.") from error
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [[FORMULA_GUARD.sub("", cell.strip()) for cell in row] for row in reader]
        except csv.Error as error:
            raise InvalidTable(f"{TABLE}, row {reader.line_num}: {error}.") from error
        for at, header in enumerate(rows):
            if "file" in map(fold, header) and len(header) > 1:
                below = enumerate(rows[at + 1 :], at + 2)
                return header, {line: row for line, row in below if any(row) and row != header}
    raise InvalidTable(f"{TABLE} needs a header with a “file” column and a column of labels.")


def _labels(cell: str, specs: dict[str, FieldSpec]) -> dict[str, Value]:
    if not cell:
        return {}
    named = {fold(name): name.strip() for name in cell.split("|") if fold(name)}
    if unknown := [name for key, name in named.items() if key not in specs]:
        raise InvalidValue(f"this project has no label “{unknown[0]}”. Join labels with “|”.")
    return {spec.name: key in named for key, spec in specs.items()}


def _value(spec: FieldSpec, cell: str, order: DateOrder | None, decimal_mark: str | None) -> Value:
    if ROUNDED_NUMBER.fullmatch(cell) or NOT_A_LABEL.fullmatch(cell):
        raise InvalidValue(f"{spec.name}: a spreadsheet has replaced this value with “{cell}”.")
    try:
        return canonical(spec.type, clean_text(cell), order, decimal_mark)
    except InvalidValue as problem:
        raise InvalidValue(f"{spec.name}: {problem}") from problem
