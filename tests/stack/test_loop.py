"""The whole loop in Chromium, against a real Celery worker and the real models."""

import base64
import json

from playwright.sync_api import expect

from tests.stack.installation import SAMPLES
from tests.stack.servers import wait_until
from tests.web.review.screens import look

DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, encoded] of files) {
        const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
        dataTransfer.items.add(new File([bytes], name));
    }
    document.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""
SLOW = {"timeout": 240_000}


def save_and_wait(page, press):
    item = page.locator(".item-view").get_attribute("data-item")
    look(page)
    press()
    expect(page.locator(f'.item-view[data-item="{item}"]')).to_have_count(0, **SLOW)


def review_receipt(page, vendor=None):
    """Confirm each field in turn, typing over the vendor if one is given."""

    def press():
        for position in range(7):
            if vendor and position == 0:
                page.keyboard.type(vendor)
            page.keyboard.press("Enter")

    expect(page.locator(".field.active .value")).to_be_focused()
    read = page.locator(".field[data-field=vendor] .value").first.input_value()
    save_and_wait(page, press)
    return read


def test_receipts_are_dropped_in_scored_corrected_and_counted(app, page):
    app.start()
    app.sign_in(page)
    page.goto(f"{app.url}/projects/receipts/")
    receipts = sorted((SAMPLES / "receipts").glob("receipt*"))[:2]
    files = [(path.name, base64.b64encode(path.read_bytes()).decode()) for path in receipts]
    page.evaluate(DROP, [*files, ("broken.jpg", "/9j/AAAA")])
    expect(page.locator("#count-review")).to_have_text("2", **SLOW)
    expect(page.get_by_role("button", name="Retry")).to_be_visible(**SLOW)

    page.get_by_role("link", name="Start reviewing").click()
    accepted = review_receipt(page)
    replaced = review_receipt(page, vendor="Zebrafinch Stores")

    page.goto(f"{app.url}/projects/receipts/learning?word=zebrafinch")
    expect(page.locator("#words tbody td").first).to_have_text("1")
    confirmed = page.locator("#values tr").first.locator(".counted span:first-child")
    assert set(confirmed.all_inner_texts()) == {accepted, "Zebrafinch Stores"}
    assert replaced not in (accepted, "Zebrafinch Stores")
    token = app.run("token", "create", "admin").stdout.strip()
    report = app.get("/api/projects/receipts/report", token)
    assert (report["items_received"], report["items_done"]) == (3, 2)


def test_images_are_scored_corrected_and_refit_k(app, page):
    app.start()
    app.sign_in(page)
    page.goto(f"{app.url}/projects/elog/")
    page.get_by_role("button", name="Load the samples").click()
    expect(page.locator("#count-review")).to_have_text("4", **SLOW)
    page.goto(f"{app.url}/projects/elog/review")
    for _ in range(4):
        expect(page.locator("#screen:not([aria-busy]) .item-view")).to_be_visible()
        page.keyboard.press("6")  # the model is "wrong" about Photograph every time
        save_and_wait(page, lambda: page.keyboard.press("Enter"))

    def fitted():
        latest = app.query("SELECT k_fits FROM reviewapp_calibration WHERE answers = 32")
        return latest and json.loads(latest[0][0])

    fits = wait_until(fitted)
    assert (fits["Photograph"]["accuracy"], fits["Photograph"]["has_root"]) == (0, False)
    assert fits["Photograph"]["k"] < 10 < fits["Plot"]["k"]
    page.goto(f"{app.url}/projects/elog/learning")
    expect(page.get_by_role("row", name="Photograph")).to_contain_text("no k makes mean C equal")
    expect(page.get_by_role("row", name="Plot")).to_contain_text("Fitted: mean C equals")
