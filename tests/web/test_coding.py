"""Coding in a real browser: from the Fields page and the vendor list to the review screen."""

from playwright.sync_api import expect

from reviewapp.models import Item
from tests.factories import accept_by_hand, answer
from tests.services.coding.accounts import add_account, import_rows
from tests.services.vendors.pages import BAKERY, GARAGE, IBAN, entry, scan
from tests.web.review.screens import REVIEW, Screen, field, is_finished, press, shows, signed_in


def test_an_admin_sets_up_coding_and_a_reviewer_codes_by_typing(receipts, admin, visit):
    page = visit(admin, "/projects/receipts/fields")
    page.locator("#id_name").fill("account")
    page.locator("#id_type").select_option("choice")
    page.get_by_role("button", name="Add", exact=True).click()
    listed = "0420 Büro\n4530\tVehicle </script>\n4930 Office supplies\n4940 Office books"
    page.get_by_label("Paste or type the list").fill(listed)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved 4 choices.")).to_be_visible()

    page = visit(admin, "/projects/receipts/vendors")
    rows = f"ID;Name;IBAN;Account;Town\n1;Falcon Motors;{IBAN};4530\n2;Kite;;0420\n3;Bad;;1\n"
    file = {"name": "v.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    page.get_by_label("Import the vendor list").set_input_files(file)
    page.get_by_role("button", name="Import", exact=True).click()
    for text in ("2 added", "Row 4: account: “1” is not on this field's list."):
        expect(page.get_by_text(text)).to_be_visible()

    accept_by_hand(receipts)
    new = scan(receipts, BAKERY, vendor="Rye Street Bakery GmbH")
    page = visit(admin, REVIEW)
    shows(page, new)
    account, options = page.get_by_role("combobox", name="Account"), page.get_by_role("option")
    expect(account).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_text("Type a code or a name")).to_be_visible()
    page.keyboard.type("93")
    press(page, "Enter")
    expect(page.get_by_text("“93” is not on this field's list.")).to_be_visible()
    press(page, "Escape")
    page.keyboard.type("buro")
    expect(options).to_have_text(["0420 Büro"])
    press(page, "Escape")
    page.keyboard.type("offi")
    expect(options).to_have_text(["4930 Office supplies", "4940 Office books"])
    press(page, "ArrowDown", "Enter")
    is_finished(page)
    assert entry(new, "account").value == "4940"
    press(page, "Alt+z")
    shows(page, new)
    expect(account).to_have_value("4940")
    expect(page.locator(".choice-name")).to_have_text("Office books")
    page.keyboard.type("veh")
    press(page, "Enter")
    is_finished(page)
    assert entry(new, "account").value == "4530"

    unnamed = scan(receipts, f"{BAKERY}\nRolls", sure=0.5)
    page = visit(admin, REVIEW)
    shows(page, unnamed)
    field(page, "Vendor").fill("Kite")
    press(page, "Enter")
    expect(account).to_have_value("0420")

    # The account passed for Falcon Motors, but the document is Kite's.
    wrong = scan(receipts, f"{GARAGE}\n9.00", vendor="Falcon Motors", total="9.00")
    page = visit(admin, f"/items/{wrong.pk}")
    shows(page, wrong)
    field(page, "Vendor").fill("Kite")
    expect(page.get_by_text("chosen for the vendor that you changed")).to_be_visible()
    press(page, "Enter")
    expect(page.get_by_text("“Kite” usually has 0420.")).to_be_visible()
    expect(account).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_text("The correction is saved.")).to_be_visible()
    assert (entry(wrong, "account").value, entry(wrong, "account").answered) == ("4530", True)

    page = visit(admin, f"/projects/receipts/vendors/{receipts.vendors.get(code='2').pk}")
    expect(page.get_by_text("Answers since: 4530 (1)")).to_be_visible()
    page.get_by_role("button", name="Keep 0420").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    expect(page.get_by_text("no longer passes by itself")).to_have_count(0)
    page.get_by_label("Default for Account").fill("office supplies")
    press(page, "Enter")
    expect(page.get_by_text("Default 4930")).to_be_visible()


def test_a_blind_audit_shows_the_same_screen_whatever_is_predicted(receipts, admin):
    add_account(receipts)
    import_rows(receipts, admin, "1,Falcon Motors,,,4530")
    answer(scan(receipts, GARAGE, vendor="Falcon Motors"), admin, account="4940")
    item = scan(receipts, GARAGE, vendor="Falcon Motors")
    Item.objects.filter(pk=item.pk).update(is_blind=True)
    screen = Screen.open(signed_in(admin), receipts)
    assert [screen.text.count(f'"{code}"') for code in ("4530", "4930", "4940")] == [1, 1, 1]
    assert "default" not in screen.text and screen.form["value.account"] == ""
    assert "choices" not in screen.post("check", {"vendor": "Falcon Motors"}).json()
    typed = {each.name: "-" for each in receipts.fields.all()} | {"account": "4530"}
    screen.then(values=typed)
    outcome = item.outcomes.get(field__name="account")
    assert (outcome.blind, outcome.wrong) == (True, False)


def test_an_older_tab_does_not_overwrite_a_list(receipts, site):
    account = add_account(receipts)
    path = f"/projects/receipts/fields/{account.pk}/choices"
    version = site.get(path).context["version"]
    assert site.post(path, {"version": version, "choices": "1 One"}).status_code == 302
    refused = site.post(path, {"version": version, "choices": "2 Two"}).text
    assert "was changed after you opened it" in refused and "2 Two" in refused
    assert list(map(str, account.choices.all())) == ["1 One"]
