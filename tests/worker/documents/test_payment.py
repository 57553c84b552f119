"""Whose IBAN it is, and what a payment QR code adds."""

from dataclasses import replace

import numpy as np
import pytest
import zxingcpp
from PIL import Image
from reportlab.lib.utils import ImageReader

from reviewapp.schema.builtin import INVOICE_FIELDS
from reviewapp.schema.readings import Word
from reviewapp.schema.reasons import Reason
from tests.worker.documents.typed import USUAL_TOTALS, invoice_page, read_invoice, typed
from tests.worker.files import samples
from worker.documents.fields.extract import extract
from worker.documents.fields.origin.country import Origin
from worker.documents.fields.tax_id import is_valid
from worker.text.payment_codes import parse_payment
from worker.text.read import read_text

IBAN, OTHER = "DE89370400440532013000", "CH4431999123000889012"
EPC = f"BCD\n002\n1\nSCT\n\nHarbour Light\n{IBAN}\nEUR110\n\n\nINV-2041"
SWISS = "\r\n".join(["SPC", "0200", "1", OTHER, *[""] * 14, "1949.75", "CHF", *[""] * 10, "EPD"])


@pytest.mark.parametrize(
    ("more", "iban"),
    [
        (f"Het bedrag wordt afgeschreven van uw rekening:\nIBAN {IBAN}", None),
        (f"Der Betrag wird vom Konto {IBAN} abgebucht.", None),
        (f"SEPA direct debit\nMandate   M-17\nIBAN      {IBAN}", None),
        (f"We no longer use direct debit. Please transfer to {IBAN}", IBAN),
        (f"Wir buchen von Ihrem Konto {OTHER} ab.\nBankverbindung: {IBAN}", IBAN),
        ("IBAN DE89 3704 OO44 0532 0130 00", IBAN),
    ],
)
def test_only_the_vendors_iban_is_taken(more, iban):
    assert read_invoice(more=more)["iban"].value == iban


@pytest.mark.parametrize(
    ("payload", "values"),
    [
        (SWISS, {"iban": OTHER, "currency": "CHF", "amount": "1949.75"}),
        (EPC.replace("EUR110", ""), {"iban": IBAN, "currency": "EUR"}),
        (EPC.replace("DE89", "DE88"), {}),
        ("https://example.com", {}),
        ("", {}),
    ],
)
def test_payment_payloads(payload, values):
    assert parse_payment(payload) == values


def test_a_code_on_a_page_is_stored_with_its_words():
    code = np.array(zxingcpp.create_barcode(EPC, zxingcpp.BarcodeFormat.QRCode).to_image(scale=4))

    def paint(canvas):
        samples.typed(canvas)
        canvas.drawImage(ImageReader(Image.fromarray(code)), 175, 95, 60, 60)

    text, _ = read_text(samples.pdf(paint), previews=False)
    found = {word.code_field: word for word in text.words if word.code_field}
    assert [found[name].text for name in ("iban", "currency", "amount")] == [IBAN, "EUR", "110.00"]
    assert 0.7 < found["iban"].box[0] < found["iban"].box[2] < 1


def with_code(more="", **values):
    text = typed(invoice_page(USUAL_TOTALS, more=more))
    code = [Word(v, 0, (0.1, 0.8, 0.2, 0.9), 999, code_field=name) for name, v in values.items()]
    return extract(replace(text, words=text.words + code), INVOICE_FIELDS)


def test_a_code_fills_in_what_is_not_printed_and_confirms_what_is():
    readings = with_code(iban=IBAN, currency="EUR", amount="110.00")
    assert (readings["iban"].value, readings["iban"].reasons) == (IBAN, [Reason.FROM_PAYMENT_CODE])
    assert readings["currency"].value == "EUR"
    assert (readings["total"].value, readings["total"].signals["code_agrees"]) == ("110.00", 1)


def test_a_code_that_differs_from_the_print_goes_to_a_person():
    readings = with_code(f"IBAN {IBAN}", iban=OTHER, amount="910.00")
    for name, printed in (("iban", IBAN), ("amount_due", "110.00")):
        assert readings[name].value == printed
        assert readings[name].reasons == [Reason.PAYMENT_CODE_DIFFERS]


@pytest.mark.parametrize(
    ("number", "verdict"),
    [("DE 136 695 976", True), ("DE136695978", False), ("51 824 753 556", True), ("12/345", None)],
)
def test_tax_ids_are_checked_where_they_have_check_digits(number, verdict):
    assert is_valid(number, Origin({"AU": 0.9}, {})) is verdict
