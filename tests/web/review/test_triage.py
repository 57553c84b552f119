import time
from datetime import timedelta

import pytest
from django.utils import timezone

from reviewapp.models import Count, Item, Outcome
from reviewapp.services.common.errors import Refused
from reviewapp.services.review import splitting
from tests.factories import answer, make_user
from tests.steps import failed_file
from tests.web.review.screens import Screen, doubtful, signed_in

UNDO = "/projects/receipts/review/undo"
HALVES = "0 0 0 1 0.3;0 0 0.3 1 1;"


@pytest.fixture
def client(reviewer):
    return signed_in(reviewer)


def state_of(item):
    item.refresh_from_db()
    return item.closure or item.state


def test_a_skipped_item_comes_back(routed, client, monkeypatch):
    first, second, third, _ = (doubtful(routed).pk for _ in range(4))
    screen = Screen.open(client, routed).then("skip")
    assert screen.item == second
    assert (screen := screen.then()).item == third
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    assert (screen := screen.then()).item == first
    assert screen.then("skip").then().item == first


def test_an_escalated_item_goes_to_someone_else_with_its_note(routed, client):
    doubtful(routed)
    item = doubtful(routed)
    screen = Screen.open(client, routed, f"?item={item.pk}")
    assert screen.post("escalate", note=" ").status_code == 400
    assert screen.then("escalate", {"total": "8"}, note="Is it <paid>?").then().item is None
    theirs = Screen.open(signed_in(make_user("other", projects=[routed])), routed)
    assert theirs.item == item.pk and "Is it &lt;paid&gt;?\nTotal: 8" in theirs.text
    Item.objects.update(held_until=None, escalated_at=timezone.now() - timedelta(days=2))
    assert Screen.open(client, routed).item == item.pk


def test_undo_steps_back_and_takes_back_what_was_learned(routed, client):
    first, second = doubtful(routed), doubtful(routed)
    Screen.open(client, routed).then(values={"total": "3"}).then("reject", closure="unreadable")
    assert state_of(second) == "unreadable" and Count.objects.exists() and Outcome.objects.exists()
    assert Screen(client, client.post(UNDO)).item == second.pk
    reopened = Screen(client, client.post(UNDO))
    assert reopened.item == first.pk and '{"total": "3.00"}' in reopened.text
    assert not Count.objects.exists() and not Outcome.objects.exists()
    assert client.post(UNDO).status_code == 409


def test_only_its_author_or_an_admin_undoes_a_review(routed, client, admin):
    item = doubtful(routed)
    Screen.open(client, routed).then("reject", closure="duplicate")
    sent = {"review": item.reviews.get().pk}
    other = signed_in(make_user("other", projects=[routed]))
    assert other.post(f"/items/{item.pk}/undo", sent).status_code == 404
    signed_in(admin).post(f"/items/{item.pk}/undo", sent)
    assert state_of(item) == "review"


def test_moving_and_undoing_it(routed, invoices, client):
    item = doubtful(routed)
    screen = Screen.open(client, routed)
    assert screen.post("move", to="receipts").status_code == 400
    screen.then("move", to="invoices")
    copy = invoices.items.get()
    assert (state_of(item), copy.state, copy.sha256) == ("moved", "queued", item.sha256)
    assert Screen(client, client.post(UNDO)).item == item.pk
    assert state_of(copy) == "deleted" and client.get(f"/items/{item.pk}/file").status_code == 200


def test_moving_back_reopens_the_original(routed, invoices, client):
    item = doubtful(routed)
    Screen.open(client, routed).then("move", to="invoices")
    invoices.items.update(state="failed")
    copy = invoices.items.get()
    client.post(f"/items/{copy.pk}/move", {"to": "receipts", "revision": 0})
    assert (state_of(item), state_of(copy)) == ("review", "moved")
    assert client.post("/projects/invoices/review/undo").status_code == 409


def test_nothing_moves_to_a_project_of_which_one_is_no_member(routed, client, invoices):
    item = doubtful(routed)
    assert Screen.open(client, routed).post("move", to="invoices").status_code == 404
    assert state_of(item) == "review"


def test_splitting_makes_linked_items_and_undo_waits_for_none_to_be_begun(routed, client):
    item = doubtful(routed)
    assert Screen.open(client, routed).post("split", boxes=HALVES)["HX-Redirect"]
    first, second = item.parts.order_by("id")
    assert state_of(item) == "split" and second.part == {"pages": [0], "box": [0, 0.3, 1, 1]}
    assert second.name in client.get(f"/items/{item.pk}").content.decode()
    assert item.name in client.get(f"/items/{second.pk}").content.decode()
    Item.objects.filter(pk=second.pk).update(state="done")
    assert client.post(UNDO).status_code == 409 and state_of(first) == "queued"
    Item.objects.filter(pk=second.pk).update(state="queued")
    client.post(UNDO)
    assert [state_of(each) for each in (item, first, second)] == ["review", "deleted", "deleted"]


def test_text_outside_every_box_is_not_dropped_unnoticed(routed, client):
    item = doubtful(routed, address="1 Long Street Town", tax="1.00")
    screen, boxes = Screen.open(client, routed), "0 0 0 0.5 0.1;0 0 0.9 1 1;"
    assert screen.post("split", boxes=boxes).json()["left_out"] and state_of(item) == "review"
    screen.post("split", boxes=boxes, drop_rest="on")
    assert state_of(item) == "split"


def test_every_page_is_in_a_part(routed):
    item = doubtful(routed)
    item.pages, box = 6, (0, 0, 1, 1)
    parts = splitting.parts_of(item, {2}, {3: [box]})
    assert parts == [([0, 1], None), ([2], None), ([3], box), ([4, 5], None)]
    for starts, boxes in [(set(), {}), ({6}, {}), ({1}, {0: [(0.5, 0, 0.2, 1)]})]:
        with pytest.raises(Refused):
            splitting.parts_of(item, starts, boxes)


def test_undo_reaches_past_a_decision_that_must_stay(routed, client, admin):
    first, second = doubtful(routed), doubtful(routed)
    Screen.open(client, routed).then().then()
    answer(second, admin, total="1.00")
    assert f"{second.name} stays" in client.post(UNDO).json()["detail"]
    assert state_of(first) == "done"
    assert Screen(client, client.post(UNDO)).item == first.pk


def test_a_damaged_file_can_be_rejected_and_that_undone(routed, site):
    item = failed_file(routed)
    form = f'action="/items/{item.pk}/reject"'
    assert form in site.get(f"/items/{item.pk}").text
    sent = {"revision": 0, "closure": "unreadable"}
    page = site.post(f"/items/{item.pk}/reject", sent, follow=True).text
    assert state_of(item) == "unreadable" and form not in page and "is cut off" in page
    assert site.get("/projects/receipts/report").status_code == 200
    site.post(f"/items/{item.pk}/undo", {"review": item.reviews.get().pk})
    assert state_of(item) == "failed"
