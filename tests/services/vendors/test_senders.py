import pytest

from reviewapp.services.intake.mail.message import Heading
from tests.factories import answer
from tests.services.vendors.pages import BAKERY, GARAGE, IBAN, OTHER_IBAN, entry, scan

BAKER = "Rye Street <till@rye.test>"
NEW_LAYOUT = "Monthly account\nAmount payable 40.00"


def mailed(project, page, sender=BAKER, **values):
    return scan(project, page, origin=Heading(sender=sender).origin(), **values)


@pytest.fixture
def known(invoices, admin):
    for more in ("Rolls", "Cake"):
        first = mailed(
            invoices, f"{BAKERY}\n{more} {IBAN}", vendor="Rye Street Bakery GmbH", iban=IBAN
        )
        answer(first, admin)
    return invoices


def test_the_sender_suggests_a_vendor_that_the_page_does_not_show(known):
    assert mailed(known, NEW_LAYOUT, "other@firm.test").vendor == ""
    item = mailed(known, NEW_LAYOUT)
    assert item.vendor == "Rye Street Bakery GmbH"
    assert "matched_sender" in entry(item).reasons and entry(item).confidence < 0.9


def test_the_sender_confirms_no_iban(known):
    for iban, reason in {IBAN: "unproven_iban", OTHER_IBAN: "changed_iban"}.items():
        assert reason in entry(mailed(known, f"{NEW_LAYOUT} {iban}", iban=iban), "iban").reasons


def test_the_page_overrules_the_sender_who_then_points_to_nobody(known, admin):
    item = mailed(known, GARAGE, vendor="Falcon Motors")
    assert item.vendor == "Falcon Motors"
    answer(item, admin)
    assert mailed(known, NEW_LAYOUT).vendor == ""
