"""Items as Browse shows them: their values, and whether anyone has checked each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from reviewapp.models import Entry, Field, Item, Project, Route, SearchRow, State
from reviewapp.schema.fields import FieldType, Value
from reviewapp.services.browsing import terms

# These built-in fields get no column. They are searched, and shown when an item is opened.
WITHOUT_A_COLUMN = ("address", "iban", "subtotal", "amount_due", "vendor_tax_id", "po_number")
MOST_COLUMNS = 8


@dataclass(frozen=True, slots=True)
class Shown:
    field: Field
    value: Value = None
    is_checked: bool = False  # by a person
    is_accepted: bool = False  # by the gate


@dataclass(frozen=True, slots=True)
class Listed:
    item: Item
    day: date
    status: str
    values: list[Shown]  # one for each of the project's fields

    @property
    def tags(self) -> list[Shown]:
        return [each for each in self.values if each.value is True]

    @property
    def title(self) -> str:
        return next((each.title for each in self.item.origins.all() if each.title), self.item.name)

    @property
    def is_hidden(self) -> bool:
        return is_open_blind_audit(self.item)


def is_open_blind_audit(item: Item) -> bool:
    return item.state == State.REVIEW and item.is_blind


def columns_of(project: Project) -> list[Field]:
    fields = project.fields.switched_on().without_tables().exclude(type=FieldType.LABEL)
    return list(fields.exclude(name__in=WITHOUT_A_COLUMN)[:MOST_COLUMNS])


def of(item_ids: Sequence[int], fields: Sequence[Field]) -> list[Listed]:
    """In the order given."""
    items = Item.objects.filter(deleted_at=None).prefetch_related("origins").in_bulk(item_ids)
    rows = SearchRow.objects.filter(item__in=item_ids, is_outdated=False)
    indexed = {row[0]: row[1:] for row in rows.values_list("item", "id", "status")}
    visible = [pk for pk, item in items.items() if not (item.closure or is_open_blind_audit(item))]
    values: dict[int, dict[int, tuple[Value, bool, bool]]] = defaultdict(dict)
    entries = Entry.objects.filter(item__in=visible, field__in=fields)
    columns = ("item", "field", "value", "answered", "route", "passed_gate")
    for item_id, field_id, value, answered, route, passed in entries.values_list(*columns):
        values[item_id][field_id] = (value, answered, passed and route == Route.AUTO)
    listed = []
    for item in (items[pk] for pk in item_ids if pk in items):
        key, status = indexed.get(item.pk, (terms.key_of(item.received_at.date(), 0), ""))
        shown = [Shown(field, *values[item.pk].get(field.pk, ())) for field in fields]
        listed.append(Listed(item, terms.day_in(key), status, shown))
    return listed
