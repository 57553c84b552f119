"""Reading what a person typed, with the document and the project to settle what is ambiguous."""

from collections.abc import Mapping, Sequence

from reviewapp.models import Entry, Item
from reviewapp.schema.errors import AmbiguousValue, InvalidValue
from reviewapp.schema.fields import DateOrder, FieldType, Value
from reviewapp.schema.values import canonical
from reviewapp.schema.values.amounts import decimal_mark_of
from reviewapp.schema.values.dates import dates_by_order
from reviewapp.services.common.errors import InvalidAnswers
from reviewapp.services.gate import date_order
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
    if field_type == FieldType.DATE and isinstance(text, str):
        return canonical(field_type, text, _date_order(item, entries, text))
    try:
        return canonical(field_type, text)
    except AmbiguousValue:
        if text == entry.value:  # already canonical, as 1.234 is
            return text
        return canonical(field_type, text, decimal_mark=decimal_mark_of(_printed(item)))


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
