"""Keys and clicks reach what the person means, and nothing else."""

from playwright.sync_api import expect

from reviewapp.models import Review
from reviewapp.schema.readings import Candidate
from reviewapp.schema.reasons import Reason
from tests.factories import accept_by_hand, make_document, make_image
from tests.web.review.screens import (
    REVIEW,
    doubtful,
    field,
    is_finished,
    press,
    press_again_on_next_screen,
    shows,
    values_of,
)


def test_the_queue_and_the_split_page_take_keys_and_the_queue_fits_a_phone(routed, reviewer, visit):
    name = "2024-03-15 scan of the receipt from the bakery.png"
    item = make_document(routed, sure=0.5, vendor="Bakery", intake_options={"name": name})
    doubtful(routed)
    page = visit(reviewer, "/projects/receipts/queue")
    page.get_by_role("searchbox").click()
    press(page, *"bakery", "Tab")
    expect(page.get_by_role("combobox", name="Field")).to_be_focused()
    press(page, "Shift+Tab", "Enter")
    expect(page.locator(".items tbody tr")).to_have_count(1)

    page.set_viewport_size({"width": 375, "height": 700})
    cut_off = "(cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length"
    assert page.locator("html, .card, .items td").evaluate_all(cut_off) == 0

    visit(reviewer, f"/items/{item.pk}/split")
    page.get_by_role("link", name="Cancel").focus()
    press(page, "Tab", "Enter")
    expect(page.locator("#problem")).to_contain_text("A split needs 2")


def test_a_double_press_saves_one_image(elog, reviewer, visit):
    accept_by_hand(elog)
    first, second = (make_image(elog, {"Plot": [0.9] * 60 + [0.1] * 40}) for _ in range(2))
    page = visit(reviewer, "/projects/elog/review")
    press_again_on_next_screen(page)
    press(page, "Enter")
    shows(page, second)
    press(page, "6", "Enter")
    is_finished(page)
    assert (values_of(first)["Photograph"], Review.objects.count()) == (False, 2)
    assert second.reviews.get().decisions.count() == 2


def test_arrows_space_and_a_click_on_the_margin_destroy_nothing(routed, reviewer, visit):
    address = "1 High Street, Upper Long Village on the River, Far County"
    readings = {"address": {"alternatives": [Candidate("Elsewhere", 0.2, [0])]}}
    first = doubtful(routed)
    item = make_document(routed, sure={"address": 0.5}, address=address, readings=readings)
    routed.items.get(pk=item.pk).entries.filter(field__name="address").update(
        route="review", waiting=True, value=address
    )
    page = visit(reviewer, REVIEW)
    press(page, "Enter")
    shows(page, item)
    press(page, "Space", "Home", "ArrowDown")
    expect(field(page, "Address")).to_have_value(address)
    press(page, "Control+a", *"2 Ma", "ArrowDown", "ArrowUp", "End")
    page.locator(".scroller").click(position={"x": 3, "y": 3})
    press(page, "z")
    page.locator(".scroller").focus()  # as Tab would
    press(page, "e")
    expect(field(page, "Address")).to_have_value("2 Maze")
    assert first.reviews.count() == 1


def test_enter_does_not_pass_a_field_that_no_model_has_learned(routed, reviewer, visit):
    readings = {"total": {"reasons": [Reason.UNTRAINED]}}
    item = make_document(routed, vendor="Acme", readings=readings)
    page = visit(reviewer, REVIEW)
    expect(field(page, "Total")).to_have_attribute("placeholder", "")
    press(page, "Enter")
    expect(page.locator(".field.refused")).to_contain_text("Type the value")
    press(page, "Alt+x")
    is_finished(page)
    assert item.entries.get(answered=True).value is None
