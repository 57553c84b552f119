"""Looking vendors up, and what is confirmed about them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import cast

from django.db.models import Exists, OuterRef, Q, QuerySet

from reviewapp.confidence.likeness import SHORTEST_NUMBER, digits_of, plain
from reviewapp.models import DetailSource, Item, Project, Vendor, VendorDetail
from reviewapp.schema.fields import DateOrder, Value
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import fold
from reviewapp.services.common import bulk, prepared

Kind = VendorDetail.Kind
NAMES = (Kind.SPELLING, Kind.PRINTED)
SEARCHED = (*NAMES, Kind.TAX_ID, Kind.IBAN, Kind.ADDRESS)
LONGEST_KEY = 200
MOST_SEARCHED = 200  # details of one vendor
NO_BOUND = 2**63 - 1


@dataclass(frozen=True, slots=True)
class Scope:
    """Whose answers may be used: a project's, but not one item's own, nor from `before` on."""

    project: Project
    own_item: int = 0
    before: int = NO_BOUND  # an item's id

    def allows(self, column: str) -> Q:
        return Q(**{f"{column}__lt": self.before}) & ~Q(**{column: self.own_item})

    @property
    def details(self) -> QuerySet[VendorDetail]:
        sources = DetailSource.objects.filter(self.allows("document"), detail=OuterRef("pk"))
        return VendorDetail.objects.filter(Exists(sources) | ~Q(entered_by=None), is_removed=False)


def key_of(kind: str, text: str) -> str:
    if kind == Kind.TAX_ID and len(digits := digits_of(text)) >= SHORTEST_NUMBER:
        return digits[:LONGEST_KEY]
    return fold(text)[:LONGEST_KEY]


def name_in(values: Mapping[str, Value]) -> str:
    """The vendor among an item's values, which are by field name."""
    return str(values.get(FieldRole.VENDOR) or "")


def find(project: Project, name: str) -> Vendor | None:
    """The vendor that has this spelling."""
    return find_all(project, [name]).get(name)


def find_all(project: Project | int, names: Iterable[str]) -> dict[str, Vendor]:
    """The vendor of each of these spellings that has one, in one query."""
    keys = {name: key_of(Kind.SPELLING, name) for name in names if name}
    if not keys:
        return {}
    project_id = project if isinstance(project, int) else project.pk
    by_key = {each.key: each.vendor for each in _spellings(project_id, set(keys.values()))}
    return {name: by_key[key] for name, key in keys.items() if key in by_key}


@prepared.objects
def _spellings(project_id: int, keys: set[str]) -> QuerySet[VendorDetail]:
    details = VendorDetail.objects.filter(project=project_id, kind=Kind.SPELLING, key__in=keys)
    return details.select_related("vendor")


def code_of(item: Item) -> str | None:
    """The ID of the item's vendor in the accounting system, as the vendor list has it now."""
    name = "" if item.closure else item.vendor
    vendor = find_all(item.project_id, [name]).get(name)
    return vendor.code or None if vendor else None


def names_of(vendor: Vendor) -> list[str]:
    """All that this vendor has been called, by people or on its documents."""
    return [text for (text,) in _names(vendor.pk)]


@prepared.rows
def _names(vendor_id: int) -> QuerySet[VendorDetail, tuple[str]]:
    names = VendorDetail.objects.filter(vendor=vendor_id, kind__in=NAMES).order_by("-kind", "-pk")
    return names.values_list("text")[:MOST_SEARCHED]


def same_as(project: Project, name: str) -> set[str]:
    """This name and its vendor's others. Items keep the name that they were finished with."""
    vendor = find(project, name)
    return {name, *(names_of(vendor) if vendor else ())}


def ibans(scope: Scope, vendor: Vendor | None) -> list[str]:
    return [detail.text for detail in _details(scope, vendor, Kind.IBAN)]


def date_order(scope: Scope, vendor: Vendor | None) -> DateOrder | None:
    """The order that an admin set, or else the only one that answers have shown."""
    found = _details(scope, vendor, Kind.DATE_ORDER)
    orders = [each for each in found if each.entered_by_id] or found
    return cast(DateOrder, orders[0].text) if len(orders) == 1 else None


def set_currency(scope: Scope, vendor: Vendor | None) -> str | None:
    """The currency that an admin set."""
    found = _details(scope, vendor, Kind.CURRENCY)
    return next((each.text for each in found if each.entered_by_id), None)


def _details(scope: Scope, vendor: Vendor | None, kind: str) -> list[VendorDetail]:
    return _confirmed(vendor.pk, scope.own_item, scope.before, kind=kind) if vendor else []


@prepared.objects
def _confirmed(vendor_id: int, own_item: int, before: int, *, kind: str) -> QuerySet[VendorDetail]:
    details = Scope(Project(), own_item, before).details
    return details.filter(vendor=vendor_id, kind=kind).order_by("pk")


def search(project: Project, typed: str) -> QuerySet[Vendor]:
    """Vendors with each typed word in a name, the ID, an address, a tax id or an IBAN."""
    words = filter(None, map(plain, typed.split()[:10]))
    return project.vendors.filter(*(Q(search_text__contains=word) for word in words))


def tidy(vendors: Iterable[Vendor]) -> None:
    """Call it after changing details. It removes those that nothing supports any longer, and the
    vendor with its last spelling, so that no text outlives the items that gave it."""
    for vendor in vendors:
        sources = DetailSource.objects.filter(detail=OuterRef("pk"))
        vendor.details.filter(~Exists(sources), entered_by=None).delete()
        spellings = list(vendor.details.filter(kind=Kind.SPELLING).order_by("pk"))
        if not spellings and (entered := vendor.details.exclude(entered_by=None).first()):
            # What an admin entered needs a name to stand under.
            spellings = [add_detail(vendor, Kind.SPELLING, vendor.name)]
            vendor.details.filter(kind=Kind.SPELLING).update(entered_by=entered.entered_by_id)
        if not spellings:
            vendor.delete()
            continue
        if key_of(Kind.SPELLING, vendor.name) not in {each.key for each in spellings}:
            vendor.name = spellings[0].text
        save_with_search_text(vendor)


def save_with_search_text(vendor: Vendor) -> None:
    """It takes the place of `tidy` where details were only added."""
    vendor.search_text = search_text_of(vendor, (text for (text,) in _searched(vendor.pk)))
    saved = {name: getattr(vendor, name) for name in ("name", "code", "search_text")}
    bulk.update(Vendor, {vendor.pk: saved})


@prepared.rows
def _searched(vendor_id: int) -> QuerySet[VendorDetail, tuple[str]]:
    details = VendorDetail.objects.filter(vendor=vendor_id, kind__in=SEARCHED, is_removed=False)
    return details.order_by("-kind").values_list("text")[:MOST_SEARCHED]


def search_text_of(vendor: Vendor, details: Iterable[str]) -> str:
    texts = filter(None, [vendor.name, vendor.code, *details])
    return "\n".join(dict.fromkeys(map(plain, texts)))


def add_detail(vendor: Vendor, kind: str, text: str) -> VendorDetail:
    stored = vendor.details.filter(kind=kind, key=key_of(kind, text)).first()
    return stored or create_detail(vendor, kind, text)


def create_detail(vendor: Vendor, kind: str, text: str) -> VendorDetail:
    detail = VendorDetail(
        project_id=vendor.project_id,
        vendor=vendor,
        kind=kind,
        key=key_of(kind, text),
        text=text[:500],
    )
    bulk.insert([detail])
    return detail
