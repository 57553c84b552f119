from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from reviewapp.models import Entry, Item
from tests.factories import PASSWORD
from tests.web.review.screens import REVIEW, doubtful, is_finished, press, shows, values_of


def test_typing_survives_a_dropped_connection_and_signing_in_again(routed, reviewer, visit):
    item = doubtful(routed)
    page = visit(reviewer, REVIEW)
    page.context.set_offline(True)
    page.keyboard.type("44\n")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    Session.objects.all().delete()
    press(page, "Enter")
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Username").fill("reviewer")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Enter")
    expect(page.get_by_label("Total", exact=True)).to_have_value("44")
    press(page, "Enter")
    is_finished(page)
    assert values_of(item)["total"] == "44.00"


def test_active_time_leaves_out_idling_and_activity_renews_the_hold(routed, reviewer, visit, page):
    item = doubtful(routed)
    page.clock.install()
    visit(reviewer, REVIEW)
    page.clock.fast_forward(10_000)
    press(page, "Shift")
    page.clock.fast_forward(200_000)
    with page.expect_response("**/hold") as renewal:
        press(page, "Shift")
    assert renewal.value.ok
    press(page, "Enter")
    is_finished(page)
    assert 10 <= item.reviews.get().seconds < 30


def test_the_next_item_comes_before_the_save_ends_and_a_failed_one_returns(
    routed, reviewer, visit, page
):
    first, second, *_ = (doubtful(routed) for _ in range(7))
    with page.expect_response("**/ahead"):
        visit(reviewer, REVIEW)
    stalled = []
    page.route("**/answer", lambda route: stalled.append(route), times=1)
    press(page, "Enter")
    shows(page, second)
    page.keyboard.type("55\n")
    stalled[0].abort()
    shows(page, first)
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    press(page, "Enter")
    shows(page, second)
    expect(page.get_by_label("Total", exact=True)).to_have_value("55")
    assert (first.reviews.count(), second.reviews.count()) == (1, 0)


def test_a_long_queue_is_saved_in_order_and_undo_waits_for_the_last_save(routed, reviewer, visit):
    items = [doubtful(routed) for _ in range(9)]
    page = visit(reviewer, REVIEW)
    for number, item in enumerate(items[:4]):
        shows(page, item)
        page.keyboard.type("7\n" if number == 1 else "\n")
    shows(page, items[4])
    press(page, "Alt+z")
    shows(page, items[3])
    assert [values_of(item)["total"] for item in items[:3]] == ["9.00", "7.00", "9.00"]
    assert Item.objects.filter(state="done").count() == 3


def test_typing_survives_rerouting(routed, reviewer, visit):
    doubtful(routed)
    page = visit(reviewer, REVIEW)
    Entry.objects.filter(field__name="date").update(route="review", waiting=True)
    page.keyboard.type("44\n")
    expect(page.locator("#problem")).to_contain_text("assessed again")
    expect(page.get_by_label("Date", exact=True)).to_be_focused()
    expect(page.get_by_label("Total", exact=True)).to_have_value("44")
