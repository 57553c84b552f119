from playwright.sync_api import expect

from reviewapp.models import Vendor
from tests.factories import answer
from tests.services.vendors.pages import BAKERY, GARAGE, IBAN, scan


def test_an_admin_searches_edits_and_merges(invoices, admin, site):
    answer(scan(invoices, BAKERY, iban=IBAN), admin, vendor="Café <Rye>")
    answer(scan(invoices, GARAGE), admin, vendor="Falcon")
    cafe, falcon = Vendor.objects.order_by("id")
    listed, page = "/projects/invoices/vendors", f"/projects/invoices/vendors/{cafe.pk}"
    for typed in ("cafe RYE", "DE89 3704", "%caf"):
        found = site.get(listed, {"search": typed, "page": "x"}).text
        assert "Café &lt;Rye&gt;" in found and "Falcon" not in found

    def post(action, **form):
        return site.post(f"{page}/{action}", form, follow=True).text

    assert "Merge the two" in post("edit", name="falcon")
    assert "is not an IBAN" in post("details", kind="iban", text="DE00")
    assert "Month first</dd>" in post("edit", name="Rye", currency="sek", date_order="mdy")
    assert "another spelling of" in post("merge", other=falcon.pk)
    assert "no longer here" in post("merge", other=falcon.pk)
    assert "a vendor of its own" in post("details", remove=cafe.details.get(text="Falcon").pk)
    assert [vendor.name for vendor in Vendor.objects.order_by("id")] == ["Rye", "Falcon"]


def test_a_reviewer_sees_the_match_and_picks_an_offered_name(receipts, reviewer, visit):
    answer(scan(receipts, GARAGE), reviewer, vendor="Falcon Motors")
    answer(scan(receipts, BAKERY), reviewer, vendor="Rye Street")
    item = scan(receipts, f"{BAKERY}\nRolls", vendor="Mill Square", sure=0.5)
    receipts.items.update(is_blind=False)
    page = visit(reviewer, "/projects/receipts/review")
    row = page.locator("[data-field=vendor]")
    for text in ("Read as “Mill Square”", "from its earlier documents", "Known vendor"):
        expect(row).to_contain_text(text)
    expect(row.locator(".value")).to_be_focused()
    page.keyboard.type("mot")
    expect(row.get_by_role("option")).to_have_text(["Falcon Motors"])
    for key, text in [
        ("ArrowDown", "Falcon Motors"),
        ("ArrowUp", "mot"),
        ("ArrowDown", "Falcon Motors"),
    ]:
        page.keyboard.press(key)
        expect(row.locator(".value")).to_have_value(text)
    page.keyboard.press("Enter")
    expect(row.get_by_role("option")).to_have_count(0)
    expect(row.locator(".value")).to_have_value("Falcon Motors")
    expect(page.locator("[data-field=address] .value")).to_be_focused()
    assert item.reviews.count() == 0
