"""Finding the document that another is a second copy of, and keeping that up to date."""

import hashlib
from collections.abc import Mapping
from datetime import date

from django.db.models import Q, QuerySet

from reviewapp.models import Item
from reviewapp.project import locks
from reviewapp.schema.fields import Value
from reviewapp.schema.reasons import Reason
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import fold
from reviewapp.schema.values.dates import date_readings
from reviewapp.services.common import prepared
from reviewapp.services.vendors import records

Values = Mapping[str, Value]


def describe(item: Item, values: Values) -> None:
    """Copy onto the item what it is searched, ordered and matched by."""
    due: tuple[date, ...] = date_readings(str(values.get(FieldRole.DUE_DATE) or ""))
    item.vendor = records.name_in(values)[:500]
    item.due_on = due[0] if due else None
    item.number_key, item.charge_key = _keys(item.vendor, values)


def _keys(vendor: str, values: Values) -> tuple[str, str]:
    number = fold(str(values.get(FieldRole.INVOICE_NUMBER) or ""))
    charge = values.get(FieldRole.DATE), values.get(FieldRole.TOTAL)
    account = fold(str(values.get(FieldRole.ACCOUNT) or ""))
    statement = account, values.get(FieldRole.PERIOD_TO), values.get(FieldRole.CLOSING_BALANCE)
    return _key(fold(vendor), number) or _key(*statement), _key(fold(vendor), *charge)


def _key(*parts: Value) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32] if all(parts) else ""


def twin_of(item: Item, values: Values, read_vendor: str = "") -> Item | None:
    """A document, in any project, that this one seems to be a second copy of. The first copy may
    have been stored under another of the vendor's names, or under the name as it was read."""
    names = {read_vendor, *records.same_as(item.project, records.name_in(values))}
    numbers, charges = (
        set(keys) - {""} for keys in zip(*(_keys(each, values) for each in names), strict=True)
    )
    if not (numbers or charges):
        return None
    locks.duplicates()
    found = _first_match(numbers, charges, item.project_id, item.sha256, item.pk)
    return found[0] if found else None


@prepared.objects
def _first_match(
    numbers: set[str], charges: set[str], project_id: int, sha256: str, item_id: int | None
) -> QuerySet[Item]:
    others = Item.objects.filter(Q(number_key__in=numbers) | Q(charge_key__in=charges), closure="")
    others = others.exclude(project=project_id, sha256=sha256)
    if item_id is not None:
        others = others.exclude(twin=item_id)  # the copy is the suspect, not the original
    return others.order_by("id")[:1]


def keys_of(item: Item) -> tuple[str, str]:
    return item.number_key, item.charge_key


def rematch_copies_of(original: Item) -> None:
    """Call this once the original's change is saved. Its copies may still match each other."""
    locks.duplicates()
    for suspect in _copies(original.pk):
        locks.require_project(suspect.project_id)
        suspect.twin = twin_of(suspect, dict(suspect.entries.values_list("field__name", "value")))
        suspect.save_changes()
        if suspect.twin is None:
            _remove_warning(suspect)


@prepared.objects
def _copies(item_id: int) -> QuerySet[Item]:
    # Waiting ones first, newest first: of two copies, the first to be matched stays the suspect.
    return Item.objects.filter(twin=item_id).order_by("-state", "-id")


def _remove_warning(item: Item) -> None:
    for entry in item.entries.filter(waiting=True):
        if Reason.DUPLICATE in entry.reasons:
            entry.reasons.remove(Reason.DUPLICATE)
            entry.save(update_fields=["reasons"])
