"""Vendors' records as pages show them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count

from reviewapp.models import ConfirmedDocument, Vendor, VendorDefault, VendorDetail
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
    documents = ConfirmedDocument.objects.filter(vendor__in=vendors).values_list("vendor")
    counts = dict(documents.annotate(Count("item")))
    found = {
        vendor.pk: Summary(vendor, counts.get(vendor.pk, 0), {kind: [] for kind in Kind.values})
        for vendor in vendors
    }
    details = VendorDetail.objects.filter(vendor__in=vendors, is_removed=False)
    counted = details.annotate(shown_by=Count("sources"))
    for detail in sorted(counted, key=lambda d: (not d.entered_by_id, -d.shown_by, d.pk)):
        found[detail.vendor_id].details[detail.kind].append(detail)
    for default in VendorDefault.objects.filter(vendor__in=vendors):
        found[default.vendor_id].defaults.append(default)
    return list(found.values())
