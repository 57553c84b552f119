from playwright.sync_api import expect

from tests.factories import accept_by_hand, make_image
from tests.review.screens import doubtful, values_of

REVIEW = "/projects/receipts/review"


def shows(page, item):
    expect(page.locator(".desk")).to_have_attribute("data-item", str(item.pk))


def is_finished(page):
    expect(page.get_by_role("heading", name="Nothing to review")).to_be_visible()


def test_accepting_takes_one_key_and_fixing_the_value_plus_one(routed, reviewer, visit):
    first, second = doubtful(routed), doubtful(routed)
    page = visit(reviewer, REVIEW)
    expect(page.get_by_label("Total", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    shows(page, second)
    page.keyboard.type("12,34")
    page.keyboard.press("Enter")
    is_finished(page)
    assert (values_of(first)["total"], values_of(second)["total"]) == ("9.00", "12.34")
    assert [each.field.name for each in second.reviews.get().decisions.all()] == ["total"]
    assert 0 < second.reviews.get().seconds < 30


def test_number_keys_toggle_labels(elog, reviewer, visit):
    accept_by_hand(elog)
    elog.refresh_from_db()
    item = make_image(elog, {"Plot": [0.9] * 60 + [0.1] * 40})
    page = visit(reviewer, "/projects/elog/review")
    expect(page.locator(".label.waiting")).to_contain_text("C 0.")
    for key in ("3", "6", "Enter"):
        page.keyboard.press(key)
    is_finished(page)
    assert [name for name, value in values_of(item).items() if value] == ["Photograph"]
