from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from reviewapp.models import Entry, Item
from reviewapp.services.review import holds
from tests.factories import PASSWORD, answer
from tests.web.review.screens import (
    REVIEW,
    doubtful,
    field,
    hold_back_first_post,
    is_finished,
    press,
    shows,
    values_of,
    when_held,
)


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


def test_a_save_that_fails_late_waits_for_the_next_item(routed, reviewer, visit, page):
    first, second, *_ = (doubtful(routed) for _ in range(7))
    held = hold_back_first_post(page, "**/answer")
    with page.expect_response("**/ahead"):
        visit(reviewer, REVIEW)
    press(page, "Enter")
    shows(page, second)
    page.keyboard.type("8.")
    when_held(page, held).abort()
    expect(page.locator("#problem")).to_contain_text(f"{first.name} was not saved")
    page.keyboard.type("42\n")
    shows(page, first)
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    press(page, "Enter")
    expect(page.locator("#status")).to_have_text(f"Saved {first.name}.")
    assert (values_of(first)["total"], values_of(second)["total"]) == ("9.00", "8.42")


def test_a_tab_keeps_its_item_through_a_reload_a_cancelled_split_and_a_second_tab(
    routed, reviewer, admin, visit, page
):
    older, item, *others = (doubtful(routed) for _ in range(9))
    holds.take(admin, [older.pk])
    with page.expect_response("**/ahead*"):
        visit(reviewer, f"{REVIEW}?order=oldest")
    page.context.set_offline(True)
    page.keyboard.type("44\n")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    holds.release(admin, [older.pk])
    page.reload()
    shows(page, item)
    press(page, "Alt+p")
    page.wait_for_url("**/split?order=oldest")
    press(page, "Escape")
    shows(page, item)
    expect(field(page, "Total")).to_have_value("44")

    second_tab = page.context.new_page()
    second_tab.goto(page.url.replace(f"item={item.pk}", f"item={others[-1].pk}"))
    press(second_tab, "Alt+s")
    expect(second_tab.locator("#status")).to_contain_text("Skipped")
    assert f"item={item.pk}&" not in second_tab.url
    assert Item.objects.get(pk=item.pk).holder == reviewer


def test_old_typing_is_only_offered_once_someone_else_has_answered(routed, reviewer, admin, visit):
    item, other = doubtful(routed, vendor="Acme"), doubtful(routed)
    page = visit(reviewer, REVIEW)
    field(page, "Vendor").click()
    press(page, "Control+a", "H", "a", "Alt+s")
    shows(page, other)
    answer(item, admin, vendor="Harbour Hardware")
    visit(reviewer, f"/items/{item.pk}")
    expect(page.locator("#problem")).to_contain_text("Vendor: “Ha”")
    press(page, "Space", "x")
    field(page, "Tax").click()
    page.keyboard.type("1.50\n")
    expect(page.get_by_text("The correction is saved.")).to_be_visible()
    assert (values_of(item)["vendor"], values_of(item)["tax"]) == ("Harbour Hardware", "1.50")


def test_undoing_a_rejection_or_an_escalation_brings_back_what_was_typed(routed, reviewer, visit):
    item, other = doubtful(routed), doubtful(routed)
    page = visit(reviewer, REVIEW)
    page.keyboard.type("44")
    for keys in (["Alt+j", "1"], ["Alt+a", *"Why?", "Enter"]):
        press(page, *keys)
        shows(page, other)
        press(page, "Alt+z")
        shows(page, item)
        expect(field(page, "Total")).to_have_value("44")
    expect(page.locator("#note")).to_have_value("Why?")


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
