import pytest

from reviewapp.models import Reading
from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.services.gate.assessing import Assessor
from reviewapp.services.projects import definitions, live_versions
from reviewapp.services.review import reviews
from tests.factories import accept_by_hand, answer
from tests.services.vendors.pages import (
    BAKERY,
    BUYER,
    GARAGE,
    IBAN,
    OTHER_IBAN,
    TERMINAL,
    entry,
    scan,
)


@pytest.fixture
def payables(db):
    specs = [DOCUMENT_FIELDS[name] for name in ("vendor", "currency", "tax", "total", "iban")]
    specs += [FieldSpec(name, FieldType.TEXT) for name in ("vendor_tax_id", "campaign")]
    return definitions.create("payables", Kind.DOCUMENTS, specs)


def bakery(project, more="", **values):
    return scan(project, f"{BAKERY}\n{more}", **{"vendor": "Rye Street Bakery GmbH"} | values)


def test_a_vendor_corrected_once_stays_corrected(payables, admin):
    first = bakery(payables, vendor="Fresh bread")
    answer(first, admin, vendor="Rye Street")
    second = bakery(payables, "Two rolls", vendor="Mill Square", sure=0.5)
    assert (second.vendor, entry(second).reasons[0]) == ("Rye Street", "matched_likeness")
    assert entry(second).confidence > 0.75  # though the model was only half sure


def test_a_vendor_whose_name_is_only_a_logo_is_recognised(payables, admin):
    answer(bakery(payables), admin, vendor="Crumbs")
    assert bakery(payables, "Two rolls").vendor == "Crumbs"


@pytest.mark.parametrize("shared", [BUYER, TERMINAL, f"{BUYER}\n{TERMINAL}"])
def test_a_new_vendor_keeps_its_name_whatever_else_it_shares(payables, admin, shared):
    answer(scan(payables, f"{shared}\n{BAKERY}", vendor="Rye Street Bakery GmbH"), admin)
    assert scan(payables, f"{shared}\n{GARAGE}", vendor="Falcon Motors").vendor == "Falcon Motors"
    assert scan(payables, f"{shared}\nKiosk").vendor == ""


def test_a_logo_and_a_shared_buyer_make_no_sure_match(payables, admin):
    answer(scan(payables, f"{BUYER}\n{TERMINAL}\nRolls"), admin, vendor="Crumbs")
    assert entry(scan(payables, f"{BUYER}\n{TERMINAL}\nTyres", vendor="Tyres")).confidence < 0.7


def test_a_vendor_that_is_only_mentioned_is_not_the_sender(payables, admin):
    answer(scan(payables, f"{GARAGE}\n{BUYER}", vendor="Falcon Motors"), admin)
    item = bakery(payables, f"{BUYER}\nDelivered with a van from Falcon Motors")
    assert item.vendor == "Rye Street Bakery GmbH"


def test_a_tax_id_finds_the_vendor_under_another_name_and_layout(payables, admin):
    answer(bakery(payables, "VAT DE123456789", vendor_tax_id="DE123456789"), admin)
    item = scan(payables, "RSB Catering\nUSt-IdNr. DE 123 456 789", vendor="RSB Catering")
    assert (item.vendor, entry(item).reasons[0]) == ("Rye Street Bakery GmbH", "matched_tax_id")


def test_the_buyers_tax_id_taken_for_a_vendors_makes_no_sure_match(payables, admin):
    read = {"vendor_tax_id": "DE 811 222 333"}
    answer(bakery(payables, BUYER, **read), admin)
    garage = scan(payables, f"{GARAGE}\n{BUYER}", vendor="Falcon Motors", **read)
    assert entry(garage).confidence < 0.7
    answer(garage, admin, vendor="Falcon Motors")
    assert (
        scan(payables, f"Pine Dental\n{BUYER}", vendor="Pine Dental", **read).vendor
        == "Pine Dental"
    )


def test_an_iban_suggests_a_vendor_but_never_confirms_itself(payables, admin):
    answer(bakery(payables, f"IBAN {IBAN}", iban=IBAN), admin)
    accept_by_hand(payables, 0.1)
    assert bakery(payables, f"Rolls\nIBAN {IBAN}", iban=IBAN).state == "done"
    item = scan(payables, f"Pay at once\nIBAN {IBAN}", iban=IBAN)
    assert (item.vendor, item.state) == ("Rye Street Bakery GmbH", "review")
    assert entry(item, "iban").reasons == ["unproven_iban"]


def test_a_forged_invoice_gains_nothing_by_matching(payables, admin):
    answer(bakery(payables, f"IBAN {IBAN}", iban=IBAN), admin)
    garage = scan(payables, f"{GARAGE}\nIBAN {OTHER_IBAN}", vendor="Falcon Motors", iban=OTHER_IBAN)
    answer(garage, admin)
    accept_by_hand(payables, 0.1)
    forged = bakery(
        payables, f"Pay to {OTHER_IBAN}\nIBAN {IBAN}", iban=OTHER_IBAN, others={"iban": IBAN}
    )
    assert (forged.vendor, forged.state) == ("Rye Street Bakery GmbH", "review")
    assert entry(forged, "iban").reasons == ["changed_iban"]


def test_invoices_that_arrive_together_record_a_changed_iban_as_changed(payables, admin):
    first, second = (bakery(payables, iban=iban) for iban in (IBAN, OTHER_IBAN))
    misread = bakery(payables, vendor="Fresh bread", iban="NL91ABNA0417164300")
    answer(first, admin, vendor="Rye Street")
    assert entry(second, "iban").reasons[0] == "changed_iban"
    answer(misread, admin, vendor="Rye Street")
    assert [entry(each, "iban").reasons[0] for each in (first, misread)] == [
        "first_iban",
        "changed_iban",
    ]
    for item in (misread, first):
        reviews.undo(item.reviews.get(), admin)
    assert entry(second, "iban").reasons[0] == "first_iban"


@pytest.mark.parametrize(
    ("confirmed", "read", "ocr", "expected"),
    [
        ("Northwind Trading Ltd", "Northwind Tradng Ltd", 0.9, "Northwind Trading Ltd"),
        ("Northwind Trading Ltd", "N0RTHWIND TRADING LTD", 0.9, "Northwind Trading Ltd"),
        ("Müller Backwaren", "Muller Backwaren", 0.9, "Müller Backwaren"),
        (
            "12 Harbour Road, Northfield",
            "I2 Harbour Road, Northfeld",
            0.9,
            "12 Harbour Road, Northfield",
        ),
        ("Miller Backwaren", "Muller Backwaren", 1.0, None),
        ("12 Harbour Road, Northfield", "14 Harbour Road, Northfield", 0.9, None),
        ("12 Harbour Road, Northfield", "112 Harbour Road, Northfield", 0.9, None),
        ("12 North Harbour Road", "12 South Harbour Road", 0.9, None),
        ("Northwind Fund II", "Northwind Fund III", 0.9, None),
        ("Northwind Trading AG", "Northwind Trading AB", 0.9, None),
        ("Boot", "Bolt", 0.9, None),
    ],
)
def test_a_slip_of_ocr_is_mended_but_another_firm_or_branch_is_not(
    payables, admin, confirmed, read, ocr, expected
):
    answer(scan(payables, f"{confirmed}\n{TERMINAL}", vendor=confirmed, campaign=confirmed), admin)
    item = scan(payables, f"{read}\n{TERMINAL}", ocr=ocr, vendor=read, campaign=read)
    assert [item.vendor, entry(item, "campaign").value] == [expected or read] * 2


def test_any_text_field_is_remembered_where_its_value_is_printed(payables, admin):
    answer(
        bakery(payables, "Campaign Spring Launch", campaign="Launch"),
        admin,
        campaign="Spring Launch",
    )
    assert entry(bakery(payables, "Campaign Spring Launch"), "campaign").value == "Spring Launch"
    assert entry(bakery(payables, "Campaign Winter Sale"), "campaign").value is None


def test_the_currency_comes_from_history_only_when_the_page_leaves_it_open(payables, admin):
    answer(bakery(payables), admin, currency="SEK")
    filled = entry(bakery(payables, "Rolls"), "currency")
    assert (filled.value, filled.reasons[0]) == ("SEK", "usual_currency")
    printed = bakery(payables, "EUR", currency="EUR", signals={"currency": {"currency_printed": 1}})
    assert entry(printed, "currency").value == "EUR"
    assert entry(scan(payables, GARAGE), "currency").value is None


def test_a_value_is_taken_from_where_the_vendor_had_it_before(payables, admin):
    def bill(due, tendered, deposit):
        lines = f"Zu zahlen {due}\nGegeben {tendered}\nPfand {deposit}"
        return bakery(payables, lines, total=tendered, others={"total": due}, tax=deposit, sure=0.8)

    answer(bill("7.20", "10.00", "0.25"), admin, total="7.20", tax=None)
    item = bill("13.10", "20.00", "0.50")
    assert [entry(item, name).value for name in ("total", "tax")] == ["13.10", None]
    assert entry(item, "total").reasons[0] == "usual_place"


def test_the_usual_place_is_evidence(payables, admin):
    first = bakery(payables, "Total 7.20", total="7.20")
    unaided = entry(first, "total").confidence
    answer(first, admin)
    usual, unusual = (bakery(payables, f"{at} 8.30", total="8.30") for at in ("Total", "Change"))
    assert entry(unusual, "total").confidence < unaided < entry(usual, "total").confidence


def test_unchecked_vendors_are_no_examples(payables, admin):
    accept_by_hand(payables)
    answer(bakery(payables, "Total 1.00", total="1.00", others={"total": "2.00"}), admin)
    assert "matched" not in entry(bakery(payables, "Rolls")).features


def test_only_earlier_items_inform_one_that_is_assessed_again(payables, admin):
    first, second = (bakery(payables, f"IBAN {IBAN}", iban=IBAN) for _ in range(2))
    answer(first, admin, vendor="Crumbs")
    assessor = Assessor(live_versions.live(payables))

    def again(item, **bound):
        words = Reading.objects.get(item=item).content.text.words
        entries = assessor.assess(item, list(item.predictions.order_by("field")), words, **bound)
        return item.vendor, "first_iban" in entries[4].reasons

    assert again(first) == ("Rye Street Bakery GmbH", True)
    answer(second, admin, vendor="Crumbs")
    assert again(first) == again(second, before=second.pk) == ("Crumbs", False)
    assert again(first, before=first.pk) == ("Rye Street Bakery GmbH", True)
