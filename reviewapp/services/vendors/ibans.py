"""Whether an IBAN is a vendor's confirmed one, its first, or a changed one."""

from collections.abc import Iterable, Sequence

from django.db.models import Q

from reviewapp.models import Entry, Item, State, Vendor, VendorDetail
from reviewapp.schema.fields import FieldType, Value
from reviewapp.schema.reasons import Reason
from reviewapp.services.vendors import records
from reviewapp.services.vendors.records import Kind, Scope

UNCONFIRMED = (Reason.FIRST_IBAN, Reason.CHANGED_IBAN)


def reason_for(iban: Value, confirmed: Sequence[str]) -> Reason | None:
    if iban in confirmed:
        return None
    return Reason.CHANGED_IBAN if confirmed else Reason.FIRST_IBAN


def update_reasons(item: Item, entries: Sequence[Entry], changed: Iterable[VendorDetail]) -> None:
    """Invoices that arrive together all bring a "first" IBAN. Once this item's answer has confirmed
    one, another is a changed IBAN. The item itself may also prove to be from a known vendor."""
    for vendor in {detail.vendor for detail in changed if detail.kind == Kind.IBAN}:
        _relabel(entries, records.ibans(Scope(item.project, item.pk), vendor))
        update_waiting(vendor, but=item.pk)


def update_waiting(vendor: Vendor, but: int = 0) -> None:
    """Call it when the vendor's confirmed IBANs have changed."""
    named = Q(item__vendor__in=records.names_of(vendor)) & ~Q(item=but)
    waiting = Entry.objects.filter(
        named, item__project=vendor.project_id, item__state=State.REVIEW, waiting=True
    )
    entries = waiting.filter(field__type=FieldType.IBAN).select_related("field")
    confirmed = records.ibans(Scope(vendor.project), vendor)
    _relabel(entries, confirmed)
    # An e-invoice may have waited for this alone. An item that is not yet drawn is routed again.
    freed = [
        entry.item_id
        for entry in entries
        if entry.predicted in confirmed and any(each in entry.reasons for each in UNCONFIRMED)
    ]
    Item.objects.filter(pk__in=freed, is_exact=True, revision=0).update(drawn_at=None)


def check_first(scope: Scope, vendor_name: str, entries: Sequence[Entry]) -> None:
    """Unsaved entries are weighed outside the lock, so an IBAN may have been confirmed since."""
    if first := [entry for entry in entries if Reason.FIRST_IBAN in entry.reasons]:
        confirmed = records.ibans(scope, records.find(scope.project, vendor_name))
        for entry in first:
            entry.reasons = _relabelled(entry, confirmed)


def _relabel(entries: Iterable[Entry], confirmed: Sequence[str]) -> None:
    for entry in entries:
        if (reasons := _relabelled(entry, confirmed)) != entry.reasons:
            entry.reasons = reasons
            entry.save(update_fields=["reasons"])


def _relabelled(entry: Entry, confirmed: Sequence[str]) -> list[str]:
    now = reason_for(entry.predicted, confirmed) if entry.field.type == FieldType.IBAN else None
    return [now if now and reason in UNCONFIRMED else reason for reason in entry.reasons]
