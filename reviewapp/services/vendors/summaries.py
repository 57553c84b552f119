"""Vendors' records as pages show them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, QuerySet

from reviewapp.models import ConfirmedDocument, Vendor, VendorDefault, VendorDetail
from reviewapp.services.common import prepared
from reviewapp.services.vendors import records
from reviewapp.services.vendors.records import Kind


@dataclass(frozen=True)
class Summary:
    vendor: Vendor
    documents: int
    details: dict[str, list[VendorDetail]]  # by kind; an admin's first, then the commonest
    defaults: list[VendorDefault] = field(default_factory=list)

    @property
    def other_spellings(self) -> list[VendorDetail]:
        own = records.key_of(Kind.SPELLING, self.vendor.name)
        return [each for each in self.details[Kind.SPELLING] if each.key != own]

    @property
    def currency(self) -> str:
        return next((each.text for each in self.details[Kind.CURRENCY]), "")


def of(vendors: Sequence[Vendor]) -> list[Summary]:
    """Each detail has `shown_by`, the number of answered documents that show it."""
    ids = [vendor.pk for vendor in vendors]
    counts = dict(_documents_by_vendor(ids))
    found = {
        vendor.pk: Summary(vendor, counts.get(vendor.pk, 0), {kind: [] for kind in Kind.values})
        for vendor in vendors
    }
    counted: list[Any] = _counted_details(ids)
    for detail in sorted(counted, key=lambda d: (not d.entered_by_id, -d.shown_by, d.pk)):
        found[detail.vendor_id].details[detail.kind].append(detail)
    for default in _defaults(ids):
        found[default.vendor_id].defaults.append(default)
    return list(found.values())


@prepared.rows
def _documents_by_vendor(ids: list[int]) -> QuerySet[ConfirmedDocument, Any]:
    documents = ConfirmedDocument.objects.filter(vendor__pk__in=ids).values_list("vendor")
    return documents.annotate(Count("item"))


@prepared.objects
def _counted_details(ids: list[int]) -> QuerySet[VendorDetail]:
    details = VendorDetail.objects.filter(vendor__pk__in=ids, is_removed=False)
    return details.annotate(shown_by=Count("sources"))


@prepared.objects
def _defaults(ids: list[int]) -> QuerySet[VendorDefault]:
    return VendorDefault.objects.filter(vendor__pk__in=ids)
