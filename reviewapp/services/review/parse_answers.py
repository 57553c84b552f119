"""Reading what a person typed, with the document and the project to settle what is ambiguous."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from reviewapp.models import Entry, Item
from reviewapp.schema.errors import AmbiguousValue, InvalidValue
from reviewapp.schema.fields import DateOrder, FieldSpec, FieldType, Value, rows_of
from reviewapp.schema.values import canonical, canonical_rows
from reviewapp.schema.values.amounts import decimal_mark_of
from reviewapp.schema.values.dates import date_order_of, dates_by_order
from reviewapp.services.common.errors import InvalidAnswers
from reviewapp.services.gate import date_order
from reviewapp.services.projects import choices
from reviewapp.services.vendors import records


def parse(item: Item, entries: Sequence[Entry], typed: Mapping[str, Value]) -> dict[str, Value]:
    """Canonical values. Raises InvalidAnswers with a sentence for each field that has none."""
    by_name = {entry.field.name: entry for entry in entries}
    values, problems = {}, {}
    for name, text in typed.items():
        if name not in by_name:
            problems[name] = f"There is no such field. This item has {', '.join(by_name)}."
            continue
        try:
            values[name] = _parse_one(item, entries, by_name[name], text)
        except InvalidValue as problem:
            problems[name] = str(problem)
    if problems:
        raise InvalidAnswers(problems)
    return values


def _parse_one(item: Item, entries: Sequence[Entry], entry: Entry, text: Value) -> Value:
    field_type = FieldType(entry.field.type)
    if field_type == FieldType.TABLE:
        read_cell = cell_reader(item, entries, entry, text)
        return canonical_rows(entry.field.spec.columns, text, read_cell)
    if field_type == FieldType.CHOICE and isinstance(chosen := canonical(field_type, text), str):
        return choices.code_of(entry.field, chosen)
    if field_type == FieldType.DATE and isinstance(text, str):
        return canonical(field_type, text, _date_order(item, entries, text))
    try:
        return canonical(field_type, text)
    except AmbiguousValue:
        if text == entry.value:  # already canonical, as 1.234 is
            return text
        return canonical(field_type, text, decimal_mark=decimal_mark_of(_printed(item)))


def cell_reader(
    item: Item, entries: Sequence[Entry], entry: Entry, typed: Value
) -> Callable[[FieldSpec, str | None], Value]:
    """Reads the cells of one typed table. Those that it had already are canonical, and stay."""
    had = {cell for row in rows_of(entry.value) + rows_of(entry.predicted) for cell in row.items()}
    dated = [each.name for each in entry.field.spec.columns if each.type == FieldType.DATE]
    own_order = date_order_of([row.get(name) or "" for row in rows_of(typed) for name in dated])
    decimal_mark = cache(lambda: decimal_mark_of(_printed(item)))

    @cache
    def read_cell(column: FieldSpec, text: str | None) -> Value:
        if (column.name, text) in had:
            return text
        if column.type == FieldType.DATE and text:
            return canonical(column.type, text, own_order or _date_order(item, entries, text))
        try:
            return canonical(column.type, text)
        except AmbiguousValue:
            return canonical(column.type, text, decimal_mark=decimal_mark())

    return read_cell


def _date_order(item: Item, entries: Sequence[Entry], text: str) -> DateOrder | None:
    if len(set(dates_by_order(text).values())) <= 1:
        return None
    dates = (e.prediction.field_reading for e in entries if e.field.type == FieldType.DATE)
    vendor = records.date_order(
        records.Scope(item.project), records.find(item.project, item.vendor)
    )
    return date_order.for_typed(
        text, list(filter(None, dates)), _printed(item), item.project, vendor
    )


def _printed(item: Item) -> list[str]:
    return [word.text for word in item.reading.content.text.words]
