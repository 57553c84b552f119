"""The CSV files of bills that Xero and QuickBooks Online import."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

from reviewapp.models import ListedChoice
from reviewapp.schema.values.amounts import format_amount
from reviewapp.services.common import spreadsheets
from reviewapp.services.common.spreadsheets import Verbatim
from reviewapp.services.exporting.formats import Download
from reviewapp.services.exporting.layouts import tax
from reviewapp.services.exporting.layouts.bills import Bill, bill_of
from reviewapp.services.exporting.layouts.options import DATE_FORMS, QuickBooksOptions, XeroOptions
from reviewapp.services.exporting.layouts.tax import Part
from reviewapp.services.exporting.layouts.values import Mend, Values
from reviewapp.services.exporting.layouts.writer import Title, Writer
from reviewapp.services.exporting.records import Record


class BillCsv(Writer):
    """A row for each tax rate of each bill, with amounts before tax."""

    headings: ClassVar[list[str]]
    most_rows: ClassVar[int]  # in a file
    longest_number: ClassVar[int]

    @abstractmethod
    def row(self, bill: Bill, part: Part, tax_code: str) -> dict[str, Any]:
        """By heading. The others stay empty."""

    def read(self, values: Values) -> Bill:
        bill = bill_of(values, self.options)
        if any(
            each != tax.rounded(each) for part, _ in bill.lines for each in (part.net, part.tax)
        ):
            values.lacks("Its amounts have a third decimal, which would be lost.", Mend.BY_HAND)
        if values.gaps:
            return bill
        return replace(bill, due=bill.due or bill.day + timedelta(self.options.days_to_pay))

    def files(self, records: Iterable[Record], title: Title) -> list[Download]:
        groups = self._grouped(self.read_all(records))
        return [
            Download(
                title.stem + f"-{at}-of-{len(groups)}" * (len(groups) > 1), "csv", self._csv(each)
            )
            for at, each in enumerate(groups, 1)
        ]

    def _grouped(self, bills: Iterable[Bill]) -> list[list[Bill]]:
        """Rows of one file that share a number become one bill, even if their vendors differ. So
        a number that comes again goes into another file."""
        groups: list[dict[str, Bill]] = []
        rows: list[int] = []
        for bill in bills:
            key, room = self.number(bill).casefold(), self.most_rows - len(bill.lines)
            free = (at for at, group in enumerate(groups) if key not in group and rows[at] <= room)
            if (at := next(free, len(groups))) == len(groups):
                groups.append({})
                rows.append(0)
            groups[at][key] = bill
            rows[at] += len(bill.lines)
        return [list(group.values()) for group in groups]

    def _csv(self, bills: list[Bill]) -> Iterator[bytes]:
        rows = (self.row(bill, part, code) for bill in bills for part, code in bill.lines)
        cells = ([row.get(heading, "") for heading in self.headings] for row in rows)
        yield spreadsheets.csv_lines([self.headings, *cells])

    def number(self, bill: Bill) -> str:
        """The end of a long number is kept, as that is where two of them differ."""
        return bill.number[-self.longest_number :].lstrip("=+-@ ") or f"ITEM-{bill.item_id}"

    def dates(self, bill: Bill) -> list[str]:
        return [DATE_FORMS[self.options.date_form].format(day) for day in (bill.day, bill.due)]


def _amount(amount: Decimal) -> Verbatim:
    return Verbatim(format_amount(amount))


class Xero(BillCsv):
    options_class = XeroOptions
    advice = (
        "In Xero, open Bills, then New bill › Import from CSV. Choose “tax exclusive”. "
        "The bills and credit notes arrive as drafts."
    )
    headings = [
        "*ContactName",
        "EmailAddress",
        "POAddressLine1",
        "POAddressLine2",
        "POAddressLine3",
        "POAddressLine4",
        "POCity",
        "PORegion",
        "POPostalCode",
        "POCountry",
        "*InvoiceNumber",
        "*InvoiceDate",
        "*DueDate",
        "Total",
        "InventoryItemCode",
        "Description",
        "*Quantity",
        "*UnitAmount",
        "*AccountCode",
        "*TaxType",
        "TaxAmount",
        "TrackingName1",
        "TrackingOption1",
        "TrackingName2",
        "TrackingOption2",
        "Currency",
    ]
    most_rows = 500
    longest_number = 255

    def row(self, bill: Bill, part: Part, tax_code: str) -> dict[str, Any]:
        day, due = self.dates(bill)
        return {
            "*ContactName": bill.vendor,
            "*InvoiceNumber": self.number(bill),
            "*InvoiceDate": day,
            "*DueDate": due,
            "Total": _amount(bill.total),
            "Description": bill.note,
            "*Quantity": 1,
            "*UnitAmount": _amount(part.net),
            "*AccountCode": bill.account,
            "*TaxType": tax_code,
            "TaxAmount": _amount(part.tax),
            "TrackingName1": bill.cost_centre and self.options.tracking_category,
            "TrackingOption1": bill.cost_centre,
            "Currency": bill.currency,
        }


class QuickBooks(BillCsv):
    options_class = QuickBooksOptions
    advice = (
        "In QuickBooks, open Settings › Import data › Bills. Choose this layout's date form, "
        "and say that the amounts are exclusive of tax."
    )
    headings = [
        "*BillNo",
        "*Supplier",
        "*BillDate",
        "*DueDate",
        "Terms",
        "Location",
        "Memo",
        "*Account",
        "LineDescription",
        "*LineAmount",
        "*LineTaxCode",
        "LineTaxAmount",
        "Currency",
    ]
    most_rows = 100
    longest_number = 21

    def read(self, values: Values) -> Bill:
        bill = super().read(values)
        if bill.total < 0:
            values.lacks("QuickBooks imports no credit notes from vendors.", Mend.BY_HAND)
        return bill

    @cached_property
    def choice_names(self) -> dict[tuple[str, str], str]:
        """QuickBooks knows accounts and locations by name, and a choice's value is its code."""
        listed = ListedChoice.objects.filter(field__project=self.project).exclude(name="")
        rows = listed.values_list("field__name", "code", "name")
        return {(field, code): name for field, code, name in rows}

    def name_of(self, field: str, code: str) -> str:
        return self.choice_names.get((field, code), code)

    def row(self, bill: Bill, part: Part, tax_code: str) -> dict[str, Any]:
        day, due = self.dates(bill)
        return {
            "*BillNo": self.number(bill),
            "*Supplier": bill.vendor,
            "*BillDate": day,
            "*DueDate": due,
            "Location": self.name_of(self.options.cost_centre_field, bill.cost_centre),
            "Memo": bill.note,
            "*Account": self.name_of(self.options.account_field, bill.account),
            "LineDescription": f"Invoice {bill.number}",
            "*LineAmount": _amount(part.net),
            "*LineTaxCode": tax_code,
            "LineTaxAmount": _amount(part.tax),
            "Currency": bill.currency,
        }
