"""Reads a vendor list, as accounting systems and spreadsheets write it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reviewapp.schema.choices import Lookup
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.lists import read_list, text_in, without_decimals
from reviewapp.schema.values import canonical, fold

MAX_ID_LENGTH = 60
MOST_IN_A_CELL = 20
HEADINGS = {
    "id": (
        "id", "vendorid", "supplierid", "vendornumber", "vendorno", "vendorcode", "suppliernumber",
        "supplierno", "suppliercode", "creditornumber", "kreditorennummer", "kreditorennr",
        "lieferantennummer", "lieferantennr", "number", "no", "nr", "code", "accountnumber",
        "konto",
    ),
    "name": (
        "name", "vendorname", "suppliername", "contactname", "displayname", "vendor", "supplier",
        "companyname", "company", "nameadressattypunternehmen", "lieferant", "kreditor", "firma",
    ),
    "tax_id": (
        "taxid", "vendortaxid", "vatid", "vatnumber", "vatno", "vatregistrationno", "taxnumber",
        "ustid", "ustidnr", "steuernummer", "abn", "ein",
    ),
    "iban": ("iban", "ibans", "ibannr1", "iban1"),
    "currency": ("currency", "currencycode", "defaultcurrency", "usualcurrency", "währung"),
}  # fmt: skip
BETWEEN_VALUES = re.compile(r"[|;,\n]")


@dataclass(slots=True)
class ListedVendor:
    row: int
    code: str
    name: str
    # These have a key for each column that the file has, so an empty cell differs from no column.
    details: dict[str, list[str]]  # by "tax_id", "iban" or "currency"
    defaults: dict[str, str]  # by the name of a choice field


@dataclass(slots=True)
class VendorList:
    vendors: list[ListedVendor] = field(default_factory=list)
    problems: dict[int, str] = field(default_factory=dict)  # by row number: why it is left out
    ignored_columns: list[str] = field(default_factory=list)


def default_heading(field_name: str) -> str:
    """In an exported list. It must not be taken for one of the vendor's own columns."""
    return f"default {field_name}" if fold(field_name) in map(fold, HEADINGS) else field_name


def read_vendors(data: bytes, titles: Mapping[FieldSpec, str]) -> VendorList:
    """`titles` has each choice field, with its choices. Raises InvalidTable."""
    columns: dict[str, Sequence[str]] = {}
    for spec, title in titles.items():
        names = [f"default {spec.name}", f"default {title}"]
        names += map(default_heading, (spec.name, title))
        columns[f"default {spec.name}"] = list(map(fold, names))
    listed = read_list(data, columns | HEADINGS, "name", "a “name” column")
    lookups = {spec.name: Lookup(spec.choices) for spec in titles}
    found = VendorList(ignored_columns=listed.ignored_columns)
    by_name = defaultdict(list)
    for number, cells in listed.rows.items():
        try:
            if any(cells.values()):
                vendor = _vendor(number, cells, lookups)
                by_name[fold(vendor.name)].append(vendor)
        except InvalidValue as problem:
            found.problems[number] = str(problem)
    by_code = defaultdict(list)
    for rows in by_name.values():
        if _can_join(rows):
            by_code[rows[0].code or rows[0].row].append(_joined(rows))
        else:
            found.problems |= _clash(rows, "the same name, but another ID or other defaults")
    for rows in by_code.values():
        if len(rows) == 1:
            found.vendors += rows
        else:
            found.problems |= _clash(rows, "the same ID, but another name")
    return found


def _vendor(number: int, cells: Mapping[str, str], lookups: Mapping[str, Lookup]) -> ListedVendor:
    name = str(canonical(FieldType.TEXT, text_in(cells["name"])) or "")
    if not fold(name):
        raise InvalidValue("It has no name.")
    code = without_decimals(text_in(cells.get("id", "")))
    if len(code) > MAX_ID_LENGTH:
        raise InvalidValue(f"An ID can have at most {MAX_ID_LENGTH} characters.")
    types = {"tax_id": FieldType.TEXT, "iban": FieldType.IBAN, "currency": FieldType.CURRENCY}
    details = {kind: _values(cells[kind], of) for kind, of in types.items() if kind in cells}
    if len(details.get("currency", ())) > 1:
        raise InvalidValue("It has more than one currency.")
    defaults = {}
    for field_name, lookup in lookups.items():
        if (cell := cells.get(f"default {field_name}")) is not None:
            try:
                defaults[field_name] = (text := text_in(cell)) and lookup.code_of(text)
            except InvalidValue as problem:
                raise InvalidValue(f"{field_name}: {problem}") from problem
    return ListedVendor(number, code, name, details, defaults)


def _values(cell: str, field_type: FieldType) -> list[str]:
    text_in(cell)  # before it is split at the comma of 1,23E+11
    texts = [without_decimals(text_in(part.strip())) for part in BETWEEN_VALUES.split(cell)]
    if len(texts) > MOST_IN_A_CELL:
        raise InvalidValue(f"A cell can hold at most {MOST_IN_A_CELL} values.")
    values = (str(canonical(field_type, text) or "") for text in texts)
    return list(dict.fromkeys(filter(fold, values)))


def _can_join(rows: Sequence[ListedVendor]) -> bool:
    """Some systems repeat a vendor's row for each of its bank accounts."""
    settings = [(each.code, each.defaults, each.details.get("currency")) for each in rows]
    return all(each == settings[0] for each in settings)


def _joined(rows: Sequence[ListedVendor]) -> ListedVendor:
    first = rows[0]
    for kind in first.details:
        first.details[kind] = list(dict.fromkeys(t for each in rows for t in each.details[kind]))
    return first


def _clash(rows: Sequence[ListedVendor], what: str) -> dict[int, str]:
    """All are left out, since taking the first could book invoices to the wrong vendor."""
    return {each.row: f"Row {rows[each is rows[0]].row} has {what}." for each in rows}
