"""An item as a bill: what every accounting system needs of it."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values.amounts import format_amount
from reviewapp.services.exporting.layouts import tax
from reviewapp.services.exporting.layouts.options import BillOptions
from reviewapp.services.exporting.layouts.tax import Part
from reviewapp.services.exporting.layouts.values import Mend, Values

YEARS = range(2000, 2100)  # outside them a date is misread, and DATEV would refuse its whole file


@dataclass(frozen=True, slots=True)
class Bill:
    """Only a bill whose item has no gaps may be written."""

    item_id: int
    vendor: str
    number: str
    day: date
    due: date | None
    currency: str
    total: Decimal
    paid: Decimal  # before it was sent, as by card or in advance
    account: str
    cost_centre: str
    lines: list[tuple[Part, str]]  # each with its tax code
    submitted_by: str

    @property
    def note(self) -> str:
        said = [f"ALREADY PAID: {format_amount(self.paid)}"] * bool(self.paid)
        said.append(f"Item {self.item_id}")
        said += [f"Submitted by {self.submitted_by}"] * bool(self.submitted_by)
        return ". ".join(said)


def bill_of(values: Values, options: BillOptions) -> Bill:
    record = values.record
    vendor = record.get("vendor_name") or values.text(FieldRole.VENDOR)
    day, total = values.day(FieldRole.DATE), values.amount(FieldRole.TOTAL)
    currency = values.text(FieldRole.CURRENCY) or options.currency * options.assumes_currency
    account = values.text(options.account_field) or options.default_account
    needed = {"vendor": vendor, "date": day, "currency": currency}
    for name, value in needed.items():
        if not value:
            values.lacks_field(name)
    if not account and values.field(options.account_field):
        values.lacks_field(options.account_field)
    elif not account:
        values.lacks(
            "It is older than the account field, and its vendor has no default.", Mend.VENDOR
        )
    if day and day.year not in YEARS:
        values.lacks(f"The date {day} cannot be booked.")
    if total is None:
        values.lacks_field(FieldRole.TOTAL)
    elif not total:
        values.lacks("The total is 0, so there is nothing to book.", Mend.BY_HAND)
    total, left = total or tax.ZERO, values.amount("amount_due")
    return Bill(
        item_id=record["id"],
        vendor=vendor,
        number=values.text(FieldRole.INVOICE_NUMBER) or f"ITEM-{record['id']}",
        day=day or date.min,
        due=values.day(FieldRole.DUE_DATE),
        currency=currency,
        total=total,
        paid=_paid(total, left, currency),
        account=account,
        cost_centre=values.text(options.cost_centre_field),
        lines=_lines(values, total, options),
        submitted_by=record.get("submitted_by") or "",
    )


def _paid(total: Decimal, left: Decimal | None, currency: str) -> Decimal:
    rounding = max(tax.CASH_ROUNDING, tax.smallest_unit(currency))
    return total - left if left is not None and total > 0 and total - left > rounding else tax.ZERO


def _lines(values: Values, total: Decimal, options: BillOptions) -> list[tuple[Part, str]]:
    whole = [Part(tax.ZERO, total, tax.ZERO)]
    parts = values.parts(options.tax_codes) if options.splits_tax else whole
    untaxed = values.text(options.tax_code_field)
    return [
        (part, untaxed if untaxed and not part.rate else values.tax_code(part, options.tax_codes))
        for part in parts
    ]
