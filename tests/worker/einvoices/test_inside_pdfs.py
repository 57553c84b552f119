from dataclasses import replace

import pytest

from reviewapp.schema.builtin import BUILTIN_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.reasons import OVERRIDES, Reason
from tests.worker.einvoices.samples import AS_MINIMUM, IBAN, OTHER_IBAN, VALUES, cii, hybrid, ubl
from worker import engine
from worker.einvoices import merge

FIELDS = [BUILTIN_FIELDS.get(name, FieldSpec(name, FieldType.TEXT)) for name in VALUES]


def content_of(data):
    return engine.read(Kind.DOCUMENTS, [data], previews=False)[0]


def held(readings):
    return {
        name: found for name, each in readings.items() if (found := OVERRIDES & {*each.reasons})
    }


def test_the_xml_gives_the_values_and_the_page_their_places():
    content = content_of(hybrid(b"<timesheet/>", cii(), ubl()))
    readings = engine.predict(content, FIELDS, None)
    assert {name: each.predicted for name, each in readings.items()} == VALUES
    assert not held(readings)

    def printed(reading):
        return " ".join(content.text.words[at].text for at in reading.words)

    assert printed(readings["date"]) == "5 March 2024"
    assert printed(readings["iban"]) == "DE89 3704 0044 0532 0130 00"
    assert list(map(printed, readings["lines"].rows[0].cells.values())) == [
        "Green tea", "20", "4.125", "82.50",
    ]  # fmt: skip


def test_a_value_that_is_not_the_printed_one_is_held_with_both():
    readings = engine.predict(content_of(hybrid(cii((IBAN, OTHER_IBAN)))), FIELDS, None)
    assert held(readings) == {"iban": {Reason.XML_DIFFERS}}
    assert (readings["iban"].value, readings["iban"].alternatives[0].value) == (OTHER_IBAN, IBAN)


@pytest.mark.parametrize(
    ("printed", "name", "read", "differs"),
    [
        ([], "total", "911.00", False),  # misread, since the XML's total is there
        ([("119.00", "")], "total", "100.00", False),  # the subtotal, taken for want of a total
        ([("119.00", "")], "total", None, False),
        ([("119.00", "1 119,00")], "total", "1119.00", True),
        ([("119.00", "191.00")], "total", "191.00", True),
        ([("R-1042", "R 1042")], "invoice_number", "Kai 3", False),
        ([("R-1042", "01042")], "invoice_number", "01042", False),
        ([("R-1042", "R-104")], "invoice_number", "R-104", True),
        ([("R-1042", "R-10425")], "invoice_number", "R-10425", True),
        ([("5 March 2024", "03/05/24")], "date", "2024-05-03", False),
        ([("5 March", "6 March")], "date", "2024-03-06", True),
    ],
)
def test_the_page_readers_own_errors_are_no_disagreement(printed, name, read, differs):
    content = content_of(hybrid(cii(), printed=printed))
    page = {name: FieldReading(read, 0.9, [0])}
    readings = merge.predict(content.einvoice, content.text, FIELDS, lambda _: page)
    assert held(readings) == ({name: {Reason.XML_DIFFERS}} if differs else {})


@pytest.mark.parametrize("pages", [1, 2])
def test_only_pages_after_the_total_can_be_another_document(pages):
    content = content_of(hybrid(cii()))
    text = replace(content.text, page_sizes=content.text.page_sizes * pages)
    page = {"total": FieldReading("119.00", 0.9, reasons=[Reason.SEVERAL_DOCUMENTS])}
    readings = merge.predict(content.einvoice, text, FIELDS, lambda _: page)
    assert bool(held(readings)) == (pages == 2)


def test_what_the_minimum_profile_lacks_is_read_from_the_page():
    readings = engine.predict(content_of(hybrid(cii(*AS_MINIMUM))), FIELDS, None)
    from_page = {name for name, each in readings.items() if not each.is_exact}
    assert from_page == {"due_date", "iban", "lines", "tax_lines"}
    assert readings["iban"].value == IBAN


@pytest.mark.parametrize("xml", [cii()[:-40], b'<!DOCTYPE a [<!ENTITY b "c">]>' + cii(), b" "])
def test_unusable_xml_leaves_the_page(xml):
    content = content_of(hybrid(xml))
    assert content.einvoice is None and "119.00" in [word.text for word in content.text.words]


def test_a_second_invoice_among_the_attachments_does_not_vanish():
    einvoice = content_of(hybrid(cii(), cii(("R-1042", "R-1043")))).einvoice
    assert Reason.SEVERAL_DOCUMENTS in einvoice.readings["total"].reasons
