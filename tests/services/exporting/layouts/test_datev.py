import re

from tests.services.exporting.layouts.books import (
    CREDIT_NOTE,
    DATEV,
    TWO_RATES,
    cells,
    import_files,
)
from tests.steps import body_of, datev_rows

AMOUNT, SIDE, KEY = "Umsatz (ohne Soll/Haben-Kz)", "Soll/Haben-Kennzeichen", "BU-Schlüssel"
ACCOUNT = "Gegenkonto (ohne BU-Schlüssel)"


def test_a_booking_for_each_rate_and_a_credit_note_on_the_other_side(books):
    books.invoice(**TWO_RATES, cost_centre="100")
    books.invoice(**CREDIT_NOTE)
    books.invoice(tax=None, subtotal="42.02", total="50.00")
    books.invoice(account="3400", amount_due="0.00")
    rows = datev_rows(books.file("datev", **DATEV, automatic_accounts={"3400": 19}))
    assert cells(
        rows, AMOUNT, SIDE, "Konto", ACCOUNT, KEY, "KOST1 - Kostenstelle", "Postensperre"
    ) == [
        ("119,00", "H", "70001", "4930", "9", "100", ""),
        ("53,50", "H", "70001", "4930", "8", "100", ""),
        ("119,00", "S", "70001", "4930", "9", "", ""),
        ("50,00", "H", "70001", "4930", "", "", ""),
        ("119,00", "H", "70001", "3400", "", "", "1"),
    ]


def test_the_bytes_follow_the_format(books, clock):
    clock("2026-04-01 08:30")
    vendor = '=Café "Žofie"; Dvořák € 東 ' + "x" * 60
    books.invoice(vendor=vendor, invoice_number="Nr. 12_ü/3", due_date="2026-04-01")
    response = books.file("datev", **DATEV)
    assert 'filename="EXTF_invoices-batch-1-datev_2026-03.csv"' in response["Content-Disposition"]
    header, headings, booking, end = body_of(response).decode("cp1252").split("\r\n")
    assert re.sub(r";20260401\d{9};", ";MADE;", header) == (
        '"EXTF";700;21;"Buchungsstapel";13;MADE;;"RE";"reviewapp";"";1001;7;20260101;4;20260301;'
        '20260331;"invoices batch 1 datev";"";1;0;0;"EUR";;"";;;"";;;"";""'
    )
    headings, text = headings.split(";"), ('\'=Café "Žofie"; Dvorák € ? ' + "x" * 60)[:60]
    assert (len(headings), end) == (125, "")
    assert [headings[at - 1] for at in (37, 114, 117)] == [
        "KOST1 - Kostenstelle",
        "Festschreibung",
        "Fälligkeit",
    ]
    quoted = text.replace('"', '""')
    assert booking.startswith(
        f'119,00;"H";"EUR";;;"";70001;4930;"9";0203;"Nr-12-ue/3";"";;"{quoted}";'
    )
    assert booking.endswith(';0;;;01042026;"";;"";"";;"";;')
    assert booking.count(";") - text.count(";") == 124


def test_each_month_has_a_file_that_names_its_financial_year(books):
    for day in ("2026-07-01", "2025-12-31", "2026-06-30"):
        books.invoice(date=day)
    batch = books.close(books.layout("datev", **DATEV, first_month=7))
    assert books.api.get(f"{batch}?format=layout").status_code == 409
    assert [data.split(b";")[12:16] for data in import_files(books.unzipped(batch))] == [
        [b"20250701", b"4", b"20251201", b"20251231"],
        [b"20250701", b"4", b"20260601", b"20260630"],
        [b"20260701", b"4", b"20260701", b"20260731"],
    ]


def test_foreign_amounts_are_converted_and_reverse_charge_has_its_key(books):
    books.invoice(**TWO_RATES, currency="CHF")
    books.invoice(tax=None, vendor_tax_id="NL 8201.12345B01", tax_code="94")
    books.invoice(tax=None, vendor_tax_id="NL820112345B01", tax_code="0", total="5.00")
    books.invoice(
        tax_code="94", total="10.70", tax="0.70"
    )  # a vendor's default, but tax was charged
    rows = datev_rows(books.file("datev", **DATEV, exchange_rates={"chf 2026-03": "0,9391"}))
    columns = ("WKZ Umsatz", "Kurs", "Basis-Umsatz", KEY, "EU-Land u. UStID (Bestimmung)")
    assert cells(rows, AMOUNT, *columns) == [
        ("119,00", "CHF", "0,939100", "126,72", "9", ""),
        ("53,50", "CHF", "0,939100", "56,97", "8", ""),
        ("119,00", "EUR", "", "", "94", "NL820112345B01"),
        ("5,00", "EUR", "", "", "", ""),
        ("10,70", "EUR", "", "", "8", ""),
    ]


def test_what_datev_would_refuse_or_book_wrongly_is_named(books):
    causes = {
        "“New Ltd” has no ID": {"vendor": "New Ltd", "vendor_id": None},
        "not a creditor account": {"vendor": "Other", "vendor_id": "10001"},
        "“account” is empty": {"account": None},
        "not a number of up to 4 digits": {"account": "49300"},
        "“date” is empty": {"date": None},
        "cannot be booked": {"date": "1996-03-02"},
        "“currency” is empty": {"currency": None},
        "no exchange rate for USD 2026-03": {"currency": "USD"},
        "No tax rate of the layout gives 22.50 on 150.00": TWO_RATES | {"tax_lines": None},
        "no tax code for 16%": {
            "total": "116.00",
            "tax": "16.00",
            "tax_lines": [{"rate": "16", "net": "100.00", "tax": "16.00"}],
        },
        "always books 19% tax": TWO_RATES | {"account": "3400"},
        "reverse charge": {"tax": None, "vendor_tax_id": "ATU13585627"},
        "nothing to book": {"total": "0.00", "tax": None},
        "cost centre": {"cost_centre": "a;b"},
    }
    ids = {cause: books.invoice(**values).pk for cause, values in causes.items()}
    gaps = books.gaps(books.layout("datev", **DATEV, automatic_accounts={"3400": "19"}))
    assert [cause for cause, pk in ids.items() if cause not in gaps.get(pk, "")] == []
