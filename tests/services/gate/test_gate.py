"""The gate, through the real services."""

import io
import random

import numpy as np
import pytest

from reviewapp.models import Closure, Entry, Item, Project
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.schema.reasons import Reason
from reviewapp.services.gate import audit_sampling
from reviewapp.services.intake import uploads
from reviewapp.services.learning import policy, refitting
from reviewapp.services.projects import definitions, live_versions
from reviewapp.services.review import queue, reviews
from reviewapp.services.scoring import routing
from tests.factories import accept_by_hand, answer, make_document, make_image


@pytest.fixture
def totals(db, plain_prior):
    """One field and a lax target, so that a few dozen answers certify it."""
    random.seed(1)
    project = definitions.create("totals", Kind.DOCUMENTS, [FieldSpec("total", FieldType.AMOUNT)])
    policy.change(project, None, {"target_error": 0.1})
    return project


def certificate(project):
    return live_versions.certificate(live_versions.calibration_of(live_versions.live(project)))


def budget(project):
    return certificate(project).budget


def arrive(project, count, sure=0.999):
    return [make_document(project, total="9.00", sure=sure) for _ in range(count)]


def certify(project, user):
    for item in arrive(project, 60):
        answer(item, user, blind=True)
    refitting.refit(project.pk)
    assert budget(project)


def reasons(item, name):
    return item.entries.get(field__name=name).reasons


def test_evidence_opens_the_gate_and_the_queue_shrinks(totals, reviewer):
    items = arrive(totals, 90)
    doubtful = arrive(totals, 1, sure=0.2)[0]
    for item in items[:10]:
        answer(item, reviewer, blind=True)
    refitting.refit(totals.pk)
    assert not budget(totals)
    for item in items[10:60]:
        answer(item, reviewer, blind=True)
    finished = list(Entry.objects.filter(answered=True).values())
    refitting.refit(totals.pk)
    routing.reroute(totals, seconds=60)
    assert Entry.objects.filter(route="auto", item__state="done").count() > 15
    assert Item.objects.get(pk=doubtful.pk).state == "review"
    assert list(Entry.objects.filter(answered=True).values()) == finished
    assert routing.reroute(totals) == 0


def test_answers_count_only_in_draw_order(totals, reviewer):
    skipped, *rest = arrive(totals, 60)
    for item in rest:
        answer(item, reviewer, blind=True)
    refitting.refit(totals.pk)
    assert not budget(totals)
    answer(skipped, reviewer)
    refitting.refit(totals.pk)
    assert budget(totals)


@pytest.mark.parametrize("behind_an_unanswered_audit", [False, True])
def test_failing_audits_withdraw_the_budget(totals, reviewer, behind_an_unanswered_audit):
    certify(totals, reviewer)
    policy.change(totals, None, {"audit_floor": 1.0})
    for item in arrive(totals, 9)[behind_an_unanswered_audit:]:
        assert answer(item, reviewer, total="8.00").entries.get().value == "8.00"
    refitting.refit(totals.pk)
    assert not budget(totals)


def test_harder_inputs_tighten_the_gate_without_any_answer(totals, reviewer, admin, client):
    certify(totals, reviewer)
    arrive(totals, 45)
    arrive(totals, 100, sure=0.6)
    refitting.refit(totals.pk)
    assert not budget(totals)
    client.force_login(admin)
    assert "clearly harder than those before" in client.get("/projects/totals/tuning").text


def test_a_stricter_target_is_in_force_at_once_and_can_be_rolled_back(totals, reviewer, admin):
    certify(totals, reviewer)
    policy.change(totals, admin, {"target_error": 0.005})
    assert not budget(totals)
    policy.roll_back(totals.policy_changes.latest("id"), admin)
    assert budget(Project.objects.get())
    assert totals.policy_changes.filter(user=admin).count() == 2


def test_only_a_change_of_routes_reaches_the_whole_backlog(totals, reviewer, admin, monkeypatch):
    monkeypatch.setattr(routing, "NEXT_IN_LINE", 2)
    monkeypatch.setattr(refitting, "REFIT_AT_GROWTH", 2)
    first, second, *_ = arrive(totals, 8)
    answer(first, reviewer)
    answer(second, reviewer)
    refitting.refit(totals.pk)
    assert routing.reroute(totals, seconds=60) == 6
    answer(queue.audits(totals).first(), reviewer)
    refitting.refit(totals.pk)
    assert routing.reroute(totals, seconds=60) == 2
    policy.change(totals, admin, {"amount_limit": 5})
    assert routing.reroute(totals, seconds=60) == 5
    assert all(Reason.OVER_LIMIT in reasons(item, "total") for item in queue.waiting(totals))


def test_a_backlog_waits_for_one_bounded_sample(totals, reviewer, monkeypatch):
    monkeypatch.setattr(audit_sampling.audit, "backlog_sample", lambda *_: 55)
    items = arrive(totals, 80)
    assert (audit_sampling.open_audits(totals).count(), audit_sampling.undrawn(totals).count()) == (
        55,
        25,
    )
    for item in items[:55]:
        answer(item, reviewer, blind=True)
    refitting.refit(totals.pk)
    routing.reroute(totals, seconds=60)
    assert not audit_sampling.undrawn(totals).exists()
    assert Entry.objects.filter(route="auto").count() > 12


def test_a_certified_project_still_samples_a_large_backlog_first(totals, reviewer, monkeypatch):
    certify(totals, reviewer)
    monkeypatch.setattr(audit_sampling, "LARGE_BACKLOG", 10)
    for number in range(30):
        uploads.add_file(totals, "later.png", io.BytesIO(b"later %d" % number), bulk=True)
    items = arrive(totals, 25)
    assert [item.is_audit for item in items] == [True] * 10 + [False] * 15
    assert {item.state for item in items} == {"review"}
    for item in items[:10]:
        answer(item, reviewer, blind=True)
    refitting.refit(totals.pk)
    routing.reroute(totals, seconds=60)
    assert Entry.objects.filter(route="auto").count() > 8


def test_overrides_beat_any_score(receipts):
    accept_by_hand(receipts)
    receipts.fields.filter(name="vendor").update(always_review=True)
    Project.objects.update(amount_limit=100)
    checks = {"tax": {"reasons": [Reason.SUM_MISMATCH]}}
    item = make_document(receipts, total="-500.00", subtotal="5.00", tax="1.00", readings=checks)
    waiting = {entry.field.name: entry.reasons for entry in item.entries.filter(waiting=True)}
    assert waiting == {
        "vendor": ["always_review"],
        "tax": ["sum_mismatch"],
        "total": ["over_limit"],
    }


def test_a_second_scan_is_suspected_in_any_project(receipts, invoices, reviewer):
    accept_by_hand(receipts)
    accept_by_hand(invoices)
    same = {"date": "2023-04-05", "total": "9.00"}
    first = make_document(invoices, vendor="Blue Cafe", invoice_number="A-1", **same)
    by_charge = make_document(receipts, vendor="BLUE CAFE.", **same)
    by_number = make_document(invoices, vendor="Blue Cafe", invoice_number="a1")
    assert first.state == "done"
    assert by_charge.twin == by_number.twin == first
    assert reasons(by_charge, "total") == ["duplicate"]
    assert reviews.close(by_charge.pk, reviewer, Closure.DUPLICATE).state == "done"


def test_a_first_or_changed_iban_goes_to_a_person(invoices, reviewer):
    accept_by_hand(invoices)
    old, new = "DE89370400440532013000", "NL91ABNA0417164300"
    first = make_document(invoices, vendor="Blue Cafe", iban=old)
    assert reasons(first, "iban") == ["first_iban"]
    answer(first, reviewer)
    assert make_document(invoices, vendor="Blue Cafe", iban=old).state == "done"
    assert reasons(make_document(invoices, vendor="Blue Cafe", iban=new), "iban") == [
        "changed_iban"
    ]


def test_date_order_comes_from_the_vendor_then_the_project_then_a_person(receipts, reviewer):
    accept_by_hand(receipts)

    def dated(vendor):
        either = {"date": {"value": "2023-05-04", "month_first": "2023-04-05"}}
        return make_document(receipts, vendor=vendor, date="04/05/2023", readings=either)

    asked = dated("Blue Cafe")
    assert reasons(asked, "date") == ["ambiguous_date"]
    answer(asked, reviewer, date="2023-04-05")
    Project.objects.update(date_order="dmy")
    dates = [dated(name).entries.get(field__name="date") for name in ("Blue Cafe", "Red Inn")]
    assert [(each.value, each.route) for each in dates] == [
        ("2023-04-05", "auto"),
        ("2023-05-04", "auto"),
    ]


def test_a_misread_name_snaps_to_the_confirmed_one(receipts, reviewer):
    answer(make_document(receipts, vendor="Blue Harbour Cafe"), reviewer)
    entry = make_document(receipts, vendor="Blue Harbovr Cafe", ocr=0.9).entries.get(
        field__name="vendor"
    )
    assert (entry.value, entry.prediction.reading["value"]) == (
        "Blue Harbour Cafe",
        "Blue Harbovr Cafe",
    )
    assert "snapped" in entry.reasons


def test_k_is_refitted_with_and_without_a_root(elog, reviewer):
    split = np.repeat([0.9, 0.2], [80, 20])
    for number in range(10):
        item = make_image(elog, {"Plot": 0.7, "Diagram": split})
        answer(item, reviewer, Plot=number < 8)
    refitting.refit(elog.pk)
    fits = live_versions.calibration_of(live_versions.live(elog)).k_fits
    assert fits["Plot"]["has_root"]
    assert fits["Plot"]["mean_level"] == pytest.approx(0.8, abs=1e-4)
    assert not fits["Diagram"]["has_root"]
    entry = make_image(elog, {"Plot": 0.7}).entries.get(field__name="Plot")
    assert entry.scores["ensemble"] == pytest.approx(0.8, abs=1e-4)
    assert len(entry.prediction.member_scores) == 100
