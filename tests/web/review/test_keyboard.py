from playwright.sync_api import expect

from reviewapp.schema.readings import Candidate
from tests.factories import accept_by_hand, answer, make_document, make_image
from tests.web.review.screens import (
    REVIEW,
    audit,
    doubtful,
    field,
    is_finished,
    press,
    shows,
    values_of,
)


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
    item = make_image(elog, {"Plot": [0.9] * 60 + [0.1] * 40})
    page = visit(reviewer, "/projects/elog/review")
    expect(page.locator(".label.waiting")).to_contain_text("C 0.")
    for key in ("3", "6", "Enter"):
        page.keyboard.press(key)
    is_finished(page)
    assert [name for name, value in values_of(item).items() if value] == ["Photograph"]


def test_other_values_and_words_on_the_page_fill_a_field(routed, reviewer, visit):
    readings = {"total": {"alternatives": [Candidate("7.50", 0.2, [0])]}}
    item = make_document(routed, sure=0.5, readings=readings, address="1 High Street", total="9.00")
    page = visit(reviewer, REVIEW)
    press(page, "Alt+r")
    sheet = page.locator(".sheet").bounding_box()
    x, y = sheet["x"] + sheet["width"] * (1 - 0.15), sheet["y"]
    page.mouse.move(x, y + sheet["height"] * 0.35)
    page.mouse.down()
    page.mouse.move(x, y + sheet["height"] * 0.6)
    page.mouse.up()
    expect(page.get_by_label("Vendor", exact=True)).to_have_value("High Street")
    press(page, "Enter", "Alt+x", "Enter", "Enter", "Enter", "Enter", "ArrowDown", "Enter")
    is_finished(page)
    present = {name: value for name, value in values_of(item).items() if value}
    assert present == {"vendor": "High Street", "total": "7.50"}


def test_a_bad_date_is_refused_beside_its_field_and_other_edits_stay(routed, reviewer, visit):
    item = make_document(routed, sure={"date": 0.5, "total": 0.5}, date="2024-03-15", total="9.00")
    page = visit(reviewer, REVIEW)
    page.keyboard.type("banana\n12\n")
    expect(page.locator("[data-field=date].active .field-problem")).to_contain_text("banana")
    expect(page.locator("#screen")).not_to_have_attribute("aria-busy", "true")
    page.keyboard.type("1 May 2024\n")
    is_finished(page)
    assert (values_of(item)["date"], values_of(item)["total"]) == ("2024-05-01", "12.00")


def test_a_blind_audit_needs_an_answer_for_every_field(receipts, reviewer, visit):
    item = audit(make_document, receipts, blind=True, total="9.00")
    page = visit(reviewer, REVIEW)
    press(page, "Enter")
    expect(page.locator("[data-field=vendor].active.refused")).to_be_visible()
    page.keyboard.type("-\n" * 6 + "9\n")
    is_finished(page)
    assert item.reviews.get().kind == "blind"


def test_enter_alone_does_not_confirm_a_changed_iban(invoices, reviewer, visit):
    accept_by_hand(invoices)
    answer(doubtful(invoices, vendor="Acme", iban="DE89370400440532013000", total="1"), reviewer)
    item = doubtful(invoices, sure=0.99, vendor="Acme", iban="GB82WEST12345698765432")
    page = visit(reviewer, "/projects/invoices/review")
    press(page, "Enter", "Enter")
    expect(page.locator(".field.refused")).to_contain_text("DE89370400440532013000")
    assert not item.reviews.exists()
    press(page, "Alt+c", "Enter")
    is_finished(page)


def test_triage_by_keyboard_and_splitting_by_boxes(routed, reviewer, visit):
    first, second = doubtful(routed), doubtful(routed)
    page = visit(reviewer, REVIEW)
    press(page, "?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    press(page, "Escape", "Alt+j", "2")
    shows(page, second)
    press(page, "Alt+z")
    shows(page, first)
    press(page, "Alt+p")
    page.wait_for_url("**/split")
    sheet = page.locator(".drawable").bounding_box()
    for top, bottom in ((0.01, 0.3), (0.31, 0.9)):
        page.mouse.move(sheet["x"] + 5, sheet["y"] + sheet["height"] * top)
        page.mouse.down()
        page.mouse.move(sheet["x"] + sheet["width"], sheet["y"] + sheet["height"] * bottom)
        page.mouse.up()
    page.get_by_role("button", name="Split into 2 parts").click()
    shows(page, second)
    assert first.parts.count() == 2


def test_an_unsure_optional_value_is_left_empty_and_offered(routed, reviewer, visit):
    routed.fields.filter(name="address").update(need="optional")
    sure = {"address": 0.5, "total": 0.5}
    passed, used = (
        make_document(routed, sure=sure, address="1 High St", total="9.00") for _ in "12"
    )
    page = visit(reviewer, REVIEW)
    expect(field(page, "Address")).to_have_attribute("placeholder", "Optional, left empty")
    press(page, "Enter")
    shows(page, used)
    page.get_by_role("button", name="1 High St").click()
    press(page, "Enter", "Enter")
    is_finished(page)
    assert [values_of(item)["address"] for item in (passed, used)] == [None, "1 High St"]
    assert not passed.entries.get(field__name="address").answered
