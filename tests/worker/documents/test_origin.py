"""Currency and date order, from the page and the vendor's country."""

import pytest

from reviewapp.schema.builtin import INVOICE_FIELDS, RECEIPT_FIELDS
from reviewapp.schema.reasons import Reason
from tests.worker.documents.typed import USUAL_TOTALS, invoice_page, read_invoice, typed
from worker.documents.fields.extract import extract

US, UK = "Austin, TX 78701", "Leeds LS1 4AP"


def with_customer_in(town, page):
    return extract(typed(page.replace("4 Elm Road", f"4 Elm Road\n{town}")), INVOICE_FIELDS)


@pytest.mark.parametrize(
    ("details", "value", "proof", "hint"),
    [
        ({}, "2023-05-04", None, None),
        ({"town": US}, "2023-04-05", None, "mdy"),
        ({"town": UK}, "2023-05-04", None, "dmy"),
        ({"town": "Toronto ON M5V 2T6"}, "2023-05-04", None, None),
        ({"more": "Fee €5.00"}, "2023-05-04", None, None),
        ({"more": "Delivered on 03/28/2023"}, "2023-04-05", "mdy", None),
        ({"town": US, "more": "Delivered on 28/04/2023"}, "2023-05-04", "dmy", "mdy"),
        ({"more": "Printed on 5 April 2023"}, "2023-04-05", "mdy", None),
        ({"more": "Dates are written MM/DD/YYYY"}, "2023-04-05", "mdy", None),
        ({"more": "Due Date: 05/05/2023"}, "2023-04-05", "mdy", None),
        ({"more": "Due Date: 19 April 2023"}, "2023-04-05", "mdy", None),
    ],
)
def test_the_evidence_for_the_date_order(details, value, proof, hint):
    date = read_invoice(date="04/05/2023", **details)["date"]
    assert (date.value, date.order_proof, date.order_hint, date.reasons) == (value, proof, hint, [])
    assert date.date_by_order == ({} if proof else {"dmy": "2023-05-04", "mdy": "2023-04-05"})


def test_the_customers_address_is_no_evidence():
    totals = [(caption, f"${amount}") for caption, amount in USUAL_TOTALS]
    readings = with_customer_in(US, invoice_page(totals, date="04/05/2023"))
    assert (readings["date"].order_hint, readings["currency"].value) == (None, None)


@pytest.mark.parametrize(
    ("printed", "town", "value"),
    [
        ("24-03-15", "411 06 Göteborg, Sweden", "2024-03-15"),
        ("24.03.15", "411 06 Göteborg, Sweden", "2015-03-24"),
        ("24/03/15", "Tokyo, Japan", "2024-03-15"),
        ("24-03-15", UK, "2015-03-24"),
        ("5. März 2023", US, "2023-03-05"),
        ("Mar 5, 23", UK, "2023-03-05"),
    ],
)
def test_dates_as_each_country_writes_them(printed, town, value):
    assert read_invoice(date=printed, town=town)["date"].value == value


def test_a_due_date_alone_is_not_the_date():
    page = invoice_page(USUAL_TOTALS).replace("Invoice Date:", "Splatnost:   ")
    readings = extract(typed(page), INVOICE_FIELDS)
    assert (readings["date"].value, readings["due_date"].value) == (None, "2023-04-05")


@pytest.mark.parametrize(
    ("more", "is_unlikely"),
    [
        ("Due Date: 2025-05-05", True),
        ("Shipped on 2026-04-03\nDelivered on 2026-04-04", True),
        ("Guaranteed until 2026-04-05\nCover ends on 2026-04-05", False),
    ],
)
def test_a_date_far_from_the_others(more, is_unlikely):
    assert (Reason.UNLIKELY_DATE in read_invoice(more=more)["date"].reasons) == is_unlikely


@pytest.mark.parametrize(
    ("form", "details", "currency"),
    [
        ("${}", {}, None),
        ("${}", {"town": US}, "USD"),
        ("${}", {"town": "Phone 604-555-0134"}, "CAD"),
        ("${}", {"town": "ABN 51 824 753 556"}, "AUD"),
        ("${}", {"town": "Tsim Sha Tsui, Kowloon"}, "HKD"),
        ("${}", {"town": UK}, "USD"),
        ("${}", {"town": "Toronto ON M5V 2T6", "more": "All amounts in USD"}, "USD"),
        ("${}", {"more": "Returns from Europe cost €5.00"}, None),
        ("{} kr", {"town": "Tel +47 22 55 01 34"}, "NOK"),
        ("{} kr", {"town": "CVR 12345678"}, "DKK"),
        ("{} kr", {"town": "www.example.se"}, "SEK"),
        ("{}", {"town": "NIP 123-456-32-18"}, "PLN"),
        ("{}", {"town": "Zagreb, Hrvatska", "date": "2019-04-05"}, "HRK"),
        ("{}", {"town": "Zagreb, Hrvatska"}, "EUR"),
        ("€{}", {"town": UK}, "EUR"),
    ],
)
def test_the_currency(form, details, currency):
    totals = [(caption, form.format(amount)) for caption, amount in USUAL_TOTALS]
    reading = read_invoice(totals, **details)["currency"]
    assert reading.value == currency
    assert reading.signals["currency_printed"] == ("€" in form or "USD" in str(details))


def test_a_dinar_named_in_a_caption_has_three_decimals():
    readings = read_invoice([("Subtotal", "204.072"), ("Tax", "10.204"), ("Total (KD)", "214.276")])
    assert (readings["total"].value, readings["currency"].value) == ("214.276", "KWD")


def test_a_currency_from_the_language_alone_is_less_sure_than_a_printed_one():
    till = "Kiosk\nKvitto 2023-04-05\nKaffe      30,00\nAtt betala   30,00{}"
    guessed, printed = (
        extract(typed(till.format(mark)), RECEIPT_FIELDS)["currency"] for mark in ("", " SEK")
    )
    assert guessed.value == printed.value == "SEK"
    assert guessed.model_confidence < 0.9 < printed.model_confidence
