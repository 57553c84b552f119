"""E-invoices through the real engine, in a project that has no certificate."""

import io

import pytest

from reviewapp.models import Field, Item, Outcome, State, VendorHold
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.schema.reasons import Reason
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import uploads
from reviewapp.services.learning import evidence, forecasting, refitting
from reviewapp.services.projects import definitions, live_versions
from reviewapp.services.reporting import report
from reviewapp.services.review import splitting
from reviewapp.services.scoring import claims, pipeline, routing
from tests.factories import answer
from tests.worker.einvoices.samples import IBAN, OTHER_IBAN, VALUES, cii, hybrid, ubl
from worker import engine

NO_IBAN = ("(58)", "(59)")


def receive(project, data):
    item, _ = uploads.add_file(project, "invoice.xml", io.BytesIO(data))
    pipeline.score_claim(engine, claims.take(Kind.DOCUMENTS))
    return Item.objects.get(pk=item.pk)


def numbered(day, *changes):
    return ubl(("R-1042", f"R-{day}"), ("2024-03-05", f"2024-03-{day:02}"), *changes)


def asked(item):
    entries = item.entries.filter(waiting=True)
    return {each.field.name: set(each.reasons) - {Reason.EXACT} for each in entries}


def test_a_sound_einvoice_finishes_untouched_and_outside_the_promise(invoices, site):
    item = receive(invoices, ubl(NO_IBAN))
    assert (item.state, item.is_audit) == (State.DONE, False)
    values = dict(item.entries.values_list("field__name", "value"))
    assert values.items() <= (VALUES | {"iban": None}).items()

    totals = report.build(invoices).totals
    assert (totals["items_untouched"], totals["items_exact"], totals["wrong_values"]) == (1, 1, 0)
    assert totals["items_with_unchecked_values"] == 0
    forecast = forecasting.current(invoices)
    assert (forecast.untouched, forecast.values_checked) == (1, 0)
    for path in (f"/items/{item.pk}", f"/items/{item.pk}/pages/0", "/projects/invoices/report"):
        assert site.get(path).status_code == 200
    download = site.get(f"/items/{item.pk}/file")
    assert download["Content-Type"] == "application/octet-stream"
    with pytest.raises(Refused, match="one e-invoice"):
        splitting.parts_of(item, [], {0: [(0, 0, 1, 0.5), (0, 0.5, 1, 1)]})


def test_a_first_iban_is_asked_once_and_a_changed_one_again(invoices, admin):
    first, second = (receive(invoices, numbered(day)) for day in (1, 2))
    assert asked(first) == asked(second) == {"iban": {Reason.FIRST_IBAN}}
    answer(first, admin)
    assert not Outcome.objects.exists()
    routing.reroute(invoices)
    second.refresh_from_db()
    assert second.state == receive(invoices, numbered(3)).state == State.DONE
    changed = receive(invoices, numbered(4, (IBAN, OTHER_IBAN)))
    assert asked(changed) == {"iban": {Reason.CHANGED_IBAN}}

    # Nearly the same name, on the same page, with the same account: another firm.
    other = receive(invoices, numbered(5, ("Tea GmbH", "Teas GmbH"), ("DE136695976", "DE1")))
    assert (other.vendor, asked(other)) == ("Łąka Teas GmbH", {"iban": {Reason.FIRST_IBAN}})


def test_checks_ask_only_for_the_values_in_question(invoices):
    receive(invoices, ubl(NO_IBAN))
    assert asked(receive(invoices, cii(NO_IBAN))) == {"total": {Reason.DUPLICATE}}
    wrong = numbered(1, NO_IBAN, ("PayableAmount(119", "PayableAmount(191"))
    assert asked(receive(invoices, wrong)).keys() == {"total", "amount_due"}
    invoices.amount_limit = 110
    invoices.save()
    invoices.fields.filter(name="date").update(always_review=True)
    held = receive(invoices, numbered(2, NO_IBAN))
    assert asked(held).keys() == {"date", "total", "amount_due"}

    # Routing again uses the stored values.
    invoices.amount_limit = None
    invoices.save()
    invoices.fields.update(always_review=False, manual_threshold=0.99)
    refitting.recertify(invoices.pk)
    routing.reroute(invoices)
    held = Item.objects.get(pk=held.pk)
    assert held.state == State.DONE
    specs = [field.spec for field in invoices.fields.all()]
    assert all(each.is_exact for each in engine.predict(held.reading.content, specs, None).values())


def test_a_vendor_whose_xml_people_correct_is_held_until_it_is_right(invoices, admin):
    for day in (1, 2):
        answer(receive(invoices, numbered(day, NO_IBAN)), admin, due_date="2024-05-01")
    for day in range(3, 13):
        item = receive(invoices, numbered(day, NO_IBAN))
        assert asked(item) == {"due_date": {Reason.VENDOR_CORRECTED}}
        answer(item, admin)
    refitting.refit(invoices.pk)
    assert not VendorHold.objects.exists() and not invoices.withdrawals.exists()


def test_only_a_field_read_from_the_page_gives_evidence(invoices, admin):
    definitions.add_field(invoices, FieldSpec("tax_currency", FieldType.CURRENCY))
    invoices.fields.filter(name="tax_currency").update(need=Field.Need.REQUIRED)
    item = receive(invoices, ubl(NO_IBAN))
    assert item.is_audit
    answer(item, admin)
    assert [each.field.name for each in Outcome.objects.all()] == ["tax_currency"]
    fields = list(invoices.fields.all())
    audits = evidence.load(live_versions.live(invoices), invoices, fields).audits
    assert (audits.answered.sum(), audits.exact.sum()) == (1, len(fields) - 1)


def test_a_person_sees_both_sides_of_a_disagreement(invoices, site):
    item = receive(invoices, hybrid(cii((IBAN, OTHER_IBAN))))
    assert asked(item) == {"iban": {Reason.XML_DIFFERS, Reason.FIRST_IBAN}}
    screen = site.get(f"/projects/invoices/review?item={item.pk}").text
    assert f"In the XML: <strong>{OTHER_IBAN}" in screen
    assert f"On the page: <strong>{IBAN}" in screen
