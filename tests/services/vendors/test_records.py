import pytest

from reviewapp.models import ConfirmedDocument, DocumentTerm, Vendor, VendorDetail, VendorHold
from reviewapp.services import deletion
from reviewapp.services.common.errors import Refused
from reviewapp.services.gate import vendor_holds
from reviewapp.services.operations import integrity, table_dump
from reviewapp.services.review import reviews
from reviewapp.services.vendors import editing, records
from reviewapp.services.vendors.records import Kind, Scope
from tests.factories import answer, make_document
from tests.services.vendors.pages import BAKERY, GARAGE, IBAN, OTHER_IBAN, entry, scan


def details(vendor):
    found = vendor.details.filter(is_removed=False)
    return set(found.values_list("kind", "text"))


@pytest.fixture
def pair(invoices, admin):
    """One vendor that two people spell differently."""
    answer(scan(invoices, BAKERY, iban=IBAN, invoice_number="7"), admin, vendor="Rye Street")
    answer(scan(invoices, BAKERY, iban=OTHER_IBAN, invoice_number="8"), admin, vendor="RS Bakery")
    return records.find(invoices, "Rye Street"), records.find(invoices, "RS Bakery")


def test_answers_fill_a_record_and_undo_empties_it(invoices, admin):
    read = {"vendor": "Rye Street Bakery GmbH", "currency": "EUR"}
    item = scan(invoices, BAKERY, iban=IBAN, **read)
    answer(item, admin, vendor="Rye Street")
    assert details(Vendor.objects.get()) == {
        ("spelling", "Rye Street"),
        ("printed", "Rye Street Bakery GmbH"),
        ("iban", IBAN),
        ("currency", "EUR"),
    }
    reviews.submit(item.pk, admin, {"vendor": "Crumbs"})
    assert [vendor.name for vendor in Vendor.objects.all()] == ["Crumbs"]
    for review in item.reviews.order_by("-id"):
        reviews.undo(review, admin)
    tables = (Vendor, VendorDetail, ConfirmedDocument, DocumentTerm)
    assert not any(table.objects.exists() for table in tables)


def test_a_vendors_date_order_is_learned_for_a_document_that_is_matched_to_it(invoices, admin):
    from_page = {"date": {"value": "2024-12-25"}}
    first = make_document(invoices, vendor="Rye Street Ltd", date="12/25/2024", readings=from_page)
    answer(first, admin, vendor="Rye Street")
    either = {"value": "2024-05-04", "day_first": "2024-05-04", "month_first": "2024-04-05"}
    item = make_document(
        invoices, vendor="Rye Street Ltd", date="04/05/2024", readings={"date": either}
    )
    assert (item.vendor, entry(item, "date").value) == ("Rye Street", "2024-04-05")


def test_a_merge_mends_the_other_spelling_from_then_on(pair, invoices, admin):
    editing.merge(*pair)
    assert records.ibans(Scope(invoices), pair[0]) == [IBAN, OTHER_IBAN]
    item = answer(scan(invoices, BAKERY), admin, vendor="rs bakery")
    assert item.vendor == "Rye Street"
    assert not item.outcomes.get(field__name="vendor").wrong
    integrity.rebuild_counts()
    assert Vendor.objects.get().documents.count() == 3


def test_a_copy_is_found_under_the_vendors_other_names(pair, invoices, admin):
    editing.merge(*pair)
    assert scan(invoices, BAKERY, invoice_number="8").twin.vendor == "RS Bakery"
    first, second = (scan(invoices, GARAGE, vendor="Tyres", invoice_number=n) for n in "12")
    answer(second, admin, vendor="Falcon")
    assert scan(invoices, GARAGE, vendor="Tyres", invoice_number="1").twin == first


def test_a_hold_on_a_vendor_follows_it_into_a_merge(pair, invoices):
    total = invoices.fields.get(name="total")
    VendorHold.objects.create(item=pair[1].documents.get().item, field=total)
    editing.merge(*pair)
    assert ("ryestreet", total.pk) in vendor_holds.in_force(invoices)


def test_a_merge_can_be_undone(pair, invoices):
    before = [details(vendor) for vendor in pair]
    editing.merge(*pair)
    parted = editing.remove(pair[0].details.get(text="RS Bakery"))
    assert [details(pair[0]), details(parted)] == before
    assert parted.documents.count() == 1


def test_deleting_an_item_leaves_none_of_its_text_in_a_merged_vendor(pair, invoices):
    editing.merge(*pair)
    deletion.delete(invoices.items.earliest("id").pk)
    rows = ascii([list(table_dump.read(table)) for table in (Vendor, VendorDetail)]).lower()
    assert "rye" not in rows and IBAN.lower() not in rows
    assert Vendor.objects.get().name == "RS Bakery"


def test_a_removed_iban_stays_removed_until_someone_confirms_it_again(pair, invoices, admin):
    editing.remove(pair[0].details.get(kind=Kind.IBAN))
    integrity.rebuild_counts()
    item = make_document(invoices, vendor="Rye Street", iban=IBAN)
    assert entry(item, "iban").reasons[0] == "first_iban"
    answer(item, admin)
    assert records.ibans(Scope(invoices), pair[0]) == [IBAN]


def test_what_an_admin_enters_is_used_and_outlasts_the_documents(pair, invoices, admin):
    vendor = pair[0]
    editing.change(vendor, admin, {"name": "Rye Ltd", "currency": "sek", "date_order": "mdy"})
    editing.add(vendor, admin, Kind.TAX_ID, "DE 123 456 789")
    deletion.delete(invoices.items.earliest("id").pk)
    item = scan(invoices, "Catering\nVAT DE123456789")
    assert (item.vendor, entry(item, "currency").value) == ("Rye Ltd", "SEK")
    assert records.date_order(Scope(invoices), vendor) == "mdy"
    editing.delete(vendor)
    assert list(Vendor.objects.all()) == [pair[1]]


def test_bad_edits_are_refused(pair, admin):
    for kind, text in [("iban", "DE00 1234"), ("spelling", "rs bakery"), ("address", "?!")]:
        with pytest.raises(Refused):
            editing.add(pair[0], admin, Kind(kind), text)
    for refused in (
        lambda: editing.merge(pair[0], pair[0]),
        lambda: editing.delete(pair[0]),
        lambda: editing.remove(pair[0].details.get(kind=Kind.SPELLING)),
    ):
        with pytest.raises(Refused):
            refused()
