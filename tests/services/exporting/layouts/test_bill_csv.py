import csv

from reviewapp.services.exporting.layouts.bill_csv import QuickBooks
from tests.services.exporting.layouts.books import CREDIT_NOTE, TWO_RATES, cells, import_files
from tests.steps import csv_rows

OPTIONS = {"currency": "EUR", "tax_codes": {"19.0%": "Full", "7": "Reduced", "0": "None"}}
XERO = OPTIONS | {"tracking_category": "Team"}


def numbers_by_file(books, batch, heading):
    files = import_files(books.unzipped(batch))
    return [[row[heading] for row in csv.DictReader(data.decode().splitlines())] for data in files]


def test_xero_gets_a_row_for_each_rate_and_negative_credit_notes(books, admin):
    first = books.invoice(
        **TWO_RATES, cost_centre="Sales", amount_due="72.50", intake_options={"submitted_by": admin}
    )
    books.invoice(
        **CREDIT_NOTE, vendor="=1+1", vendor_id=None, currency="USD", due_date="2026-03-09"
    )
    rows = csv_rows(books.file("xero", **XERO, days_to_pay=30))
    assert cells(
        rows, "*InvoiceNumber", "*DueDate", "*UnitAmount", "TaxAmount", "*TaxType", "Currency"
    ) == [
        ("RE-1", "01/04/2026", "100.00", "19.00", "Full", "EUR"),
        ("RE-1", "01/04/2026", "50.00", "3.50", "Reduced", "EUR"),
        ("RE-2", "09/03/2026", "-100.00", "-19.00", "Full", "USD"),
    ]
    assert cells(rows[1:], "*ContactName", "*AccountCode", "TrackingName1", "TrackingOption1") == [
        ("Müller GmbH", "4930", "Team", "Sales"),
        ("'=1+1", "4930", "", ""),
    ]
    assert rows[0]["Description"] == f"ALREADY PAID: 100.00. Item {first.pk}. Submitted by admin"


def test_two_vendors_bills_with_one_number_are_never_in_one_file(books):
    books.invoice(invoice_number="a1")
    books.invoice(invoice_number="A1", vendor="Other", vendor_id=None)
    unnumbered = books.invoice(invoice_number=None)
    batch = books.close(books.layout("xero", **XERO))
    assert numbers_by_file(books, batch, "*InvoiceNumber") == [
        ["a1", f"ITEM-{unnumbered.pk}"],
        ["A1"],
    ]


def test_quickbooks_gets_account_names_and_whole_totals_where_no_tax_is_reclaimed(books):
    books.project.fields.get(name="account").choices.create(code="4930", name="Office supplies")
    books.invoice(total="108.88", tax="8.88", invoice_number="2026-" + "0" * 20 + "1")
    rows = csv_rows(books.file("quickbooks", **OPTIONS, splits_tax=False, date_form="MM/DD/YYYY"))
    assert cells(rows, "*BillNo", "*BillDate", "*Account", "*LineAmount", "*LineTaxCode") == [
        ("0" * 20 + "1", "03/02/2026", "Office supplies", "108.88", "None")
    ]


def test_a_full_file_never_splits_a_bill_and_what_cannot_be_imported_is_named(books, monkeypatch):
    monkeypatch.setattr(QuickBooks, "most_rows", 2)
    books.invoice()
    books.invoice(**TWO_RATES)
    credit = books.invoice(**CREDIT_NOTE)
    dinars = books.invoice(currency="KWD", total="1234.125", tax=None)
    layout = books.layout("quickbooks", **OPTIONS)
    gaps = books.gaps(layout)
    assert "no credit notes" in gaps[credit.pk] and "third decimal" in gaps[dinars.pk]
    batch = books.close(layout, "hold_back=true")
    assert numbers_by_file(books, batch, "*BillNo") == [["RE-1"], ["RE-2", "RE-2"]]
