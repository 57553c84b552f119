import pytest

from reviewapp.schema.builtin import INVOICE_FIELDS, RECEIPT_FIELDS
from reviewapp.schema.reasons import Reason
from tests.worker.documents.typed import USUAL_TOTALS, invoice_page, read_invoice, typed
from worker.documents.fields.extract import extract

OTHER_TOTALS = [("Subtotal", "40.00"), ("Tax 10%", "4.00"), ("Total", "44.00")]


def receipt(shop, day, net, tax, total):
    return [
        f"{shop:^30}",
        f"{'12 Mill Lane':^30}",
        f"{'Leeds LS1 4AP':^30}",
        f"{day + ' 12:30':<30}",
        f"{'1 Lunch':<20}{net:>10}",
        f"{'Subtotal':<20}{net:>10}",
        f"{'VAT':<20}{tax:>10}",
        f"{'TOTAL':<20}{total:>10}",
    ]


def test_a_sum_that_fails_is_flagged_on_its_three_fields():
    readings = read_invoice([("Subtotal", "100.00"), ("Tax 10%", "10.00"), ("Total", "170.00")])
    flagged = {name for name, reading in readings.items() if Reason.SUM_MISMATCH in reading.reasons}
    assert flagged == {"subtotal", "tax", "total"}
    assert readings["total"].value == "170.00"


@pytest.mark.parametrize(
    "rows",
    [
        [("Tax", "10.02"), ("Total", "110.00")],
        [("Tax", "10.00"), ("Tip", "15.00"), ("Total", "125.00")],
        [("Discount", "-20.00"), ("Shipping", "5.00"), ("Tax", "8.50"), ("Total", "93.50")],
        [("Total", "100.00"), ("VAT included", "9.09")],
    ],
)
def test_rounding_tips_discounts_and_included_tax_are_no_mismatch(rows):
    assert read_invoice([("Subtotal", "100.00"), *rows])["total"].reasons == []


def test_a_due_date_before_the_date():
    assert read_invoice(more="Due Date: 2023-03-20")["due_date"].reasons == [Reason.DUE_BEFORE_DATE]


@pytest.mark.parametrize(("last", "reasons"), [("00", []), ("01", [Reason.BAD_IBAN])])
def test_the_iban_checksum(last, reasons):
    iban = read_invoice(more=f"IBAN: DE89 3704 0044 0532 0130 {last}")["iban"]
    assert (iban.value, iban.reasons) == (f"DE893704004405320130{last}", reasons)


@pytest.mark.parametrize(
    ("lead", "iban"),
    [
        ("Please send the money to IBAN", "DE89370400440532013000"),
        ("We will debit your account", None),
    ],
)
def test_an_iban_in_a_sentence_is_the_vendors_unless_it_is_debited(lead, iban):
    assert read_invoice(more=f"{lead} DE89370400440532013000")["iban"].value == iban


@pytest.mark.parametrize(
    ("more", "is_paid"),
    [
        ("PAID", True),
        ("Status: Paid", True),
        ("Betrag dankend erhalten", True),
        ("Goods remain ours until paid in full.", False),
        ("Paid      0.00", False),
    ],
)
def test_a_paid_mark(more, is_paid):
    assert (Reason.PAID_MARK in read_invoice(more=more)["amount_due"].reasons) == is_paid


def test_two_different_totals():
    total = read_invoice([*USUAL_TOTALS, ("Total", "180.00")])["total"]
    assert Reason.CONFLICTING_TOTALS in total.reasons


def test_two_invoices_in_one_file_flag_every_field():
    text = typed(invoice_page(USUAL_TOTALS), invoice_page(OTHER_TOTALS, number="INV-2077"))
    assert all(
        Reason.SEVERAL_DOCUMENTS in r.reasons for r in extract(text, INVOICE_FIELDS).values()
    )


def test_a_second_copy_is_not_a_second_invoice():
    text = typed(invoice_page(USUAL_TOTALS), invoice_page(USUAL_TOTALS))
    assert not any(reading.reasons for reading in extract(text, INVOICE_FIELDS).values())


@pytest.mark.parametrize("beside", [True, False])
def test_two_receipts_in_one_photo(beside):
    first = receipt("Corner Cafe", "14/03/2023", "10.00", "2.00", "12.00")
    second = receipt("Mill Bakery", "15/03/2023", "25.00", "5.00", "30.00")
    rows = (
        map("        ".join, zip(first, second, strict=True))
        if beside
        else [*first, "\n" * 3, *second]
    )
    readings = extract(typed("\n".join(rows)), RECEIPT_FIELDS)
    assert all(Reason.SEVERAL_DOCUMENTS in reading.reasons for reading in readings.values())
