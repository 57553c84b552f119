"""Importing a vendor list. Importing it again updates it; vendors that it lacks are kept."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.db import transaction

from reviewapp.models import Field, Project, State, User, Vendor, VendorDetail
from reviewapp.schema.label_sheets import InvalidTable
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.vendor_lists import ListedVendor, read_vendors
from reviewapp.services.coding import defaults
from reviewapp.services.common.errors import Refused
from reviewapp.services.learning import refitting
from reviewapp.services.vendors import ibans, records
from reviewapp.services.vendors.records import Kind, key_of

CHUNK = 100  # rows in one transaction, since a reviewer's submit waits for the write lock
MOST_PROBLEMS = 200  # that are spelled out

Details = dict[tuple[str, str], VendorDetail]  # one vendor's, by kind and key


@dataclass
class Imported:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    left_out: int = 0
    problems: list[str] = field(default_factory=list)  # why rows were left out
    new_ibans: list[str] = field(default_factory=list)  # vendors that had another IBAN before
    ignored_columns: list[str] = field(default_factory=list)


def import_list(project: Project, user: User, data: bytes) -> Imported:
    """A row with a problem is left out whole, and the others are imported."""
    if not project.fields.filter(name=FieldRole.VENDOR).exists() or not project.has_documents:
        raise Refused("This project has no field named “vendor”. Add it under Fields first.")
    fields = list(project.fields.of_choice())
    try:
        listed = read_vendors(data, {each.spec_with_choices: each.title for each in fields})
    except InvalidTable as problem:
        raise Refused(str(problem)) from problem
    if not listed.vendors and not listed.problems:
        raise Refused("The file has no rows below its header.")
    run = _Import(project, user, listed.vendors, listed.problems)
    for start in range(0, len(listed.vendors), CHUNK):
        run.store(listed.vendors[start : start + CHUNK], fields)
    result, problems = run.result, sorted(run.problems.items())
    result.left_out, result.ignored_columns = len(problems), listed.ignored_columns
    result.problems = [f"Row {row}: {why}" for row, why in problems[:MOST_PROBLEMS]]
    if result.added or result.updated:
        refitting.recertify(project.pk)  # so that waiting items are assessed again
    return result


class _Import:
    def __init__(
        self, project: Project, user: User, rows: Sequence[ListedVendor], problems: dict[int, str]
    ) -> None:
        self.project, self.user, self.problems, self.result = project, user, problems, Imported()
        self.names = {key_of(Kind.SPELLING, row.name) for row in rows}
        self.codes = {row.code for row in rows}
        self.tax_ids = Counter(key for row in rows for key in _keys(row, Kind.TAX_ID))
        self.row_of: dict[int, int] = {}  # by vendor: the row that it was matched to

    @transaction.atomic
    def store(self, rows: Sequence[ListedVendor], fields: Sequence[Field]) -> None:
        matched, details = self._match(rows)
        new = [vendor for _, vendor in matched if vendor.pk is None]
        Vendor.objects.bulk_create(new)
        known = {vendor for _, vendor in matched}.difference(new)
        changed, unsaved = set(), []
        for row, vendor in matched:
            self.row_of[vendor.pk] = row.row
            touched = self._set_details(row, vendor, details[vendor.pk])
            unsaved += touched
            code = _code_after(vendor.code, row.code)
            if vendor in known and (touched or (vendor.name, vendor.code) != (row.name, code)):
                vendor.name, vendor.code = row.name, code
                changed.add(vendor)
        columns = ["text", "entered_by", "is_removed"]
        VendorDetail.objects.bulk_update([each for each in unsaved if each.pk], columns)
        VendorDetail.objects.bulk_create([each for each in unsaved if not each.pk])
        records.tidy(changed)
        if self.project.items.filter(state=State.REVIEW).exists():
            for vendor in changed:
                ibans.update_waiting(vendor)
        for each in fields:
            changed |= known & _set_defaults(each, matched)
        self.result.added += len(new)
        self.result.updated += len(changed)
        self.result.unchanged += len(known - changed)

    def _match(
        self, rows: Sequence[ListedVendor]
    ) -> tuple[list[tuple[ListedVendor, Vendor]], dict[int, Details]]:
        """Each usable row's vendor, which is unsaved if new, and the details of the known ones."""
        vendors = self.project.vendors
        codes = [row.code for row in rows if row.code]
        by_code = {each.code: each for each in vendors.filter(code__gt="", code__in=codes)}
        by_name = records.find_all(self.project, [row.name for row in rows])
        by_tax_id = self._unlisted_by_tax_id(rows)
        details: dict[int, Details] = defaultdict(dict)
        found = {*by_code.values(), *by_name.values(), *by_tax_id.values()}
        for each in VendorDetail.objects.filter(vendor__in=found):
            details[each.vendor_id][each.kind, each.key] = each
        matched = []
        for row in rows:
            named, listed = by_name.get(row.name), by_code.get(row.code)
            taxed = (by_tax_id[key] for key in _keys(row, Kind.TAX_ID) if key in by_tax_id)
            unnamed = (each for each in taxed if not self._is_named(details[each.pk]))
            if (vendor := listed or named or next(unnamed, None)) is None:
                texts = [*row.details.get(Kind.TAX_ID, ()), *row.details.get(Kind.IBAN, ())]
                vendor = Vendor(project=self.project, name=row.name, code=row.code)
                vendor.search_text = records.search_text_of(vendor, texts)
            elif problem := self._conflict(row, vendor, named, details[vendor.pk]):
                self.problems[row.row] = problem
                continue
            else:
                self.row_of[vendor.pk] = row.row
            matched.append((row, vendor))
        return matched, details

    def _unlisted_by_tax_id(self, rows: Sequence[ListedVendor]) -> dict[str, Vendor]:
        """Vendors known from answers, which the list may have under another name."""
        keys = [key for row in rows for key in _keys(row, Kind.TAX_ID) if self.tax_ids[key] == 1]
        details = VendorDetail.objects.filter(
            project=self.project, kind=Kind.TAX_ID, key__in=keys, is_removed=False
        ).select_related("vendor")
        owners = Counter(each.key for each in details)
        learned = (each for each in details if not (each.entered_by_id or each.vendor.code))
        return {each.key: each.vendor for each in learned if owners[each.key] == 1}

    def _is_named(self, details: Details) -> bool:
        return any(kind == Kind.SPELLING and key in self.names for kind, key in details)

    def _conflict(
        self, row: ListedVendor, vendor: Vendor, named: Vendor | None, details: Details
    ) -> str:
        if named and named != vendor:
            return (
                f"ID {row.code} belongs to “{vendor}”, and “{row.name}” is another vendor here. "
                "Merge the two if they are the same."
            )
        if not named and key_of(Kind.SPELLING, vendor.name) in self.names:
            return f"ID {row.code} belongs to “{vendor}”, which another row lists."
        if vendor.pk in self.row_of:
            return f"“{row.name}” is a spelling of the vendor in row {self.row_of[vendor.pk]}."
        if vendor.code and _code_after(vendor.code, row.code) != vendor.code:
            ids = {(kind, key) for kind in (Kind.TAX_ID, Kind.IBAN) for key in _keys(row, kind)}
            if vendor.code in self.codes or ids.isdisjoint(details):  # it may be a namesake
                return f"“{row.name}” is already listed with ID {vendor.code}."
        return ""

    def _set_details(
        self, row: ListedVendor, vendor: Vendor, details: Details
    ) -> list[VendorDetail]:
        """Returns those that are new or changed, unsaved. Each column replaces what admins entered
        before; what only answers have shown stays, and so do earlier names."""
        texts = {Kind.SPELLING.value: [row.name], **row.details}
        wanted = {(kind, key_of(kind, text)): text for kind in texts for text in texts[kind]}
        had = {key for (kind, key), d in details.items() if kind == Kind.IBAN and not d.is_removed}
        if had and _keys(row, Kind.IBAN) - had:
            self.result.new_ibans.append(row.name)
        touched = []
        for (kind, key), each in details.items():
            if kind in row.details and each.entered_by_id and (kind, key) not in wanted:
                # A currency goes back to following the answers. An old IBAN must not.
                each.entered_by, each.is_removed = None, kind != Kind.CURRENCY
                touched.append(each)
        for (kind, key), text in wanted.items():
            fresh = VendorDetail(project=self.project, vendor=vendor, kind=kind, key=key)
            each = details.get((kind, key), fresh)
            if each.text != text or not each.entered_by_id:
                each.text, each.entered_by, each.is_removed = text, self.user, False
                touched.append(each)
        return touched


def _set_defaults(choice: Field, matched: Sequence[tuple[ListedVendor, Vendor]]) -> set[Vendor]:
    """Returns the vendors whose default changed. An unchanged one stays disputed, if it is."""
    stored = choice.vendor_defaults.filter(vendor__in=[vendor for _, vendor in matched])
    before: Mapping[int, str] = dict(stored.values_list("vendor", "value"))
    codes = [
        (vendor, row.defaults[choice.name])
        for row, vendor in matched
        if choice.name in row.defaults and row.defaults[choice.name] != before.get(vendor.pk, "")
    ]
    defaults.store(choice, codes)
    return {vendor for vendor, _ in codes}


def _keys(row: ListedVendor, kind: str) -> set[str]:
    return {key_of(kind, text) for text in row.details.get(kind, ())}


def _code_after(old: str, listed: str) -> str:
    """A row with no ID keeps the old one, as does one whose leading zeros a spreadsheet dropped."""
    return old if not listed or (old.isdecimal() and old.lstrip("0") == listed) else listed
