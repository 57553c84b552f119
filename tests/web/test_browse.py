import io
import re

from PIL import Image
from playwright.sync_api import expect

from reviewapp.models import Origin
from reviewapp.services.browsing import index
from reviewapp.services.learning import refitting
from reviewapp.web.browse import views
from tests.factories import accept_by_hand, answer, make_document, make_image, make_user
from tests.steps import bill, csv_rows
from tests.web.review.screens import audit


def shown(response):
    assert response.status_code == 200
    return [each.item.pk for each in response.context["listed"]]


def test_every_count_is_what_its_link_finds(routed, site):
    rows = [("Acme", "9.99", "2023-12-31"), ("ACME.", "10.00", "2024-01-01")]
    rows += [("Bakery & Co", "-5.00", "2024-03-02"), ("Acme", "12000.00", "2024-03-20")]
    for number, (vendor, total, day) in enumerate(rows):
        options = {"source": f"box {number % 2}/sub/a.png"}
        make_document(routed, vendor=vendor, total=total, date=day, intake_options=options)
    for start in ("", "?date_from=2024-01-01&date_to=2024-03-10&amount_to=50,50", "?q=acme"):
        page = site.get(f"/projects/receipts/browse{start}")
        links = [link for group in page.context["choices"].values() for link in group]
        assert len(links) >= 8
        for link in links:
            found = shown(site.get(f"/projects/receipts/browse{link.address}"))
            assert len(found) == link.count.number, link


def test_the_api_and_exports_take_the_pages_filters(bills, api, site):
    first, waiting, last = (
        bill(bills, total=total, unsure=total == "2.00", source=f"in/{total}").pk
        for total in ("518.99", "2.00", "3.00")
    )
    bill(bills, vendor="Bakery", total="4.00")

    def listed(query):
        body = api.get(f"/api/projects/bills/items?{query}").json()
        return [item["id"] for item in body["items"]], body["more"]

    assert listed("q=518,99") == listed("q=acme&source=in/518.99") == ([first], False)
    assert listed("vendor=acme&limit=2") == ([first, waiting], True)
    assert listed(f"source=in/&state=done&cursor={first}") == ([last], False)
    assert listed("source=in") == listed("q=acm") == ([], False)
    for client, prefix in ((api, "/api"), (site, "")):
        export = f"{prefix}/projects/bills/export?format=csv&q=acme"
        assert [int(row["id"]) for row in csv_rows(client.get(export))] == [first, last]
        assert len(csv_rows(client.get(export + "&unfinished=true"))) == 3
        assert csv_rows(client.get(export + "+nowhere")) == []
        for page in (export, f"{prefix}/projects/bills/{'items' if prefix else 'browse'}?"):
            refused = client.get(page + "&amount_to=lots")
            assert refused.status_code == 400 and "is not an amount" in refused.text


def test_a_blind_audit_shows_no_prediction(receipts, elog, site):
    document = audit(make_document, receipts, blind=True, vendor="Zebra")
    image = audit(make_image, elog, blind=True, scores={"Plot": 0.99})
    index.refresh([document.pk, image.pk])
    for item in (document, image):
        for address in (f"/projects/{item.project.slug}/browse", f"/items/{item.pk}/view"):
            text = site.get(address).text
            assert item.name in text and not re.search(r'Zebra|class="tag[^>]*>Plot', text)
    assert shown(site.get("/projects/elog/browse?label=Plot")) == []


def test_unchecked_tags_come_with_the_error_that_audits_found(elog, admin, site):
    for is_plot in (True, True, False):
        answer(audit(make_image, elog, scores={"Plot": 0.99}), admin, Plot=is_plot)
    refitting.refit(elog.pk)
    waiting = audit(make_image, elog, scores={"Plot": 0.99})
    page = site.get("/projects/elog/browse?label=Plot")
    assert shown(page)[0] == waiting.pk and len(shown(page)) == 3
    assert page.text.count('title="Checked by a person">Plot') == 2
    assert page.text.count("Unchecked. In audits, this tag was wrong 1 of 3 times.") == 1


def test_only_those_who_may_open_files_get_pictures(elog, client, site):
    item = make_image(elog)
    assert Image.open(io.BytesIO(site.get(f"/items/{item.pk}/thumbnail").content)).height == 330
    client.force_login(make_user("analyst", "analyst", [elog]))
    for address in ("/projects/elog/browse", f"/items/{item.pk}/view"):
        text = client.get(address).text
        assert item.name in text and '<img src="/items' not in text


def test_a_viewer_finds_and_steps_through_images(elog, visit, monkeypatch):
    monkeypatch.setattr(views, "PAGE", 2)
    accept_by_hand(elog, 0.5)
    for number in range(3):
        entry = Origin(kind="logbook", title=f"<b>Ringing</b> {number}", url="https://log.test/1")
        make_image(elog, {"Plot": 0.99}, {"origin": entry})
    make_image(elog, {"Drawing": 0.99})
    page = visit(make_user("operator", "viewer", [elog]), "/projects/elog/browse")
    page.keyboard.type("/ring\n")
    expect(page.locator("#total")).to_have_text("3 images")
    page.get_by_role("link", name="Plot 3").click()
    page.wait_for_url("**/browse?q=ring&label=Plot")
    page.locator("a[data-open]").first.click()
    title = page.locator("#opened h2")
    expect(title).to_have_text("<b>Ringing</b> 2")
    page.keyboard.press("ArrowRight")
    expect(title).to_have_text("<b>Ringing</b> 1")
    expect(page.locator(".picture")).to_have_count(3)  # reaching the last one fetched more
    page.keyboard.press("ArrowRight")
    expect(title).to_have_text("<b>Ringing</b> 0")
    page.keyboard.press("Escape")
    expect(page.locator("a[data-open]").last).to_be_focused()
