"""An admin's defaults for vendors' choice fields."""

from collections.abc import Mapping, Sequence
from functools import partial

from django.db import transaction
from django.utils import timezone

from reviewapp.models import Field, User, Vendor, VendorDefault, VendorHold
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Refused
from reviewapp.services.learning import refitting
from reviewapp.services.projects import choices
from reviewapp.services.vendors import editing, records


@transaction.atomic
def change(vendor: Vendor, user: User, typed: Mapping[Field, str]) -> None:
    """An empty text clears the default. Setting the same one again settles a dispute about it."""
    for field, text in typed.items():
        try:
            code = (text := clean_text(text)) and choices.code_of(field, text)
        except InvalidValue as problem:
            raise Refused(f"{field.title}: {problem}") from problem
        store(field, [(vendor, code)])
    if typed:
        editing.keep_listed(vendor, user)
        transaction.on_commit(partial(refitting.recertify, vendor.project_id))


def store(field: Field, codes: Sequence[tuple[Vendor, str]]) -> None:
    """Call it inside a transaction."""
    field.vendor_defaults.filter(vendor__in=[vendor for vendor, _ in codes]).delete()
    VendorDefault.objects.bulk_create(
        VendorDefault(vendor=vendor, field=field, value=code, set_at=timezone.now())
        for vendor, code in codes
        if code
    )
    # The errors that started a hold were made with the old default.
    holds = list(VendorHold.objects.filter(field=field).select_related("item"))
    held = records.find_all(field.project_id, [each.item.vendor for each in holds])
    for hold in holds:
        if any(code and vendor == held.get(hold.item.vendor) for vendor, code in codes):
            hold.delete()
