"""Choice fields, from the prediction through the gate to the answer."""

import pytest

from reviewapp.models import Item, Outcome, State, Vendor
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.schema.labels import read_labelled_folder
from reviewapp.schema.reasons import Reason
from reviewapp.services.coding import choice_lists, defaults
from reviewapp.services.exporting.results import result_of
from reviewapp.services.learning import policy, refitting, retraining
from reviewapp.services.operations import pilot
from reviewapp.services.projects import definitions, live_versions
from reviewapp.services.reporting import report
from reviewapp.services.review import reviews
from reviewapp.services.scoring import routing
from tests.factories import accept_by_hand, answer, make_document
from tests.services.coding.accounts import ACCOUNTS, add_account, import_rows
from tests.services.gate.test_exact_values import NO_IBAN, asked, numbered, receive
from tests.services.vendors.pages import BAKERY, GARAGE, entry, scan
from tests.worker.einvoices.samples import IBAN, OTHER_IBAN
from worker import engine

TEA = f"70001,Łąka Tea GmbH,DE136695976,{IBAN},4930"


def account(item):
    return entry(item, "account")


@pytest.mark.parametrize("choices", [ACCOUNTS, ()])
def test_a_vendor_coded_seven_times_comes_back_so(receipts, admin, choices):
    add_account(receipts, choices)
    answer(scan(receipts, GARAGE, vendor="Falcon Motors"), admin, account="4530")
    seen = []
    for _ in range(8):
        item = scan(receipts, BAKERY, vendor="Rye Street Bakery GmbH")
        seen.append(account(item))
        answer(item, admin, account="4930")
    assert [each.predicted for each in seen] == [None, *["4930"] * 7]
    assert Reason.NOT_CODED_YET in seen[0].reasons and Reason.USUAL_CHOICE in seen[7].reasons
    assert 0 == seen[0].confidence < seen[1].confidence < 0.9 < 0.97 < seen[7].confidence < 1
    assert seen[7].waiting  # a guess needs a certificate, like any other value
    assert account(scan(receipts, GARAGE, vendor="Falcon Motors")).predicted == "4530"


def test_corrections_and_undo_and_the_list_decide_the_next_prediction(receipts, admin):
    field = add_account(receipts)
    first = answer(scan(receipts, GARAGE, vendor="Falcon Motors"), admin, account="4930")
    answer(first, admin, account="vehicle costs")

    def next_one():
        return account(scan(receipts, GARAGE, vendor="Falcon Motors")).predicted

    assert next_one() == "4530"
    reviews.undo(first.reviews.last(), admin)
    assert next_one() == "4930"
    choice_lists.replace(field, ACCOUNTS[:2])
    assert next_one() is None


def test_a_listed_vendors_first_einvoice_needs_nobody(coded, admin):
    early = receive(coded, numbered(9))
    assert early.state == State.REVIEW
    import_rows(coded, admin, TEA)
    routing.reroute(coded)
    for item in (Item.objects.get(pk=early.pk), receive(coded, numbered(1))):
        result = result_of(item)
        assert (result["state"], result["vendor_id"], item.is_audit) == ("done", "70001", False)
        assert result["fields"]["account"]["value"] == "4930"
        assert result["fields"]["account"]["reasons"] == ["exact", "vendor_default"]
    assert report.build(coded).totals["items_exact"] == 2
    assert asked(receive(coded, numbered(2, (IBAN, OTHER_IBAN)))) == {"iban": {Reason.CHANGED_IBAN}}


def test_the_list_may_know_the_vendor_by_another_name(coded, admin):
    import_rows(coded, admin, TEA.replace("Łąka Tea GmbH", "LAKA Beverages"))
    item = receive(coded, numbered(1))
    assert (item.state, result_of(item)["vendor_id"]) == (State.DONE, "70001")
    assert asked(receive(coded, numbered(2, (IBAN, OTHER_IBAN)))) == {"iban": {Reason.CHANGED_IBAN}}
    stranger = receive(coded, numbered(3, ("DE136695976", "DE811222333")))
    assert (stranger.state, result_of(stranger)["vendor_id"]) == (State.REVIEW, None)


def test_a_default_is_only_a_prediction_where_a_model_read_the_vendor(coded, admin):
    import_rows(coded, admin, "7,Falcon Motors,,,4530")
    item = scan(coded, GARAGE, vendor="Falcon Motors")
    assert (account(item).predicted, account(item).waiting) == ("4530", True)
    assert 0.9 < account(item).confidence < entry(item).confidence
    answer(item, admin, account="4930")
    assert Outcome.objects.get(field__name="account").wrong


def test_answers_against_a_default_suspend_it(coded, admin):
    import_rows(coded, admin, TEA)
    answer(receive(coded, numbered(1)), admin, account="4940")
    import_rows(coded, admin, TEA)  # a nightly import must not silence the dispute
    second = receive(coded, numbered(2))
    assert account(second).waiting and Reason.DEFAULT_DISPUTED in account(second).reasons
    answer(second, admin, account="4940")
    third = receive(coded, numbered(3))
    assert (account(third).predicted, account(third).waiting) == ("4940", True)

    for day in range(4, 9):
        item = receive(coded, numbered(day))
        assert item.state == State.REVIEW
        answer(item, admin, account="4930")
    agreed = receive(coded, numbered(9))
    assert agreed.state == State.DONE

    answer(agreed, admin, account="4940")  # the second passed error, which also holds the vendor
    defaults.change(Vendor.objects.get(), admin, {coded.fields.get(name="account"): "4940"})
    item = receive(coded, numbered(10))
    assert (item.state, account(item).value) == (State.DONE, "4940")


def test_audits_of_einvoices_earn_a_learned_choice_its_budget(coded, admin):
    policy.change(coded, admin, {"target_error": 0.3, "audit_floor": 0.001})
    for day in range(1, 29):
        item = receive(coded, numbered(day, NO_IBAN))
        if account(item).passed_gate:
            break
        answer(item, admin, blind=True, account="4930")
        refitting.refit(coded.pk)
    assert account(item).passed_gate and account(item).predicted == "4930"
    certificate = live_versions.certificate(live_versions.calibration_of(live_versions.live(coded)))
    assert certificate.untouched > 0.5
    # Those audits proved nothing about reading pages.
    assert not entry(scan(coded, GARAGE, vendor="Falcon Motors"), "total").passed_gate


def test_changing_the_vendor_asks_for_its_choices(receipts, admin, api):
    add_account(receipts)
    accept_by_hand(receipts)
    import_rows(receipts, admin, "1,Falcon Motors,,,4530", "2,Rye,,,4930", "3,Kite,,,4530")
    item = scan(receipts, GARAGE, vendor="Falcon Motors")
    assert item.state == State.DONE

    def decide(**fields):
        return api.post(f"/api/items/{item.pk}/decisions", {"fields": fields}, "application/json")

    assert decide(vendor="Kite").json()["vendor_id"] == "3"
    assert "“Rye” usually has 4930" in decide(vendor="Rye").json()["fields"]["account"]
    assert "not on this field's list" in decide(account="49").json()["fields"]["account"]
    saved = decide(vendor="Rye", account="Office supplies").json()
    assert (saved["vendor_id"], saved["fields"]["account"]["value"]) == ("2", "4930")


def test_choices_are_never_trained(receipts, admin, monkeypatch):
    add_account(receipts)
    for number in range(2):
        answer(make_document(receipts, vendor=f"Shop {number}"), admin, account="4930")

    def train(examples, fields, architecture):
        names = {name for _, known in examples for name in known} | {each.name for each in fields}
        assert examples and "vendor" in names and "account" not in names
        raise StopIteration

    monkeypatch.setattr(engine, "train", train)
    with pytest.raises(StopIteration):
        retraining.retrain(engine, receipts)


def test_a_project_of_choices_alone_learns_by_layout(admin):
    project = definitions.create("post", Kind.DOCUMENTS, [FieldSpec("account", FieldType.CHOICE)])
    for day in (1, 2):
        item = receive(project, numbered(day))
        answer(item, admin, account="Tea")
    assert account(item).predicted == "Tea" and not retraining.is_due(project)


def test_a_pilot_has_the_lists_but_not_what_was_learned(coded, admin, tmp_path):
    answer(scan(coded, GARAGE, vendor="Falcon Motors"), admin, account="4530")
    import_rows(coded, admin, TEA)
    copy = pilot.create_copy(pilot.definition_of(coded))
    assert [each.code for each in copy.vendors.all()] == ["70001"]
    (tmp_path / "a.xml").write_bytes(numbered(1))
    (tmp_path / "labels.csv").write_text("file,account\na.xml,420\n")
    specs = [field.spec_with_choices for field in copy.fields.all()]
    rows = read_labelled_folder(tmp_path, specs).rows
    assert rows[0].answers == {"account": "0420"}
    results = list(pilot.replay(engine, copy, rows, seed=0, retrain=False))
    assert results[0]["vendor_id"] == "70001"
    assert pilot.tally(specs, rows, results)[0]["account"]["unseen_wrong"] == 1
