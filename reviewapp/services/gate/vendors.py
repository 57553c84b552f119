"""What is known about a document from other documents: its vendor's habits, and its twins."""

import hashlib
from collections.abc import Mapping
from datetime import date
from typing import cast

from django.db.models import Q

from reviewapp.models import Item, Project
from reviewapp.schema.fields import DateOrder, Value
from reviewapp.schema.values import fold
from reviewapp.schema.values.dates import date_readings
from reviewapp.services.gate import confirmed_counts

Values = Mapping[str, Value]


def vendor_in(values: Values) -> str:
    return str(values.get("vendor") or "")


def confirmed_ibans(project: Project, vendor: str) -> list[str]:
    return list(
        confirmed_counts.commonest(project, confirmed_counts.ibans_topic(vendor)).values_list(
            "key", flat=True
        )
    )


def date_order(project: Project, vendor: str) -> DateOrder | None:
    """The vendor's confirmed order if it has only ever had one."""
    orders = confirmed_counts.commonest(
        project, confirmed_counts.date_order_topic(vendor)
    ).values_list("key", flat=True)
    return cast(DateOrder, orders[0]) if len(orders) == 1 else None


def describe(item: Item, values: Values) -> None:
    """Copy onto the item what it is searched, ordered and matched by."""
    vendor = vendor_in(values)
    number = fold(str(values.get("invoice_number") or ""))
    due: tuple[date, ...] = date_readings(str(values.get("due_date") or ""))
    item.vendor = vendor[:500]
    item.due_on = due[0] if due else None
    item.number_key = _key(fold(vendor), number)
    item.charge_key = _key(fold(vendor), values.get("date"), values.get("total"))


def _key(*parts: Value) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32] if all(parts) else ""


def twin_of(item: Item) -> Item | None:
    """A document, in any project, that a described item seems to be a second copy of."""
    keys = {"number_key": item.number_key, "charge_key": item.charge_key}
    same = [Q(**{name: key}) for name, key in keys.items() if key]
    if not same:
        return None
    others = Item.objects.filter(Q(*same, _connector=Q.OR), closure="")
    others = others.exclude(project=item.project_id, sha256=item.sha256)
    if item.pk:
        others = others.exclude(twin=item.pk)  # the copy is the suspect, not the original
    return others.order_by("id").first()
