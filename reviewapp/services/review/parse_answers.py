"""Reading what a person typed, with the document and the project to settle what is ambiguous."""

from collections.abc import Mapping, Sequence
from typing import cast

from reviewapp.models import Entry, Item
from reviewapp.schema.errors import AmbiguousValue, InvalidValue
from reviewapp.schema.fields import DateOrder, FieldType, Value
from reviewapp.schema.values import canonical
from reviewapp.schema.values.amounts import decimal_mark_of
from reviewapp.schema.values.dates import date_order_of
from reviewapp.services.common.errors import InvalidAnswers
from reviewapp.services.gate import confirmed_counts, vendors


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
    try:
        return canonical(field_type, text)
    except AmbiguousValue:
        if text == entry.value:  # already canonical, as 1.234 is
            return text
        printed = [word.text for word in item.reading.content.text.words]
        order = date_order_of(printed) or _order_settled_on_page(entries, printed)
        order = order or vendors.date_order(item.project, item.vendor)
        return canonical(field_type, text, order, decimal_mark_of(printed))


def _order_settled_on_page(entries: Sequence[Entry], printed: list[str]) -> DateOrder | None:
    """The order that the extractor worked out from the document, as from its country."""
    for entry in entries:
        reading = entry.prediction.field_reading
        if entry.field.type == FieldType.DATE and reading and not reading.month_first:
            text = " ".join(printed[position] for position in reading.words)
            if order := confirmed_counts.order_shown_by(text, reading.value or ""):
                return cast(DateOrder, order)
    return None
