"""The canonical form of each type of value, and when two values are the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from stdnum import iban

from reviewapp.schema.errors import InvalidCell, InvalidValue
from reviewapp.schema.fields import DateOrder, FieldSpec, FieldType, Row, Value, rows_of
from reviewapp.schema.tables import MAX_ROWS
from reviewapp.schema.values.amounts import (
    CANONICAL_NUMBER,
    format_amount,
    format_number,
    parse_number,
    parse_sum,
)
from reviewapp.schema.values.currencies import parse_currency
from reviewapp.schema.values.dates import parse_date

MAX_LENGTH = 500
# Control characters, lone surrogates, and marks that reverse the direction of text.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u200b\u202a-\u202e\u2066-\u2069\ufeff]")
ANSWERS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def clean_text(text: str) -> str:
    """One line of text that every database stores and every page shows."""
    return " ".join(UNSAFE.sub(" ", unicodedata.normalize("NFC", text)).split())


@lru_cache(maxsize=5_000)  # an answer folds each word of its page several times
def fold(text: str) -> str:
    """Text without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def same_value(field_type: FieldType, a: Value, b: Value) -> bool:
    """Compare canonical values. Only in text is punctuation ignored: 9.00 is not -90.0."""
    if field_type == FieldType.TEXT and isinstance(a, str) and isinstance(b, str):
        return fold(a) == fold(b)
    if field_type == FieldType.CHOICE and isinstance(a, str) and isinstance(b, str):
        return a.casefold() == b.casefold()
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same_row, a, b))
    return a == b


def same_row(a: Row, b: Row) -> bool:
    return all(same_cell(a.get(column), b.get(column)) for column in a | b)


def same_cell(a: str | None, b: str | None) -> bool:
    return a == b or _cell_key(a or "") == _cell_key(b or "")


def _cell_key(cell: str) -> str:
    """Only numbers have punctuation that matters, so the column's type is not needed."""
    return cell if CANONICAL_NUMBER.fullmatch(cell) else fold(cell)


def count_values(value: Value) -> int:
    """How many values this is to key: one, or a table's filled cells."""
    return _cells(value).total() or 1


def count_changed(field_type: FieldType, before: Value, after: Value) -> int:
    """How many of the values in `after` had to be put right. A row that only moved was not."""
    if same_value(field_type, before, after):
        return 0
    return (_cells(after) - _cells(before)).total() or 1


def _cells(value: Value) -> Counter[tuple[str, str]]:
    cells = ((column, cell) for row in rows_of(value) for column, cell in row.items() if cell)
    return Counter((column, _cell_key(cell)) for column, cell in cells)


def canonical(
    field_type: FieldType,
    text: Value,
    date_order: DateOrder | None = None,
    decimal_mark: str | None = None,
    columns: Sequence[FieldSpec] = (),
) -> Value:
    """Turn what was printed or typed into its stored form, or raise InvalidValue."""
    if field_type == FieldType.LABEL:
        if (answer := ANSWERS.get(str(text).strip().lower())) is None:
            raise InvalidValue("A label is either true or false.")
        return answer
    if field_type == FieldType.TABLE:
        return canonical_rows(
            columns, text, lambda of, cell: canonical(of.type, cell, date_order, decimal_mark)
        )
    if isinstance(text, list):
        raise InvalidValue("This field takes text, not rows.")
    if isinstance(text, bool):
        raise InvalidValue("This field takes text, not true or false.")
    text = clean_text(text or "")
    if text in ("", "-"):
        return None
    if len(text) > MAX_LENGTH:
        raise InvalidValue(f"A value can have at most {MAX_LENGTH} characters.")
    match field_type:
        case FieldType.AMOUNT:
            return format_amount(parse_sum(text, decimal_mark))
        case FieldType.NUMBER:
            return format_number(parse_number(text, decimal_mark))
        case FieldType.DATE:
            return parse_date(text, date_order).isoformat()
        case FieldType.CURRENCY:
            return parse_currency(text)
        case FieldType.IBAN:
            if not iban.is_valid(text, check_country=False):
                raise InvalidValue(f"“{text}” is not an IBAN: its length or checksum is wrong.")
            return str(iban.compact(text))
    return text


def canonical_rows(
    columns: Sequence[FieldSpec], typed: Value, read_cell: Callable[[FieldSpec, str | None], Value]
) -> list[Row] | None:
    """Each row gets every column, and empty rows are dropped. InvalidCell names a bad cell."""
    names = [column.name for column in columns]
    if typed not in (None, "", "-") and not isinstance(typed, list):
        raise InvalidValue(f"A table takes a list of rows, each with {', '.join(names)}.")
    if len(rows_of(typed)) > MAX_ROWS:
        raise InvalidValue(f"A table can have at most {MAX_ROWS} rows.")
    rows = []
    for at, cells in enumerate(rows_of(typed)):
        if unknown := [clean_text(name) for name in cells if name not in names]:
            raise InvalidCell(at, unknown[0], f"The table's columns are {', '.join(names)}.")
        row: Row = {}
        for column in columns:
            try:
                value = read_cell(column, cells.get(column.name))
            except InvalidValue as problem:
                raise InvalidCell(at, column.name, str(problem)) from problem
            row[column.name] = None if value is None else str(value)
        if any(row.values()):
            rows.append(row)
    return rows or None
