import re
from pathlib import Path

from reviewapp.services.review import reviews
from tests.services.exporting.layouts.books import CREDIT_NOTE, DATEV, TWO_RATES
from tests.services.exporting.layouts.conftest import books  # noqa: F401


def test_from_a_new_layout_to_its_files(books, admin, visit):  # noqa: F811
    books.invoice(**TWO_RATES)
    books.invoice(**CREDIT_NOTE, currency="USD")
    odd = books.invoice(account=None, vendor="<b>New</b>", vendor_id=None)
    page = visit(admin, "/projects/invoices/export")
    page.get_by_role("link", name="DATEV booking batch").click()
    page.get_by_label("Consultant number").fill("12")
    page.get_by_label("Client number").fill("7")
    page.keyboard.press("Enter")
    page.get_by_text("greater than or equal to 1001").wait_for()
    page.get_by_label("Consultant number").fill("1001")
    page.keyboard.press("Enter")

    page.get_by_text("The vendor “<b>New</b>” has no ID.").wait_for()
    page.get_by_role("row", name="no exchange rate").get_by_text("Edit the layout").click()
    page.get_by_label("Exchange rates").fill("USD 2026-03 = 1,19")
    page.get_by_role("button", name="Save").click()
    page.get_by_label(f"Enter by hand: {odd.name}").check()
    page.get_by_role("button", name="Close batch 1").click()

    page.get_by_text("To be entered by hand.").wait_for()
    with page.expect_download() as download:
        page.get_by_role("link", name="EXTF_").click()
    assert b'119,00;"S";"USD";1,190000;100,00;"EUR"' in Path(download.value.path()).read_bytes()

    page.get_by_role("link", name="Back to Export").click()
    page.get_by_role("link", name="Own columns").click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Add a column").click()
    for text in ("Company", "Fixed", "01"):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.get_by_role("button", name="Move up").last.focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Remove").first.click()
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved the layout").wait_for()
    columns = books.project.layouts.last().options["columns"]
    assert columns[0]["source"] == "field.invoice_number"
    assert columns[-3] == {"heading": "Company", "source": "text", "text": "01", "required": False}


def test_an_older_tab_does_not_undo_a_change_unasked(books, site):  # noqa: F811
    address = f"/projects/invoices/export/layouts/{books.layout('datev', **DATEV)}"
    typed = DATEV | {"name": "DATEV", "revision": 1, "account_length": 4, "first_month": 1}
    typed |= {"currency": "EUR", "account_field": "account"}
    assert site.post(address, typed | {"client": 8}).status_code == 302
    refusal = site.post(address, typed)
    assert "changed after you opened the page" in refusal.text
    assert books.project.layouts.get().options["client"] == 8
    assert (
        site.post(
            address, typed | {"revision": refusal.context["form"]["revision"].value()}
        ).status_code
        == 302
    )


def test_a_gap_that_the_page_did_not_show_stops_the_batch(books, admin, site):  # noqa: F811
    item, layout = books.invoice(), books.layout("datev", **DATEV)
    books.invoice()
    assert (
        "hold_back" not in site.get(f"/projects/invoices/export/layouts/{layout}/next-batch").text
    )
    reviews.submit(item.pk, admin, {"account": None})
    page = site.post("/projects/invoices/export/batches", {"layout": layout}, follow=True).text
    assert "No batch was closed" in page and "“account” is empty" in page


def test_the_link_beside_a_missing_id_finds_that_vendor(books, site):  # noqa: F811
    books.invoice()
    books.invoice(vendor="Tea & Co", vendor_id=None)
    layout = books.layout("datev", **DATEV)
    page = site.get(f"/projects/invoices/export/layouts/{layout}/next-batch").text
    [link] = re.findall(r'href="([^"]+)">Find the vendor', page)
    found = site.get(link).text
    assert "Tea &amp; Co" in found and "Müller" not in found
