"""What a submitter sees of their own items. tests/test_every_url.py covers other people's."""

import io
import zipfile
from email.message import EmailMessage

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from reviewapp.models import Item, Origin
from reviewapp.services import deletion
from reviewapp.services.accounts import tokens
from reviewapp.services.exporting import batches
from reviewapp.services.intake import uploads
from reviewapp.services.review import triage
from reviewapp.services.review.splitting import Part
from tests.factories import PASSWORD, answer, make_document, make_user

ITEMS = "/api/projects/receipts/items"


def client_of(user):
    client = Client(headers={"Authorization": f"Bearer {tokens.create(user)}"})
    client.force_login(user)
    return client


@pytest.fixture
def ann(receipts):
    return make_user("ann", "submitter", [receipts])


@pytest.fixture
def bo(receipts):
    return make_user("bo", "submitter", [receipts])


def receipt_of(user, project, data, **values):
    options = {"submitted_by": user, "name": f"{user}.png", "file": io.BytesIO(data)}
    return make_document(project, intake_options=options, **values)


def upload(client, address, name, data):
    return client.post(address, {"file": SimpleUploadedFile(name, data), "source": "second claim"})


def test_each_sees_only_what_they_sent(receipts, ann, bo, api, site):
    first = upload(client_of(ann), ITEMS, "taxi.png", b"a").json()
    assert first["submitted_by"] == "ann", first
    upload(client_of(bo), "/projects/receipts/upload", "hotel.png", b"b")
    assert [each["submitted_by"] for each in api.get(ITEMS).json()["items"]] == ["ann", "bo"]
    client = client_of(ann)
    assert client.get(ITEMS).json()["items"] == [first]
    page = client.get("/", follow=True).text
    assert "taxi.png" in page and "hotel.png" not in page
    assert client.get(f"/items/{first['id']}/file").getvalue() == b"a"
    assert "sent by ann" in site.get(f"/items/{first['id']}").text
    assert upload(client, ITEMS, "again.png", b"a").json()["id"] == first["id"]
    receipts.members.remove(ann)
    assert client.get(f"/items/{first['id']}").status_code == 404


def test_sending_someone_elses_bytes_shows_nothing_and_changes_nothing(receipts, ann, bo, admin):
    data = b"%PDF-1.4 the same bytes"
    item, client = receipt_of(ann, receipts, data, vendor="Clinic"), client_of(bo)
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("copy.png", data)
    sentence = "Someone else has already sent this file, so it was not added again."
    message = EmailMessage()
    message["From"], message["Subject"] = "bo@lab.test", "Receipt"
    message.add_attachment(data, "application", "pdf", filename="copy.pdf")
    for address in (ITEMS, "/projects/receipts/upload"):
        for name, sent in ("copy.pdf", data), ("copy.eml", message.as_bytes()):
            refusal = upload(client, address, name, sent)
            assert (refusal.status_code, refusal.json()["detail"]) == (409, sentence)
    for address in ("/api/projects/receipts/archives", "/projects/receipts/upload"):
        found = upload(client, address, "all.zip", zipped.getvalue()).json()
        assert not found["present"] and found["problems"] == [f"copy.png: {sentence}"]
    assert Item.objects.get().submitted_by == ann and not item.other_sources.exists()
    assert not item.origins.exists()
    for query in ("", "?q=clinic"):
        assert client.get(ITEMS + query).json()["items"] == []

    answer(item, admin)
    batches.close(receipts, admin)
    deletion.delete(item.pk, force=True)
    assert Item.objects.get().submitted_by is None
    refusal = upload(client, ITEMS, "copy.png", data).json()["detail"]
    assert refusal == "This file has been sent before, so it is not taken again."


def test_their_own_item_tells_nothing_of_others(receipts, ann, bo, admin, api):
    values = {"vendor": "Taxi Co", "date": "2026-03-02", "total": "9.00"}
    answer(receipt_of(bo, receipts, b"one scan", **values), admin)
    item = receipt_of(ann, receipts, b"another", **values)
    origin = Origin(kind="mail", author="secret@lab.test")
    uploads.add_file(receipts, "x", io.BytesIO(b"another"), source="secret path", origin=origin)
    address, client = f"/items/{item.pk}", client_of(ann)
    in_full, theirs = (each.get(f"/api{address}").text for each in (api, client))
    assert '"duplicate"' in in_full and "secret" in in_full
    assert '"duplicate"' not in theirs and '"duplicate_of": null' in theirs
    assert "secret" not in theirs and "9.00" not in client.get(address).text
    answer(item, admin)
    page = client.get(address).text
    assert "9.00" in page and "secret" not in page and "admin" not in page
    for picture in ("pages/0", "thumbnail"):
        assert client.get(f"{address}/{picture}").status_code == 200


def test_parts_and_moved_copies_keep_their_submitter(receipts, invoices, ann, admin):
    whole, wrong = (receipt_of(ann, receipts, data) for data in (b"two", b"invoice"))
    halves = [Part([0], (0, 0, 1, 0.5)), Part([0], (0, 0.5, 1, 1))]
    triage.split(whole.pk, admin, halves, revision=whole.revision)
    triage.move(wrong.pk, admin, invoices, revision=wrong.revision)
    assert [item.submitted_by for item in Item.objects.all()] == [ann] * 5
    client = client_of(ann)
    assert "part 2 of 2" in client.get(f"/items/{whole.pk}").text
    assert client.get(f"/items/{invoices.items.get().pk}").status_code == 404  # not her project


def test_a_photo_outlasts_a_lost_connection_and_a_sign_out(ann, browser, live_server):
    def sign_in(page):
        page.get_by_label("Username").fill("ann")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").tap()
        page.get_by_role("heading", name="Your files").wait_for()

    def take_photo(data):
        with page.expect_file_chooser() as chooser:
            page.get_by_text("Take a photo").tap()
        assert chooser.value.element.get_attribute("capture") == "environment"
        chooser.value.set_files({"name": "image.jpg", "mimeType": "image/jpeg", "buffer": data})

    screen = {"width": 320, "height": 600}
    with browser.new_context(viewport=screen, is_mobile=True, has_touch=True) as phone:
        phone.set_default_timeout(60_000)
        page = phone.new_page()
        page.goto(live_server.url)
        sign_in(page)
        phone.set_offline(True)
        take_photo(b"first")
        page.get_by_text("There is no connection").wait_for()
        phone.set_offline(False)
        page.locator(".sent li").wait_for()

        phone.clear_cookies(name="sessionid")
        take_photo(b"second")
        with phone.expect_page() as tab:
            page.locator("#sending").get_by_role("link", name="Sign in").tap()
        sign_in(tab.value)
        tab.value.close()
        page.get_by_role("button", name="Try again").tap()
        page.locator(".sent li").nth(1).wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert Item.objects.filter(submitted_by=ann).count() == 2
