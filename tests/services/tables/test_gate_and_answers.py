import pytest

from reviewapp.models import ConfirmedDocument, Count, Field, Project, State
from reviewapp.schema.fields import Kind
from reviewapp.schema.reasons import Reason
from reviewapp.schema.tables import LINES
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting.results import result_of
from reviewapp.services.learning import refitting, retraining
from reviewapp.services.operations import demo, pilot
from reviewapp.services.projects import definitions
from reviewapp.services.review import reviews
from reviewapp.services.scoring import pipeline
from reviewapp.services.scoring.dry_run import result_with_tables
from tests.factories import accept_by_hand, answer, make_document
from tests.services.browsing.searches import found
from tests.services.tables.conftest import REFUND, TEA, lines_of, purchase
from worker import engine


def test_a_table_that_does_not_add_up_goes_to_a_person_with_its_wrong_row(shop):
    sound, wrong = purchase(shop), purchase(shop, [REFUND, TEA | {"amount": "19.00"}])
    assert (sound.state, result_of(sound)["fields"]["lines"]["value"]) == ("done", [TEA, REFUND])
    entry = lines_of(wrong)
    assert entry.waiting and Reason.TABLE_MISMATCH in entry.reasons
    assert [row.fails for row in entry.prediction.field_reading.rows] == [False, True]
    assert entry.confidence < 0.2 < 0.7 < lines_of(sound).confidence


def test_an_unsure_optional_table_is_left_empty_but_score_prints_it(shop):
    shop.fields.filter(name="lines").update(need=Field.Need.OPTIONAL)
    item = purchase(shop, sure=0.5)
    assert (item.state, result_of(item)["fields"]["lines"]["value"]) == (State.DONE, None)
    assert result_with_tables(item, item.entries.all())["fields"]["lines"]["value"] == [TEA, REFUND]


def test_one_wrong_cell_makes_the_table_wrong_until_the_answer_is_undone(shop, admin):
    item = answer(purchase(shop, sure=0.5), admin, lines=[TEA | {"description": "Chai"}, REFUND])
    assert item.outcomes.get().wrong and found(shop, q="chai") == [item.pk]
    assert not Count.objects.filter(topic="value:lines").exists()
    assert not ConfirmedDocument.objects.exists()
    refitting.refit(shop.pk)
    item = reviews.undo(item.reviews.get(), admin)
    assert (item.state, lines_of(item).value) == (State.REVIEW, [TEA, REFUND])
    assert not item.outcomes.exists() and not found(shop, q="chai")


def test_the_api_takes_rows_and_names_the_cell_that_it_refuses(shop, api):
    weighed = TEA | {"quantity": "1.234"}  # ambiguous, were it not what the table had
    item = purchase(shop, [weighed], sure=0.5)

    def send(**fields):
        address = f"/api/items/{item.pk}/decisions"
        return api.post(address, {"fields": fields}, content_type="application/json").json()

    for lines, said in (
        ([TEA, {"amount": "lots"}], "Row 2, amount: “lots” is not an amount"),
        ([{"amount": 9}], "Row 1, amount: Input should be a valid string"),
        ([{"price": "9"}], "Row 1, price: The table's columns are description, quantity"),
        ("9.00", "A table takes a list of rows"),
    ):
        assert send(lines=lines)["fields"]["lines"].startswith(said)
    assert send(total=[TEA])["fields"] == {"total": "This field takes text, not rows."}
    saved = send(lines=[weighed, {"description": "Cake", "amount": "3,5"}])["fields"]["lines"]
    cake = {"description": "Cake", "quantity": None, "unit_price": None, "amount": "3.50"}
    assert saved["value"] == [weighed, cake]
    assert send(lines=[])["fields"]["lines"]["value"] is None


def test_nobody_has_to_key_a_long_table_for_a_blind_audit(shop, monkeypatch):
    Project.objects.filter(pk=shop.pk).update(audit_floor=1)
    monkeypatch.setattr("reviewapp.confidence.audit.blind_chance", lambda certificate: 1)
    short, long = purchase(shop), purchase(shop, [TEA] * 11)
    assert (short.is_blind, long.is_audit, long.is_blind) == (True, True, False)


def test_tables_are_kept_out_of_training(shop, admin):
    class Engine:
        def train(self, examples, fields, architecture):
            self.names = {spec.name for spec in fields}.union(*(known for _, known in examples))
            return b"weights"

        def predict(self, content, fields, weights):
            return {}

    for _ in range(2):
        answer(purchase(shop, sure=0.5), admin, vendor="Acme")
    retraining.retrain(trainer := Engine(), shop)
    assert trainer.names == {"vendor", "tax", "total"}
    with pytest.raises(Refused, match="only tables"):
        retraining.request(definitions.create("rows", Kind.DOCUMENTS, [LINES]))


def test_a_pilot_copies_the_columns(db):
    project = definitions.create("rows", Kind.DOCUMENTS, [LINES])
    copy = pilot.create_copy(pilot.definition_of(project))
    assert copy.fields.get(name="lines").spec == LINES


def test_a_statement_is_held_for_a_large_payment_or_as_a_copy_but_not_for_its_balance(db):
    project = definitions.create_builtin("statements")
    accept_by_hand(project)
    Project.objects.filter(pk=project.pk).update(amount_limit=1000)

    def reasons(account, amount, closing):
        item = make_document(
            project,
            account=account,
            period_to="2026-03-31",
            opening_balance="5000.00",
            closing_balance=closing,
            transactions=[{"description": "Rent", "amount": amount, "balance": closing}],
            readings={"bank": {"reasons": [Reason.STATEMENT]}},
        )
        return [reason for entry in item.entries.all() for reason in entry.reasons]

    assert reasons("123", "-900.00", "4100.00") == []
    assert reasons("456", "-900.00", "4100.00") == []
    assert reasons("123", "-900.00", "4100.00") == [Reason.DUPLICATE]
    assert reasons("123", "-1900.00", "3100.00") == [Reason.OVER_LIMIT]


def test_the_demo_reads_and_answers_a_statement(admin, monkeypatch):
    project = definitions.create_builtin("statements")
    monkeypatch.setattr(demo, "LEFT_TO_REVIEW", 0)
    demo.prepare("a demo password")
    for _ in range(2):
        demo.Simulation(engine, items=1).step()
        pipeline.score_waiting(engine, Kind.DOCUMENTS)
    rows = result_of(project.items.get(state=State.DONE))["fields"]["transactions"]["value"]
    assert rows == engine.sample("statements", 0)[2]["transactions"]
