"""What every page does with messages, errors and failed requests."""

import pytest
from playwright.sync_api import expect

from tests.factories import make_user

pytestmark = pytest.mark.django_db(transaction=True)


def test_confirmations_and_errors_are_in_view(bills, reviewer, admin, visit):
    for number in range(30):
        make_user(f"person-{number}")
    page = visit(admin, "/projects/bills/settings")
    page.get_by_role("button", name="Save the members").click()
    expect(page.get_by_text("Saved the members.")).to_be_in_viewport()

    visit(admin, "/people")
    page.get_by_label("Username").press_sequentially("ann")
    page.get_by_label("Password").press_sequentially("password\n")
    expect(page.get_by_text("too common")).to_be_in_viewport()


def test_a_page_says_when_the_server_or_the_sign_in_is_gone(receipts, admin, visit):
    page = visit(admin, "/projects/receipts/")
    warning = page.locator("#connection")
    page.context.set_offline(True)
    expect(warning).to_contain_text("not answering", timeout=30_000)
    page.context.set_offline(False)
    expect(warning).to_be_hidden(timeout=30_000)

    visit(admin, "/projects/receipts/tuning")
    page.context.clear_cookies()
    page.locator("input[name=target_error]").press("ArrowUp")
    expect(warning).to_contain_text("signed out", timeout=30_000)
    expect(warning.get_by_role("link", name="Sign in")).to_be_visible()
