"""Switching fields off and on."""

import io

import pytest

from reviewapp.models import Field, State
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import Kind
from reviewapp.schema.readings import DocumentText, FieldReading
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting.results import result_of
from reviewapp.services.intake import uploads
from reviewapp.services.learning import policy
from reviewapp.services.operations import setup
from reviewapp.services.projects import live_versions
from reviewapp.services.scoring import claims, pipeline, routing
from tests.factories import make_document
from tests.steps import bill


def set_need(project, name, need):
    policy.change(project.fields.get(name=name), None, {"need": need})
    routing.reroute(project, seconds=60)


def test_a_field_that_is_off_holds_no_item_and_finished_items_keep_it(bills):
    finished, waiting = bill(bills), bill(bills, unsure=True, total="8.00")
    set_need(bills, "total", "off")
    waiting.refresh_from_db()
    new = bill(bills, unsure=True, total="7.00")
    for item in (waiting, new):
        assert item.state == State.DONE
        assert list(result_of(item)["fields"]) == ["vendor", "tax"]
    assert result_of(finished)["fields"]["total"]["value"] == "9.00"


def test_rolling_back_gives_waiting_items_the_field_again(bills, admin):
    item = make_document(bills, sure={"vendor": 0.5}, vendor="Acme", tax="1.00", total="9.00")
    set_need(bills, "tax", "off")
    assert "tax" not in result_of(item)["fields"]
    policy.roll_back(bills.policy_changes.get(), admin)
    routing.reroute(bills, seconds=60)
    assert result_of(item)["fields"]["tax"]["value"] == "1.00"


def test_a_file_is_read_again_if_a_field_was_switched_on_meanwhile(bills):
    item, _ = uploads.add_file(bills, "a.png", io.BytesIO(b"a"))
    raw = {live_versions.live(bills): {"vendor": FieldReading(None, 0.9)}}
    content = Content(DocumentText([], [(400, 500)]))
    asked = [bills.fields.get(name="vendor").spec]
    pipeline.store(claims.take(Kind.DOCUMENTS), bills.pk, {item.pk: (content, raw)}, asked)
    item.refresh_from_db()
    assert (item.state, item.entries.count()) == (State.QUEUED, 0)


def test_one_field_stays_required(bills):
    set_need(bills, "vendor", "off")
    set_need(bills, "tax", "optional")
    with pytest.raises(Refused, match="at least one required"):
        set_need(bills, "total", "optional")
    assert bills.fields.get(name="total").need == "required"


def test_a_new_installation_starts_with_these_fields_optional(db):
    setup._seed()
    others = Field.objects.exclude(need="required").values_list("project__slug", "name", "need")
    of_invoices = ("vendor_tax_id", "po_number", "lines", "tax_lines")
    assert set(others) == {
        ("receipts", "address", "optional"),
        *(("invoices", name, "optional") for name in of_invoices),
    }
