"""Creating projects, and renaming, reordering, switching off and removing them and their fields."""

import io

import pytest
from django.core.files.storage import default_storage

from reviewapp.models import Field, Item, Project, State
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.services.common import storage
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import batches
from reviewapp.services.exporting.results import result_of
from reviewapp.services.intake import uploads
from reviewapp.services.learning import policy
from reviewapp.services.operations import removal
from reviewapp.services.projects import definitions
from tests.factories import accept_by_hand, answer, make_document
from tests.steps import bill


def new_project(site, name, fields, **more):
    form = {"name": name, "kind": "documents", "form-TOTAL_FORMS": 8, "form-INITIAL_FORMS": 0}
    form |= {f"form-{row}-type": "text" for row in range(8)}
    for row, (field, kind) in enumerate(fields.items()):
        form |= {f"form-{row}-name": field, f"form-{row}-type": kind}
    return site.post("/new-project", form | more, follow=True).text


def test_built_in_fields_are_recognised_as_people_type_them(site):
    new_project(site, "Orders", {"Vendor": "text", "Invoice number": "text", "TOTAL": "text"})
    for name in ("Due-Date", "PO number", "vat_id"):
        site.post("/projects/orders/fields", {"name": name, "type": "text"})
    assert [(each.name, each.type, each.title) for each in Field.objects.all()] == [
        ("vendor", "text", "Vendor"),
        ("invoice_number", "text", "Invoice number"),
        ("total", "amount", "Total"),
        ("due_date", "date", "Due date"),
        ("po_number", "text", "PO number"),
        ("vat_id", "text", "VAT ID"),
    ]
    refused = site.post("/projects/orders/fields", {"name": "Tax", "type": "date"})
    assert "built-in field of the type amount" in refused.text


def test_any_name_gets_a_short_name_and_refusals_are_sentences(site):
    for _ in range(2):
        new_project(site, "請求書", {"Total": "amount"})
    assert list(Project.objects.values_list("slug", flat=True)) == ["project", "project-2"]
    assert "“project” already exists" in new_project(site, "A", {"b": "text"}, slug="project")
    assert "A short name has 1 to 50" in new_project(site, "A", {"b": "text"}, slug="a b")
    with pytest.raises(Refused, match=r"^Ensure the error target is less than"):
        policy.change(Project.objects.first(), None, {"target_error": 0.9})


@pytest.mark.django_db(transaction=True)
def test_fields_are_renamed_reordered_and_switched_off_on_their_page(bills, admin, visit):
    item, page = bill(bills), visit(admin, "/projects/bills/fields")
    policy.change(bills.fields.get(name="vendor"), admin, {"need": "optional"})  # in another tab
    page.get_by_label("Title of Tax").select_text()
    page.keyboard.type("VAT")
    page.keyboard.press("Tab")
    page.keyboard.type("Of")
    with page.expect_navigation():
        page.get_by_role("button", name="Move Total up").click()
    page.get_by_label("Title of Total").press("End")
    with page.expect_navigation():
        page.keyboard.type(" due\n")
    assert [(each.title, each.need) for each in bills.fields.all()] == [
        ("Vendor", "optional"),
        ("Total due", "required"),
        ("VAT", "off"),
    ]
    assert set(result_of(item)["fields"]) == {"vendor", "tax", "total"}
    assert bills.policy_changes.latest("pk").after == {"need": "off"}


def test_a_field_is_removed_only_while_that_loses_nothing(bills, site):
    bill(bills)
    typo = definitions.add_field(bills, FieldSpec("totl", FieldType.TEXT))
    accept_by_hand(bills)  # so that the item is not drawn for an audit
    typo_path = f"/projects/bills/fields/{typo.pk}"
    waiting = make_document(bills, sure={"totl": 0.5}, vendor="Acme", total="8.00")
    assert waiting.state == State.REVIEW
    site.post(typo_path, {"remove": ""})
    waiting.refresh_from_db()
    assert (waiting.state, len(result_of(waiting)["fields"])) == (State.DONE, 3)

    tax = bills.fields.get(name="tax")
    refused = site.post(f"/projects/bills/fields/{tax.pk}", {"remove": ""}, follow=True)
    assert "which removing it would destroy" in refused.text
    assert bills.fields.count() == 3


def test_a_project_is_renamed_moved_and_switched_off(receipts, bills, site):
    site.post("/projects/bills/settings", {"card": "project", "name": "Old bills", "place": 1})
    bills.refresh_from_db()
    assert [each.name for each in Project.objects.all()] == ["Old bills", "Receipts"]
    assert "Switched off" in site.get("/").text
    with pytest.raises(Refused, match="switched off"):
        uploads.add_file(bills, "a.png", io.BytesIO(b"a"))


def test_removing_a_project_names_what_is_lost_and_then_leaves_nothing(bills, admin, site):
    path, paid = "/projects/bills/settings/remove", bill(bills)
    batches.close(bills, admin)
    before = site.get(path).context["losses"]
    answer(paid, admin, total="5.00")
    stale = site.post(path, {"slug": "bills", "loss": before})
    assert "the project has changed" in stale.text
    assert "Corrections that no batch has listed yet: 1" in stale.text
    losses = stale.context["losses"]
    assert "Nothing was removed" in site.post(path, {"slug": "bill", "loss": losses}).text

    site.post(path, {"slug": "bills", "loss": losses})
    assert site.get("/projects/bills/").status_code == 404
    assert site.get(f"/items/{paid.pk}").status_code == 404
    for _ in range(3):
        removal.delete_removed()
    assert not (Project.objects.exists() or Item.objects.exists())
    assert not default_storage.exists(storage.original_name(paid))
