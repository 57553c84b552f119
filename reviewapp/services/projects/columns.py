"""A table's columns, as admins write them: `part, count: number, price: amount`."""

from dataclasses import replace

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.tables import COLUMN_TYPES, MAX_COLUMNS, TABLES
from reviewapp.schema.values import clean_text, fold
from reviewapp.services.common.errors import Refused

EXAMPLE = "part, count: number, price: amount"
LONGEST_NAME = 60


def parse(text: str) -> tuple[FieldSpec, ...]:
    """A column with no type holds text."""
    columns = []
    for written in filter(None, map(clean_text, text.split(","))):
        name, _, type_name = (part.strip() for part in written.partition(":"))
        if (type_name := type_name.lower() or FieldType.TEXT) not in COLUMN_TYPES:
            raise Refused(f"“{written}”: a column's type is one of {', '.join(COLUMN_TYPES)}.")
        columns.append(FieldSpec(name, FieldType(type_name)))
    return tuple(columns)


def completed(spec: FieldSpec) -> FieldSpec:
    """The field with its built-in columns, if it is a table and has no others. Raises Refused."""
    if spec.type != FieldType.TABLE:
        if spec.columns:
            raise Refused(f"Only a table has columns, and “{spec.name}” is not one.")
        return spec
    if not spec.columns and spec.name in TABLES:
        return replace(spec, columns=TABLES[spec.name].columns)
    if not spec.columns:
        raise Refused(f"The table “{spec.name}” needs columns, such as: {EXAMPLE}.")
    if len(spec.columns) > MAX_COLUMNS:
        raise Refused(f"A table can have at most {MAX_COLUMNS} columns.")
    keys = [fold(column.name) for column in spec.columns]
    for column, key in zip(spec.columns, keys, strict=True):
        if key in ("", "file") or len(column.name) > LONGEST_NAME:
            raise Refused(f"“{column.name}” cannot be the name of a column.")
        if keys.count(key) > 1:
            raise Refused(f"The table “{spec.name}” has the column “{column.name}” twice.")
    return spec
