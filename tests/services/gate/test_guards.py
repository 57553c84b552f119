"""Known errors tighten the gate, and nothing but new answers loosens it again."""

import io
import random
from datetime import date, timedelta

import pytest

from reviewapp.models import Extractor, Field, Item, Review, VendorHold
from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import Kind
from reviewapp.schema.reasons import Reason
from reviewapp.services.learning import evidence, forecasting, policy, refitting
from reviewapp.services.projects import definitions
from reviewapp.services.review import reviews
from tests.factories import answer, make_document
from tests.services.gate.test_gate import budget, certificate

DAYS = (str(date(2000, 1, 1) + timedelta(days=count)) for count in range(5_000))


@pytest.fixture
def bills(db, plain_prior):
    """A lax target, so that a few answers certify it, and no audits after them."""
    random.seed(1)
    specs = [DOCUMENT_FIELDS[name] for name in ("vendor", "date", "tax")]
    project = definitions.create("bills", Kind.DOCUMENTS, specs)
    policy.change(project, None, {"target_error": 0.1, "audit_floor": 0.001})
    return project


@pytest.fixture
def certified(bills, admin):
    audit(bills, admin, 30)
    assert bill(bills).state == "done"
    return bills


def bill(project, **values):
    usual = {"vendor": "Acme", "date": next(DAYS), "tax": "1.00", "sure": 0.99999}
    return make_document(project, **usual | values)


def audit(project, user, count, changes=None, **values):
    policy.change(project, None, {"audit_floor": 1})
    for _ in range(count):
        answer(bill(project, **values), user, blind=True, **changes or {})
    policy.change(project, None, {"audit_floor": 0.001})


def correct(item, user, **values):
    reviews.submit(item.pk, user, values)


def asked(item):
    return {entry.field.name: entry.reasons for entry in item.entries.filter(waiting=True)}


def test_a_vendor_corrected_twice_goes_back_to_people_until_it_is_right(certified, admin):
    for _ in range(2):
        correct(last := bill(certified, vendor="Zeta"), admin, date="2001-01-01")
    reviews.undo(last.reviews.last(), admin)
    for _ in range(10):
        item = bill(certified, vendor="Zeta")
        assert asked(item)["date"] == ["vendor_corrected"]
        answer(item, admin)
    assert bill(certified).state == "done"
    refitting.refit(certified.pk)
    assert not VendorHold.objects.exists()


def test_many_corrections_across_vendors_withdraw_the_budget(certified, admin):
    for item in [bill(certified, vendor=letter * 6) for letter in "BCDEFGHIJ"]:
        correct(item, admin, tax="2.00")
    refitting.refit(certified.pk)
    assert not budget(certified)
    assert certified.withdrawals.get().cause == "corrections"


def test_neither_an_undo_nor_an_older_model_revives_a_withdrawn_budget(certified, admin):
    certified.extractors.create(number=2, status=Extractor.Status.OFFERED)
    certified.extractors.update(trained_through=10**9)  # so that neither has audits to read first
    first, second = certified.extractors.order_by("number")
    policy.use_model(second, admin)
    audit(certified, admin, 40)
    assert budget(certified)
    for number in range(7):
        audit(certified, admin, 1, {"tax": "2.00"}, vendor=f"Acme {number}")
    assert not budget(certified)
    for review in Review.objects.order_by("-id")[:7]:
        reviews.undo(review, admin)
        answer(Item.objects.get(pk=review.item_id), admin)
    refitting.refit(certified.pk)
    assert not budget(certified)
    policy.use_model(Extractor.objects.get(pk=first.pk), admin)
    assert not budget(certified)


def test_true_values_missed_as_absent_send_absences_to_people(bills, admin):
    audit(bills, admin, 60, tax=None)
    assert bill(bills, tax=None).state == "done"
    for number in range(2):
        audit(bills, admin, 1, {"tax": "2.00"}, tax=None, vendor=f"Acme {number}")
    assert budget(bills)
    assert "tax" in certificate(bills).absent_limits


def test_a_field_must_pass_its_own_target_too(certified, admin):
    policy.change(certified.fields.get(name="tax"), admin, {"target_error": 0.01})
    assert asked(bill(certified))["tax"] == ["uncertified"]


def test_old_answers_are_judged_by_todays_settings(bills, admin):
    tax = bills.fields.get(name="tax")
    policy.change(tax, admin, {"always_review": True})
    policy.change(bills, admin, {"amount_limit": "0.50"})
    audit(bills, admin, 40)
    assert not certificate(bills).untouched
    policy.change(tax, admin, {"always_review": False})
    policy.change(bills, admin, {"amount_limit": None})
    assert bill(bills).state == "done"


def test_a_change_of_date_order_judges_old_dates_again(bills, admin):
    dates = {"dmy": "2023-05-04", "mdy": "2023-04-05"}
    either = {"date": {"value": dates["dmy"], "month_first": dates["mdy"]}}
    for number in range(5):
        item = bill(bills, vendor=f"Acme {number}", date="04/05/2023", readings=either)
        answer(item, admin, blind=True, date=dates["mdy"])
    for order in ("mdy", "dmy", ""):
        policy.change(bills, admin, {"date_order": order})
        loaded = evidence.load(bills.extractors.get(), bills, list(bills.fields.all())).audits
        assert loaded.wrong[:, 1].all() == (order != "mdy")
        assert loaded.values.asked[:, 1].all() == (not order)


def test_an_unanswered_sample_does_not_hold_back_imported_answers(bills):
    assert bill(bills).is_audit
    for number in range(40):
        known = {"vendor": "Acme", "date": (day := next(DAYS)), "tax": "1.00"}
        options = {"known_answers": known, "file": io.BytesIO(b"old %d" % number)}
        bill(bills, date=day, intake_options=options)
    refitting.refit(bills.pk)
    assert budget(bills)


def test_a_field_that_the_audits_lack_is_checked(certified, admin):
    definitions.add_field(certified, DOCUMENT_FIELDS["total"])
    assert Reason.UNCERTIFIED in asked(bill(certified, total="9.00"))["total"]


def test_an_optional_field_holds_nothing_up_and_is_left_empty_when_unsure(certified, admin):
    policy.change(certified.fields.get(name="tax"), admin, {"need": Field.Need.OPTIONAL})
    sure = {"vendor": 0.99999, "date": 0.99999}
    items = [bill(certified, sure=sure | {"tax": level}) for level in (0.99999, 0.01)]
    taxes = [item.entries.get(field__name="tax") for item in items]
    assert [item.state for item in items] == ["done", "done"]
    assert [(tax.value, tax.reasons) for tax in taxes] == [("1.00", []), (None, ["left_empty"])]


def test_an_audit_shows_an_optional_value_but_does_not_wait_for_it(bills, admin):
    policy.change(bills.fields.get(name="tax"), admin, {"need": Field.Need.OPTIONAL})
    item = bill(bills, sure={"tax": 0.01}, date="2020-01-02")
    assert item.entries.get(field__name="tax", waiting=True).value == "1.00"
    item = reviews.submit(item.pk, admin, {"vendor": "Acme", "date": "2020-01-02"})
    assert (item.state, item.entries.get(field__name="tax").value) == ("done", None)


def test_the_preview_is_what_routing_then_does(certified, admin):
    taxes = ["1.00", "9.00"] * 10
    for tax in taxes:
        bill(certified, tax=tax)
    Item.objects.filter(is_audit=True).update(state="failed")  # so that only those are recent
    for change, share in (({"amount_limit": 5}, 0.5), ({"target_error": 0.01}, 0)):
        vars(certified).update(change)
        promised = forecasting.preview(certified, list(certified.fields.all())).untouched
        policy.change(certified, admin, change)
        done = [bill(certified, tax=tax).state == "done" for tax in taxes]
        assert (promised, sum(done) / len(done)) == pytest.approx((share, share), abs=0.06)
