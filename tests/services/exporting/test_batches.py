import re

from reviewapp.models import Closure
from reviewapp.services.exporting import batches
from reviewapp.services.review import reviews
from tests.factories import answer
from tests.steps import bill, csv_rows, sheet_cells

BATCHES = "/api/projects/bills/batches"


def close(api):
    """The new batch's items and corrections."""
    response = api.post(BATCHES)
    assert response.status_code == 201
    address = f"{BATCHES}/{response.json()['number']}"
    return csv_rows(api.get(address)), csv_rows(api.get(f"{address}?corrections=true"))


def test_each_item_is_in_one_batch_and_corrections_stand_apart(bills, admin, api):
    paid, waiting = bill(bills), bill(bills, unsure=True)
    bill(bills, known_answers={"total": "1.00"})
    first, corrections = close(api)
    assert ([row["file"] for row in first], corrections) == ([paid.name], [])
    assert api.post(BATCHES).status_code == 409

    answer(waiting, admin)
    reviews.submit(paid.pk, admin, {"total": "7.00"})
    second, [correction] = close(api)
    assert [row["file"] for row in second] == [waiting.name]
    assert [correction[name] for name in ("status", "total", "total_before")] == [
        "corrected",
        "7.00",
        "9.00",
    ]
    assert csv_rows(api.get(f"{BATCHES}/1")) == first
    assert api.post(BATCHES).status_code == 409


def test_an_item_that_finishes_twice_is_not_paid_twice(bills, admin, api):
    item = answer(bill(bills, unsure=True), admin)
    close(api)
    reviews.undo(item.reviews.last(), admin)
    answer(item, admin)
    assert api.post(BATCHES).status_code == 409

    reviews.undo(item.reviews.last(), admin)
    bill(bills)
    assert close(api)[1] == []  # it waits, so there is nothing final to say yet
    answer(item, admin, total="5.00")
    items, [correction] = close(api)
    assert (items, correction["total"]) == ([], "5.00")


def test_rejecting_a_paid_item_withdraws_it_and_an_undo_restores_it(bills, admin, api):
    item = bill(bills)
    close(api)
    reviews.close(item.pk, admin, Closure.DUPLICATE)
    [row] = close(api)[1]
    assert (row["status"], row["total"], row["total_before"]) == ("withdrawn", "", "9.00")
    reviews.undo(item.reviews.last(), admin)
    [row] = close(api)[1]
    assert (row["status"], row["total"], row["total_before"]) == ("corrected", "9.00", "")


def test_what_does_not_fit_waits_for_the_next_batch(bills, api, site, monkeypatch):
    monkeypatch.setattr(batches, "MOST_ITEMS", 2)
    names = [bill(bills).name for _ in range(3)]
    assert [row["file"] for row in close(api)[0]] == names[:2]
    assert "Closed batch 2" in site.post("/projects/bills/export/batches", follow=True).text
    assert [batch["item_count"] for batch in api.get(BATCHES).json()] == [2, 1]


def test_the_main_export_keeps_leading_zeros(bills, admin, site):
    bill(bills, vendor="00123")
    page = site.get("/projects/bills/export").text
    [main] = re.findall(r'name="format" value="(\w+)" class="primary"', page)
    assert ("text", "00123") in sheet_cells(site.get(f"/projects/bills/export?format={main}"))


def test_every_download_of_a_batch_is_in_view_on_a_phone(bills, admin, visit):
    item = bill(bills)
    batches.close(bills, admin)
    reviews.submit(item.pk, admin, {"total": "7.00"})
    bill(bills)
    batches.close(bills, admin)
    page = visit(admin, "/projects/bills/export")
    page.set_viewport_size({"width": 360, "height": 700})
    boxes = [link.bounding_box() for link in page.locator("#batches table a").all()]
    assert len(boxes) == 11
    assert max(box["x"] + box["width"] for box in boxes) < 340
