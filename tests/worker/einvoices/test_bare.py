import random
import re

import pytest

from reviewapp.schema.limits import KIND_NOT_READ, MAX_XML_NODES, UnreadableFile
from reviewapp.schema.reasons import OVERRIDES, Reason
from reviewapp.schema.tables import MAX_ROWS
from tests.worker.einvoices.samples import (
    AS_ZUGFERD_1,
    CII_LINES,
    IBAN,
    OTHER_IBAN,
    VALUES,
    cii,
    ubl,
)
from tests.worker.files.samples import shown
from worker.einvoices.read import read_document

DUE = "PayableAmount(119.00)"


def read(data):
    readings = read_document(data, previews=False).einvoice.readings
    values = {name: each.predicted for name, each in readings.items()}
    return values, {n: held for n, r in readings.items() if (held := OVERRIDES & {*r.reasons})}


FORMS = {
    "ubl": ubl(),
    "cii": cii(),
    "zugferd 1": cii(*AS_ZUGFERD_1, root="CrossIndustryDocument"),
    "zugferd draft": cii(*AS_ZUGFERD_1, root="Invoice").replace(b"Invoice:100", b"CBFBUY:5"),
    "envelope": b"<StandardBusinessDocument><Header/>%s</StandardBusinessDocument>" % ubl(),
    "utf-16": ('<?xml version="1.0" encoding="UTF-16"?>' + ubl().decode()).encode("utf-16"),
    "blank line first": b'\xef\xbb\xbf\r\n<?xml version="1.0"?><!-- a -->' + cii(),
    "prefixes": re.sub(rb"<(/?)", rb"<\1x:", ubl()).replace(b"xmlns=", b"xmlns:x="),
    "large attachment": ubl(("Desk 12)", f"1) EmbeddedDocumentBinaryObject({'A=' + '.' * 11**7})")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_field_is_read(form):
    assert read(FORMS[form]) == (VALUES, {})


def test_the_drawn_page_shows_each_value_where_its_reading_points():
    content = read_document(ubl(), previews=True)
    words, readings = content.text.words, content.einvoice.readings
    cells = [cell for each in readings.values() for row in each.rows for cell in row.cells.values()]
    page = shown(content.previews[0])
    for each in [*cells, *(each for each in readings.values() if not each.rows)]:
        assert " ".join(words[at].text for at in each.words) == each.value
        box = [
            edge * side for edge, side in zip(words[each.words[0]].box, page.size * 2, strict=True)
        ]
        assert page.crop(box).getextrema()[0] < 100
    assert "Buyer reference Desk 12" in " ".join(word.text for word in words)


def test_a_long_invoice_runs_over_pages():
    content = read_document(cii((CII_LINES, CII_LINES * 60), ("Kai 3", "K" * 900)), previews=False)
    assert len(content.text.page_sizes) > 2
    assert all(0 <= edge <= 1 for word in content.text.words for edge in word.box)


@pytest.mark.parametrize(
    "data",
    [
        ubl(("InvoiceLine", "CreditNoteLine"), ("InvoicedQ", "CreditedQ"), root="CreditNote"),
        ubl(("(380)", "(381)")),
        cii(("(380)", "(381)")),
        re.sub(rb"(Amount [^>]*>)", rb"\1-", cii(("(380)", "(381)"))),
    ],
    ids=["own root", "ubl code", "cii code", "already negative"],
)
def test_a_credit_notes_amounts_are_negative(data):
    values, held = read(data)
    assert (values["tax"], values["amount_due"], held) == ("-19.00", "-119.00", {})
    assert values["lines"][0] == VALUES["lines"][0] | {"unit_price": "-4.125", "amount": "-82.50"}
    assert values["tax_lines"] == [{"rate": "19", "net": "-100.00", "tax": "-19.00"}]


def test_allowances_charges_payments_and_rounding_are_in_the_sums():
    more = "AllowanceTotalAmount(12.50) ChargeTotalAmount(2.50) PrepaidAmount(50.30)"
    values, held = read(
        ubl(
            ("82.50", "92.50"),
            ("LineExtensionAmount(100.00)", "LineExtensionAmount(110)"),
            (DUE, f"{more} PayableRoundingAmount(0.30) PayableAmount(69)"),
        )
    )
    assert (values["total"], values["amount_due"], held) == ("119.00", "69.00", {})


@pytest.mark.parametrize(
    ("change", "fields"),
    [
        (("82.50", "82.00"), {"lines", "subtotal"}),
        ((DUE, f"{DUE} ChargeTotalAmount(5)"), {"subtotal"}),
        (("Percent(19.00)", "Percent(7)"), {"tax_lines", "tax"}),
        (("TaxAmount(19)", "TaxAmount(19.50)"), {"tax_lines", "tax"}),
        (("119.00", "191.00"), {"subtotal", "tax", "total"}),
        ((DUE, "PayableAmount(120)"), {"total", "amount_due"}),
    ],
)
def test_a_sum_that_does_not_hold_marks_its_fields(change, fields):
    assert read(ubl(change))[1] == {name: {Reason.XML_SUMS} for name in fields}


def test_only_an_iban_that_takes_the_payment_is_the_vendors():
    debit = ("(58)", "(59)")
    assert read(ubl(debit))[0]["iban"] is read(cii(debit))[0]["iban"] is None
    second = f"(1234567))) PaymentMeans(PayeeFinancialAccount(ID({OTHER_IBAN.lower()})"
    assert read(ubl((f"({IBAN})", second)))[0]["iban"] == OTHER_IBAN
    assert read(ubl(("DE89", "DE98")))[1] == {"iban": {Reason.BAD_IBAN}}


def test_a_malformed_or_missing_value_goes_to_a_person():
    values, held = read(ubl(("2024-04-04", "2024-13-04"), ("ID(R-1042)", ""), ("4.125", "4,125")))
    assert values["due_date"] is values["lines"][0]["unit_price"] is None
    assert held == {name: {Reason.XML_FAULT} for name in ("due_date", "invoice_number", "lines")}


ENTITY = '<!DOCTYPE Invoice [<!ENTITY a "b">]>'
REFUSALS = {
    "order": (lambda: ubl(root="Order"), f"an XML file, {KIND_NOT_READ}.*UBL or CII"),
    "entity": (lambda: ENTITY.encode() + ubl(("PO-7", "&a;")), "entities"),
    "entity in utf-16": (lambda: (ENTITY + ubl().decode()).encode("utf-16"), "entities"),
    "cut off": (lambda: ubl()[:-30], r"not well-formed XML at line \d"),
    "empty": (lambda: b"<CrossIndustryInvoice/>", "empty"),
    "tags": (lambda: ubl(("Desk 12", "<a/>" * MAX_XML_NODES)), "over the limit"),
    "lines": (
        lambda: ubl(("Desk 12)", ")" + " InvoiceLine()" * MAX_ROWS)),
        "limit of 5,000 lines",
    ),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_names_its_cause(case):
    make, cause = REFUSALS[case]
    with pytest.raises(UnreadableFile, match=cause):
        read(make())


def test_odd_or_missing_texts_never_raise():
    chance = random.Random(0)
    odd = [b"", b"-", b"NaN", b"1e9", b"9" * 18 + b"." + b"9" * 24, b"9" * 99, b"-0", b"<b>1</b>"]
    for data in [ubl(), cii()] * 60:
        mangled = re.sub(rb"(?<=>)[^<\s][^<]*", lambda m: chance.choice(odd + [m[0]] * 20), data)
        assert read(mangled)[0].keys() == VALUES.keys()
