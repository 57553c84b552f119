from dataclasses import replace

import pytest

from reviewapp.schema.builtin import INVOICE_FIELDS, RECEIPT_FIELDS
from reviewapp.schema.reasons import Reason
from tests.worker.documents.typed import USUAL_TOTALS, invoice_page, typed
from worker.documents.fields.extract import extract
from worker.documents.fields.titles import kind_of
from worker.documents.tokens.tokens import tokenize


def titled(title, caption="Number:    ", more=""):
    page = invoice_page(USUAL_TOTALS, more=more).replace("INVOICE", title)
    return typed(page.replace("Invoice No:", caption).replace("Invoice Date:", "Date:        "))


@pytest.mark.parametrize(
    ("title", "caption", "kind"),
    [
        ("QUOTATION", "Number:", Reason.QUOTATION),
        ("Angebot Nr. 2041", "Kunde:", Reason.QUOTATION),
        ("D E V I S", "Numéro:", Reason.QUOTATION),
        ("見積書", "No:", Reason.QUOTATION),
        ("Purchase Order", "Number:", Reason.ORDER),
        ("Auftragsbestätigung", "Nummer:", Reason.ORDER),
        ("Pro-forma invoice", "Invoice No:", Reason.PRO_FORMA),
        ("2. Mahnung", "Rechnung Nr:", Reason.REMINDER),
        ("Betalningspåminnelse", "Faktura nr:", Reason.REMINDER),
        ("Invoice - CANCELLED", "Invoice No:", Reason.CANCELLED),
        ("Statement of Account", "Account:", Reason.STATEMENT),
        ("Avoir n° 12", "Facture:", Reason.CREDIT_NOTE),
        ("Invoice", "Purchase Order:", None),
        ("Invoice", "Quote No:", None),
        ("Rechnung", "Lieferschein", None),
        ("Rechnung / Lieferschein", "Nummer:", None),
        ("", "Order No:", None),
        ("", "Statement date", None),
    ],
)
def test_titles_count_and_captions_do_not(title, caption, kind):
    assert kind_of(tokenize(titled(title, caption)), None) == kind


@pytest.mark.parametrize(
    "more",
    [
        "Reminder: pay within 30 days",
        "As per our quotation 2041",
        "Void      -4.50",
        "Credit note   5.00",
    ],
)
def test_small_print_is_no_title(more):
    assert kind_of(tokenize(titled("Invoice", more=more)), None) is None


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("Quote for repairs", Reason.QUOTATION),
        ("Business Bank Statement", Reason.STATEMENT),
        ("Estimate Builders Ltd", None),
    ],
)
def test_a_large_title_may_have_more_words(title, kind):
    text = titled(title)
    words = [
        replace(w, box=(*w.box[:3], w.box[3] + 0.005)) if w.text in title.split() else w
        for w in text.words
    ]
    assert kind_of(tokenize(replace(text, words=words)), None) == kind


def test_an_order_is_questioned_among_invoices_but_serves_as_a_receipt():
    text = titled("Order Confirmation")
    assert extract(text, INVOICE_FIELDS)["total"].reasons == [Reason.ORDER]
    assert extract(text, RECEIPT_FIELDS)["total"].reasons == []


def test_a_credit_note_is_negative_and_has_its_own_number_and_date():
    more = "Original invoice number   INV-1800\nOriginal invoice date     2023-03-01"
    readings = extract(titled("Credit Note", "Credit note no:", more), INVOICE_FIELDS)
    values = [
        readings[name].value for name in ("invoice_number", "date", "subtotal", "tax", "total")
    ]
    assert values == ["INV-2041", "2023-04-05", "-100.00", "-10.00", "-110.00"]
