"""Reads a labelled folder: its labels.csv, and beside that a NAME.csv for each table field."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from reviewapp.schema.choices import Lookup
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import DateOrder, FieldSpec, FieldType, Row, Value
from reviewapp.schema.label_sheets import InvalidTable, Sheet, cell_value, read_sheet
from reviewapp.schema.tables import MAX_ROWS
from reviewapp.schema.values import fold
from reviewapp.schema.values.amounts import decimal_mark_of
from reviewapp.schema.values.dates import date_order_of

TABLE = "labels.csv"
SOURCES = "sources.csv"
ENTRIES = "entries.csv"
# With the letters before, because macOS stores "ä" as "a" and an accent.
NOT_ASCII = re.compile(r"[a-zA-Z]*[^\x00-\x7f]+")


@dataclass(frozen=True, slots=True)
class Labelled:
    name: str
    path: Path
    answers: dict[str, Value]  # a field that is missing here is not labelled


@dataclass(frozen=True, slots=True)
class LabelledFolder:
    rows: list[Labelled]
    ignored_columns: list[str]
    ignored_files: list[str]  # CSV files that are named after none of the project's tables


@dataclass(frozen=True, slots=True)
class Notation:
    """How a folder's files write dates and figures."""

    order: DateOrder | None
    decimal_mark: str | None = None

    def shown_by(self, sheet: Sheet, specs: Sequence[FieldSpec]) -> "Notation":
        figures = sheet.cells_of(specs, FieldType.AMOUNT, FieldType.NUMBER)
        order = date_order_of(sheet.cells_of(specs, FieldType.DATE)) or self.order
        return Notation(order, decimal_mark_of(figures) or self.decimal_mark)

    def value(self, spec: FieldSpec, cell: str) -> Value:
        return cell_value(spec, cell, self.order, self.decimal_mark)


def _listed(spec: FieldSpec, lookup: Lookup, text: str) -> str:
    try:
        return lookup.code_of(text)
    except InvalidValue as problem:
        raise InvalidValue(f"{spec.name}: {problem}") from problem


def read_labelled_folder(
    folder: Path, fields: Sequence[FieldSpec], date_order: DateOrder | None = None
) -> LabelledFolder:
    def read(name: str) -> bytes:
        try:
            return (folder / name).read_bytes()
        except OSError as error:
            raise InvalidTable(f"{folder / name} cannot be read: {error.strerror}.") from error

    paths = filter(Path.is_file, folder.rglob("*"))
    files = {path.relative_to(folder).as_posix(): path for path in paths}
    return read_labels(read, files, fields, date_order)


def read_labels(
    read: Callable[[str], bytes],
    files: Mapping[str, Path],
    fields: Sequence[FieldSpec],
    date_order: DateOrder | None = None,
) -> LabelledFolder:
    """`files` has each path by its name relative to labels.csv, and `read` takes such a name."""
    beside = sorted(filter(_may_hold_rows, files))
    tables = {name: spec for name in beside if (spec := table_named(name, fields))}
    specs = {fold(spec.name): spec for spec in fields if spec.type != FieldType.TABLE}
    takes_labels = any(spec.type == FieldType.LABEL for spec in fields)
    known = [*specs, *["labels"] * takes_labels]
    sheet = read_sheet(TABLE, read(TABLE), known, may_be_bare=bool(tables))
    if not tables and set(known).isdisjoint(map(fold, sheet.header)):
        wanted = "labels" if takes_labels else ", ".join(spec.name for spec in specs.values())
        raise InvalidTable(
            f"{TABLE} has none of this project's columns: {wanted}."
            if wanted
            else f"This project's rows go in {fields[0].name}.csv, beside {TABLE}."
        )
    notation = Notation(date_order).shown_by(sheet, fields)
    files = {_nfc(name): path for name, path in files.items()}
    answers = _answers(sheet, files, specs, notation, takes_labels)
    ignored = sheet.columns_besides(known)
    for name, spec in tables.items():
        if list(tables.values()).count(spec) > 1:
            raise InvalidTable(f"There is more than one file for the table “{spec.name}”.")
        keys = [fold(column.name) for column in spec.columns]
        sheet = read_sheet(name, read(name), keys)
        for file, rows in _rows(sheet, files, spec, notation.shown_by(sheet, spec.columns)).items():
            answers.setdefault(file, {})[spec.name] = rows or None
        ignored += [f"{column} in {name}" for column in sheet.columns_besides(keys)]
    labelled = [Labelled(name, files[name], each) for name, each in answers.items()]
    return LabelledFolder(labelled, ignored, [name for name in beside if name not in tables])


def _may_hold_rows(name: str) -> bool:
    is_beside = "/" not in name and not name.startswith(".")
    is_own = name.lower() in (TABLE, SOURCES, ENTRIES)
    return is_beside and name.lower().endswith(".csv") and not is_own


def table_named(file_name: str, fields: Sequence[FieldSpec]) -> FieldSpec | None:
    """The table whose rows a file such as `Tax lines.csv` holds."""
    tables = (spec for spec in fields if spec.type == FieldType.TABLE)
    return next((spec for spec in tables if fold(f"{spec.name}.csv") == fold(file_name)), None)


def _answers(
    sheet: Sheet,
    files: Mapping[str, Path],
    specs: dict[str, FieldSpec],
    notation: Notation,
    takes_labels: bool,
) -> dict[str, dict[str, Value]]:
    by_file: dict[str, dict[str, Value]] = {}
    lookups = {key: Lookup(s.choices) for key, s in specs.items() if s.type == FieldType.CHOICE}
    for line, record in sheet.records.items():
        try:
            name = _file_of(record, files)
            answers = _labels(record.get("labels", "") if takes_labels else "", specs)
            for key in specs.keys() & record.keys():
                if record[key]:
                    value = notation.value(specs[key], record[key])
                    if key in lookups and isinstance(value, str):
                        value = _listed(specs[key], lookups[key], value)
                    answers[specs[key].name] = value
            if by_file.setdefault(name, answers) != answers:
                raise InvalidValue(f"“{name}” has other labels in an earlier row.")
        except InvalidValue as problem:
            raise InvalidTable(f"{sheet.name}, row {line}: {problem}") from problem
    return by_file


def _rows(
    sheet: Sheet, files: Mapping[str, Path], spec: FieldSpec, notation: Notation
) -> dict[str, list[Row]]:
    """Each file's rows. A row of dashes gives it none; a row with only its name says nothing."""
    columns = {fold(column.name): column for column in spec.columns}
    # Taken as empty, a column that was never labelled would make every reading wrong.
    if missing := [
        each.name for key, each in columns.items() if key not in map(fold, sheet.header)
    ]:
        raise InvalidTable(f"{sheet.name} has no column “{missing[0]}”. Add it, even if empty.")
    by_file: dict[str, list[Row]] = defaultdict(list)
    for line, record in sheet.records.items():
        if not any(map(record.get, columns)):
            continue
        try:
            rows = by_file[_file_of(record, files)]
            row = {c.name: notation.value(c, record.get(key, "")) for key, c in columns.items()}
            if any(row.values()):
                rows.append(cast(Row, row))
            if len(rows) > MAX_ROWS:
                raise InvalidValue(f"a table can have at most {MAX_ROWS} rows.")
        except InvalidValue as problem:
            raise InvalidTable(f"{sheet.name}, row {line}: {problem}") from problem
    return by_file


def _file_of(record: Mapping[str, str], files: Mapping[str, Path]) -> str:
    name = _nfc(record.get("file", "")).replace("\\", "/").removeprefix("./")
    if name not in files:
        raise InvalidValue(_no_such_file(name, files))
    return name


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


def _labels(cell: str, specs: dict[str, FieldSpec]) -> dict[str, Value]:
    if not cell:
        return {}
    named = {fold(name): name.strip() for name in cell.split("|") if fold(name)}
    if unknown := [name for key, name in named.items() if key not in specs]:
        raise InvalidValue(f"this project has no label “{unknown[0]}”. Join labels with “|”.")
    return {spec.name: key in named for key, spec in specs.items()}
