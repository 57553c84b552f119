"""Saving a settings page that was opened before someone else's change."""

import html
import re

import pytest

from reviewapp.services.learning import policy
from tests.factories import make_user
from tests.steps import set_costs

pytestmark = pytest.mark.django_db(transaction=True)


def type_and_save(page, name, text):
    box = page.locator(f"input[name={name}]")
    if not box.is_visible():
        page.get_by_text("More settings").click()
    box.select_text()
    box.press_sequentially(text)
    with page.expect_navigation():
        box.press("Enter")


def test_tuning_keeps_what_was_set_meanwhile_and_asks_about_a_conflict(receipts, admin, visit):
    page, total = visit(admin, "/projects/receipts/tuning"), receipts.fields.get(name="total")
    policy.change(receipts, admin, {"amount_limit": 500})
    policy.change(total, admin, {"always_review": True})
    type_and_save(page, "target_error", "3")
    receipts.refresh_from_db()
    total.refresh_from_db()
    assert (receipts.target_error, receipts.amount_limit, total.always_review) == (0.03, 500, True)

    policy.change(receipts, admin, {"amount_limit": 100})
    type_and_save(page, "amount_limit", "900")
    assert page.get_by_text("changed to “100.00” after you opened").first.is_visible()
    receipts.refresh_from_db()
    assert receipts.amount_limit == 100
    type_and_save(page, "amount_limit", "900")
    receipts.refresh_from_db()
    assert receipts.amount_limit == 900


def test_settings_and_people_keep_what_was_set_meanwhile(bills, admin, reviewer, visit):
    ann, bob = make_user("ann"), make_user("bob")
    set_costs(bills, admin, rate=36, error=5)
    page = visit(admin, "/projects/bills/settings")
    set_costs(bills, admin, rate=40, error=5)
    type_and_save(page, "error_cost", "7")
    assert list(bills.costs.values_list("hourly_rate", "error_cost"))[-1] == (40, 7)

    bills.members.set([ann])
    page.get_by_label("bob").check()
    with page.expect_navigation():
        page.get_by_role("button", name="Save the members").click()
    assert set(bills.members.all()) == {ann, bob}

    visit(admin, f"/people/{ann.pk}")
    ann.is_active = False
    ann.save()
    type_and_save(page, "username", "anna")
    ann.refresh_from_db()
    assert (ann.username, ann.is_active) == ("anna", False)


def test_learning_keeps_an_architecture_that_was_chosen_meanwhile(receipts, site):
    path = "/projects/receipts/learning"
    [shown] = re.findall(r'name="shown" value="(.*?)"', site.get(path).text)
    site.post(f"{path}/architecture", {"architecture": "bilstm-char"})
    site.post(f"{path}/architecture", {"architecture": "default", "shown": html.unescape(shown)})
    receipts.refresh_from_db()
    assert receipts.architecture == "bilstm-char"
