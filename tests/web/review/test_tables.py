"""Reviewing tables, with real key presses."""

import itertools
import json

import pytest
from playwright.sync_api import expect

from reviewapp.models import Field, Item, Review
from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.tables import LINES, TRANSACTIONS
from reviewapp.services import deletion
from reviewapp.services.projects import definitions
from tests.factories import answer, make_document, make_user
from tests.web.review.screens import (
    Screen,
    field,
    is_finished,
    look,
    press,
    shows,
    signed_in,
    values_of,
)
from tests.web.review.tables import CAKE, TEA, bill, project_with, rows

REVIEW = "/projects/tables/review"


@pytest.fixture
def shop(db):
    return project_with(DOCUMENT_FIELDS["vendor"], DOCUMENT_FIELDS["total"], LINES)


def doubt_only(item, table, row, column):
    """Make the model sure of every cell but one."""
    prediction = item.predictions.get(field__name=table)
    for at, each in enumerate(prediction.reading["rows"]):
        for name, cell in each["cells"].items():
            cell["confidence"] = 0.4 if (at, name) == (row, column) else 0.99
    prediction.save()


def is_in(page, cell, text=None):
    expect(field(page, cell)).to_be_focused()
    if text is not None:
        expect(field(page, cell)).to_have_value(text)


def sum_says(page, text):
    expect(page.locator(".active .table-sum")).to_contain_text(text)


def test_correcting_joining_adding_and_removing_rows(shop, reviewer, visit):
    sound = bill(shop, TEA, CAKE, vendor="Kiosk")
    doubt_only(sound, "lines", 1, "description")
    wrapped = [("Lemon", "1", "3.00", "3.00"), ("cake", None, None, None)]
    item = bill(shop, ("Tea", "2", "4.50", "90.00"), *wrapped, ("Sum", None, None, "1.00"))
    doubt_only(item, "lines", 0, "amount")
    page = visit(reviewer, REVIEW)
    is_in(page, "Description, row 2", "Lemon cake")
    expect(page.locator(".sheet rect.active")).to_have_count(1)
    look(page)
    press(page, "Enter")  # one Enter, since it adds up

    shows(page, item)
    is_in(page, "Amount, row 1", "90.00")
    expect(page.locator(".finding")).to_have_text("2 × 4.50 is 9.00, not 90.00.")
    press(page, "Alt+Shift+Enter")
    sum_says(page, "Check row 2.")
    press(page, "Alt+k", *"9,00", "ArrowUp", "Alt+Delete")
    sum_says(page, "The rows come to 13.00, but the total is 12.00.")
    press(page, "ArrowDown", "Tab", "ArrowRight", "ArrowLeft")
    is_in(page, "Description, row 3", "cake")
    press(page, "Alt+o")
    is_in(page, "Description, row 2", "Lemon cake")
    press(page, "Alt+Delete", "Control+z", "Space", "x", "Escape")
    is_in(page, "Description, row 2", "Lemon")
    press(page, "Control+z", "Control+z", "ArrowDown", "Alt+Delete")
    sum_says(page, "agrees with the total")

    # A refused cell is named where it is, and the rest stays.
    press(page, "Alt+Enter", *"Gift?", "Tab", *"one", "Tab", "Tab", "0", "Enter")
    is_in(page, "Quantity, row 3", "one")
    expect(page.locator(".finding")).to_contain_text("Quantity: “one” is not a number.")
    press(page, "1")
    page.reload()
    sum_says(page, "agrees with the total")
    look(page)
    press(page, "Enter")
    is_finished(page)
    expected = rows(TEA, CAKE, ("Gift?", "1", None, "0.00"))
    assert (values_of(sound)["lines"], values_of(item)["lines"]) == (rows(TEA, CAKE), expected)

    press(page, "Alt+z")
    shows(page, item)
    page.context.set_offline(True)
    press(page, "Control+Home", *"Chai", "Enter")
    expect(page.locator("#problem")).to_contain_text("Your answers are kept")
    page.context.set_offline(False)
    press(page, "Enter")
    is_finished(page)
    expected[0]["description"] = "Chai"
    assert values_of(item)["lines"] == expected

    # The finished item's page. A sum that differs needs a second Enter.
    visit(reviewer, f"/items/{item.pk}")
    expect(page.locator(".history")).to_contain_text("Row 1, amount: 90.00 → 9.00")
    page.locator(".cells").get_by_text("0.00", exact=True).click()
    press(page, "5", "Enter")
    expect(page.locator(".active .field-problem")).to_contain_text("press Enter again")
    look(page)
    press(page, "Enter")
    expect(page.locator(".history")).to_contain_text("Row 3, amount: 0.00 → 5.00")


def test_a_blind_table_is_keyed_and_pasted_and_an_optional_one_is_offered(shop, reviewer, visit):
    blind = bill(shop, TEA, CAKE, total="77.70", sure=0.5)
    Item.objects.filter(pk=blind.pk).update(is_audit=True, is_blind=True)
    shop.fields.filter(name="lines").update(need=Field.Need.OPTIONAL)
    passed, taken = (
        bill(shop, TEA, CAKE, vendor=name, sure={"lines": 0.5, "vendor": 0.5}) for name in "AB"
    )
    page = visit(reviewer, REVIEW)
    shows(page, blind)
    assert not any(text in page.content() for text in ("Lemon", "77.70"))
    press(page, *"Cafe", "Enter", *"14", "Enter", "Enter")
    expect(page.locator(".active .field-problem")).to_contain_text("Type or paste the rows")
    press(page, *"Tea", "Enter", "2", "Tab", *"4.5", "Tab", "9", "Enter")
    is_in(page, "Description, row 2", "")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    copied = 'Amount\tSKU\tDescription\r\n3,00\t7\t"Lemon\n""cake"""\r\n2\t8\t12" plate\r\n'
    page.evaluate("(text) => navigator.clipboard.writeText(text)", copied)
    press(page, "Control+v")
    sum_says(page, "The rows come to 14.00, which agrees")
    expect(page.locator(".active .stored")).to_contain_text("no column here: SKU")
    page.evaluate("navigator.clipboard.writeText('2\\n\\n1\\n')")  # a column with a gap
    press(page, "ArrowUp", "ArrowRight", "Control+v", "Enter")

    shows(page, passed)
    pasted = [('Lemon "cake"', None, None, "3.00"), ('12" plate', "1", None, "2.00")]
    assert values_of(blind)["lines"] == rows(TEA, *pasted)
    expect(page.locator(".cells tbody tr")).to_have_count(0)
    expect(page.get_by_role("button", name="2 rows as read")).to_be_visible()
    press(page, "Enter")
    shows(page, taken)
    press(page, "Enter")
    is_finished(page)
    press(page, "Alt+z")
    shows(page, taken)
    press(page, "Alt+t", "Alt+1")
    sum_says(page, "agrees")
    press(page, "Enter", "Enter")
    is_finished(page)
    assert (values_of(passed)["lines"], values_of(taken)["lines"]) == (None, rows(TEA, CAKE))


def test_a_long_statement_opens_on_the_row_that_breaks_the_balance(db, visit):
    ends = (FieldSpec(f"{end}_balance", FieldType.AMOUNT) for end in ("opening", "closing"))
    project = project_with(*ends, TRANSACTIONS)
    # Long enough to pass the 64 KiB that a browser sends in the background.
    printed = [
        ("2024-03-01", f"Überweisung {n} " + "für Miete " * 20, "10.00", f"{100 + 10 * n}.00")
        for n in range(1, 201)
    ]
    right, read = (rows(*printed, table=TRANSACTIONS) for _ in range(2))
    read[156]["amount"] = "70.00"
    item = make_document(
        project, opening_balance="100.00", closing_balance="2100.00", transactions=read
    )
    following = make_document(project, opening_balance="1.00", sure=0.5)
    page = visit(make_user("clerk", "reviewer", [project]), REVIEW)
    is_in(page, "Amount, row 157", "70.00")
    expect(field(page, "Amount, row 157")).to_be_in_viewport()
    running = page.locator("tr:has(.value) .running")
    expect(running).to_have_text("1730.00")
    press(page, "1")
    expect(running).to_have_text("1661.00")
    press(page, "0")
    sum_says(page, "agrees with the closing balance")
    press(page, "Enter")
    shows(page, following)
    saved = values_of(item)["transactions"]
    assert [row["amount"] for row in saved] == [row["amount"] for row in right]


def test_escalated_rows_are_offered_to_the_next_reviewer(shop, reviewer, admin):
    item = bill(shop, TEA)
    typed = json.dumps(rows(TEA, ("<b>Scone</b>", "1", None, "3,00")))
    Screen.open(signed_in(reviewer), shop).then("escalate", {"lines": typed}, note="Is it?")
    screen = Screen.open(signed_in(admin), shop)
    assert "2 rows typed by reviewer" in screen.text
    assert "&lt;b&gt;Scone" in screen.text
    assert json.loads(screen.form["value.lines"]) == rows(TEA)
    deletion.delete(item.pk)
    assert Review.objects.get().typed_rows == {}


def test_what_is_not_a_list_of_rows_is_refused(shop, reviewer):
    item = bill(shop, TEA)
    screen = Screen.open(signed_in(reviewer), shop)
    malformed = ["[", "{}", "[1]", '[{"amount": 9}]', "[" * 100_000]
    for action, sent in itertools.product(("answer", "tables", "escalate"), malformed):
        reply = screen.post(action, {"lines": sent}, note="Why?")
        assert "list of rows" in reply.json()["problems"]["lines"]
    assert not item.reviews.exists()


def test_the_queue_a_twin_and_a_held_item_show_tables(shop, reviewer, admin):
    definitions.add_field(shop, DOCUMENT_FIELDS["date"])
    answer(bill(shop, TEA, CAKE, date="2024-03-15"), reviewer)
    item = bill(shop, TEA, date="2024-03-15")
    client = signed_in(reviewer)
    assert "Rows do not add up" in client.get("/projects/tables/queue").content.decode()
    assert '<td class="text">Lemon cake</td>' in Screen.open(client, shop).text
    assert '<td class="amount">9.00</td>' in signed_in(admin).get(f"/items/{item.pk}").text
