"""An admin's changes to vendors' records. They apply to documents that are assessed from now on."""

from collections.abc import Iterable, Mapping

from django.db import transaction

from reviewapp.models import ConfirmedDocument, DetailSource, Project, User, Vendor, VendorDetail
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import FieldType
from reviewapp.schema.values import canonical, clean_text
from reviewapp.services.common.errors import Refused
from reviewapp.services.vendors import ibans, records
from reviewapp.services.vendors.records import Kind

TYPES = {Kind.IBAN: FieldType.IBAN, Kind.CURRENCY: FieldType.CURRENCY}
SETTINGS = (Kind.CURRENCY, Kind.DATE_ORDER)  # an admin sets one value, in place of those learned


@transaction.atomic
def add(vendor: Vendor, user: User, kind: Kind, typed: str) -> VendorDetail:
    """An IBAN that an admin adds counts as confirmed."""
    text = _checked(kind, typed)
    if kind == Kind.SPELLING and records.find(vendor.project, text) not in (None, vendor):
        raise Refused(f"Another vendor is called “{text}”. Merge the two if they are the same.")
    if kind in SETTINGS:
        vendor.details.filter(kind=kind).update(entered_by=None)
    detail = records.add_detail(vendor, kind, text)
    detail.text, detail.entered_by, detail.is_removed = text, user, False
    detail.save()
    _finish([vendor])
    return detail


@transaction.atomic
def change(vendor: Vendor, user: User, changes: Mapping[str, str]) -> None:
    """Set the "name", the "code" or any of SETTINGS. The old name stays as another spelling,
    and an empty setting follows the answers again."""
    for name, typed in changes.items():
        if name == "name":
            vendor.name = add(vendor, user, Kind.SPELLING, typed).text
        elif name == "code":
            _set_code(vendor, user, clean_text(typed))
        elif typed:
            add(vendor, user, Kind(name), typed)
        else:
            vendor.details.filter(kind=name).update(entered_by=None)
    _finish([vendor])


def keep_listed(vendor: Vendor, user: User) -> None:
    """A vendor with an ID or a default must outlast the answered documents that named it."""
    name = records.add_detail(vendor, Kind.SPELLING, vendor.name)
    vendor.details.filter(pk=name.pk, entered_by=None).update(entered_by=user)


def _set_code(vendor: Vendor, user: User, code: str) -> None:
    if code and (other := vendor.project.vendors.filter(code=code).exclude(pk=vendor.pk).first()):
        raise Refused(f"“{other}” already has the ID {code}.")
    vendor.code = code
    keep_listed(vendor, user)


@transaction.atomic
def remove(detail: VendorDetail) -> Vendor | None:
    """Documents that people answered with a removed spelling become a vendor of their own, which
    is returned. That undoes a merge."""
    vendor, parted = detail.vendor, None
    if detail.kind != Kind.SPELLING:
        detail.is_removed = True
    elif detail.key == records.key_of(Kind.SPELLING, vendor.name):
        raise Refused("This is the vendor's name. Rename the vendor first.")
    elif detail.sources.exists():
        parted = Vendor.objects.create(project=vendor.project, name=detail.text)
        _move_documents(detail, parted)
    detail.entered_by = None
    detail.save()
    _finish(filter(None, [vendor, parted]))
    return parted


@transaction.atomic
def merge(kept: Vendor, other: Vendor) -> None:
    """`kept` gains the other's details and documents, and keeps its own name and defaults."""
    if kept == other or kept.project_id != other.project_id:
        raise Refused("Choose another vendor of this project.")
    if kept.code and other.code:
        raise Refused(
            f"These have different IDs, {kept.code} and {other.code}. Clear one of them first."
        )
    kept.code = kept.code or other.code
    other.defaults.exclude(field__in=kept.defaults.values("field")).update(vendor=kept)
    settings = set(kept.details.exclude(entered_by=None).values_list("kind", flat=True))
    for detail in other.details.all():
        own = _copy(detail, kept)
        if not (own.entered_by_id or (detail.kind in SETTINGS and detail.kind in settings)):
            own.entered_by_id = None if own.is_removed else detail.entered_by_id
            own.save()
        detail.sources.update(detail=own)
    other.documents.update(vendor=kept)
    other.delete()
    _finish([kept])


@transaction.atomic
def delete(vendor: Vendor) -> None:
    if vendor.documents.exists():
        raise Refused("This vendor has answered documents. Correct or delete those first.")
    vendor.delete()


def _checked(kind: Kind, typed: str) -> str:
    try:
        text = str(canonical(TYPES.get(kind, FieldType.TEXT), typed) or "")
    except InvalidValue as problem:
        raise Refused(str(problem)) from problem
    if not records.key_of(kind, text):
        raise Refused("Type some letters or digits.")
    return text


def _move_documents(spelling: VendorDetail, to: Vendor) -> None:
    ConfirmedDocument.objects.filter(sources__detail=spelling).update(vendor=to)
    for detail in spelling.vendor.details.all():
        sources = DetailSource.objects.filter(detail=detail, document__vendor=to)
        if sources.exists():
            sources.update(detail=_copy(detail, to))


def _copy(detail: VendorDetail, to: Vendor) -> VendorDetail:
    fresh = {"project_id": to.project_id, "text": detail.text, "is_removed": detail.is_removed}
    return to.details.get_or_create(kind=detail.kind, key=detail.key, defaults=fresh)[0]


def _finish(vendors: Iterable[Vendor]) -> None:
    """The refit makes the items next in line be assessed again."""
    for vendor in vendors:
        Project.objects.filter(pk=vendor.project_id).update(refit_due=True)
        ibans.update_waiting(vendor)
        records.tidy([vendor])
