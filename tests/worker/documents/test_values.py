import pytest

from reviewapp.schema.builtin import INVOICE_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.reasons import Reason
from tests.worker.documents.typed import USUAL_TOTALS, invoice_page, read_invoice, typed
from worker.documents.fields.extract import extract


def test_a_plain_invoice_is_read_with_no_reason_for_review():
    text = typed(invoice_page(USUAL_TOTALS))
    readings = extract(text, INVOICE_FIELDS)
    assert {name: reading.value for name, reading in readings.items()} == {
        "vendor": "Harbour Light Supplies",
        "invoice_number": "INV-2041",
        "date": "2023-04-05",
        "due_date": None,
        "currency": None,
        "subtotal": "100.00",
        "tax": "10.00",
        "total": "110.00",
        "amount_due": "110.00",
        "iban": None,
        "vendor_tax_id": None,
        "po_number": None,
    }
    assert not any(reading.reasons for reading in readings.values())
    vendor = readings["vendor"]
    assert [text.words[index].text for index in vendor.words] == ["Harbour", "Light", "Supplies"]
    assert vendor.model_confidence == min(vendor.word_confidences) > 0.5
    assert readings["total"].signals["sum_agrees"] == 1
    assert all(0 <= value <= 1 for r in readings.values() for value in r.signals.values())


def test_a_lone_separator_is_settled_by_the_other_amounts():
    total = read_invoice([("Subtotal", "1.121,82"), ("Tax", "112,18"), ("Total", "1.234")])["total"]
    assert (total.value, total.reasons) == ("1234.00", [])


def test_a_lone_separator_with_no_other_clue_goes_to_a_person():
    assert Reason.AMBIGUOUS_AMOUNT in read_invoice([("Total", "€1.234")])["total"].reasons


def test_a_letter_in_an_amount_never_cuts_it_short():
    total = read_invoice([("Subtotal", "110.00"), ("Tax", "10.50"), ("Total", "12O.50")])["total"]
    assert (total.value, total.signals["as_printed"]) == ("120.50", 0)


def test_a_credit_note_keeps_its_sign():
    readings = read_invoice([("Subtotal", "(100.00)"), ("Tax", "(10.00)"), ("Total", "(110.00)")])
    assert readings["total"].value == "-110.00"


def test_two_tax_lines_are_summed_and_marked():
    totals = [("Subtotal", "50.03"), ("VAT 7%", "1.84"), ("VAT 19%", "4.51"), ("Total", "56.38")]
    tax = read_invoice(totals)["tax"]
    assert (tax.value, tax.reasons, len(tax.words)) == ("6.35", [Reason.DERIVED], 2)


@pytest.mark.parametrize(
    ("rows", "due"),
    [
        ([("Amount Paid", "110.00"), ("Balance Due", "0.00")], "0.00"),
        ([("Previous Balance", "500.00"), ("Amount Due", "610.00")], "610.00"),
    ],
)
def test_total_and_amount_due_are_told_apart(rows, due):
    readings = read_invoice(USUAL_TOTALS + rows)
    assert (readings["total"].value, readings["amount_due"].value) == ("110.00", due)
    assert not readings["total"].reasons


def test_a_long_document_is_read_to_its_last_page():
    head, _, totals = invoice_page(USUAL_TOTALS).partition("100.00\n")
    filler = "\n".join(f"Replacement part {row}{'1':>24}{'0.25':>33}" for row in range(20))
    readings = extract(typed(head + "5.00", *[filler] * 19, totals), INVOICE_FIELDS)
    assert (readings["invoice_number"].value, readings["total"].value) == ("INV-2041", "110.00")


def test_a_blank_page_has_no_values_and_no_confidence_in_that():
    readings = extract(typed(""), INVOICE_FIELDS)
    assert all(r.value is None and r.model_confidence <= 0.5 for r in readings.values())


def test_an_unknown_field_says_so():
    fields = [FieldSpec("wages", FieldType.AMOUNT), FieldSpec("total", FieldType.TEXT)]
    for reading in extract(typed(invoice_page(USUAL_TOTALS)), fields).values():
        assert (reading.value, reading.model_confidence) == (None, 0)
        assert reading.reasons == [Reason.UNTRAINED]


def test_the_order_number_and_the_vendors_own_tax_id():
    more = "PO Number: 4500018842\nCustomer VAT Number: FR40303265045\n\nVAT No: GB980780684"
    readings = read_invoice(more=more)
    assert readings["po_number"].value == "4500018842"
    assert readings["vendor_tax_id"].value == "GB980780684"
