import random

import pytest

from reviewapp.schema.builtin import INVOICE_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import AnsweredDocument
from reviewapp.schema.reasons import Reason
from tests.worker.documents.typed import USUAL_TOTALS, invoice_page, typed
from worker.documents.fields.extract import extract
from worker.documents.tokens.tokens import join, tokenize
from worker.training.alignment import find_answer
from worker.training.retrain import retrain

OWN_FIELDS = [
    FieldSpec("employee", FieldType.TEXT),
    FieldSpec("wages", FieldType.AMOUNT),
    FieldSpec("withheld", FieldType.AMOUNT),
    FieldSpec("never_answered", FieldType.DATE),
]


def wage_statement(seed):
    rng = random.Random(seed)
    employer, employee = (
        " ".join("".join(rng.choices("aeioulmnrst", k=6)).title() for _ in range(2)) for _ in "ab"
    )
    wages, withheld, pension = (f"{rng.uniform(1000, 90000):.2f}" for _ in "abc")
    page = f"""
    Wage and Tax Statement

    Employer's name            Wages, tips, other pay        Income tax withheld
    {employer:<27}{wages:<30}{withheld}

    Employee's name            Pension contributions
    {employee:<27}{pension}
    """
    return AnsweredDocument(
        typed(page), {"employee": employee, "wages": wages, "withheld": withheld}
    )


@pytest.fixture(scope="module")
def model():
    examples = [wage_statement(seed) for seed in range(12)]
    for example in examples[4:]:
        del example.answers["withheld"]
    return retrain(examples, [*OWN_FIELDS, *INVOICE_FIELDS])


def test_new_fields_are_learned_from_typed_answers_even_where_most_are_unlabelled(model):
    for example in map(wage_statement, range(100, 105)):
        readings = extract(example.text, OWN_FIELDS, model)
        assert {name: readings[name].value for name in example.answers} == example.answers


def test_a_field_with_no_answers_stays_untrained(model):
    readings = extract(wage_statement(100).text, OWN_FIELDS, model)
    assert readings["never_answered"].reasons == [Reason.UNTRAINED]


def test_built_in_fields_are_not_forgotten(model):
    text = typed(invoice_page(USUAL_TOTALS))
    assert extract(text, INVOICE_FIELDS, model) == extract(text, INVOICE_FIELDS)


def test_answers_change_what_a_built_in_field_means():
    def example(order):
        page = invoice_page(USUAL_TOTALS, more=f"Order No: {order}")
        return AnsweredDocument(typed(page), {"invoice_number": order, "total": "110.00"})

    model = retrain([example(f"PO-{7000 + 13 * n}") for n in range(4)], INVOICE_FIELDS)
    readings = extract(example("PO-5150").text, INVOICE_FIELDS, model)
    assert (readings["invoice_number"].value, readings["total"].value) == ("PO-5150", "110.00")


def test_no_examples_give_a_model_that_reads_as_shipped():
    text = typed(invoice_page(USUAL_TOTALS))
    assert extract(text, INVOICE_FIELDS, retrain([], INVOICE_FIELDS)) == extract(
        text, INVOICE_FIELDS
    )


def test_an_answer_is_found_despite_a_misread_letter():
    tokens = tokenize(typed("Welcome to Harb0ur Light Supplies today"))
    [(start, end)] = find_answer(tokens, FieldType.TEXT, "HARBOUR LIGHT SUPPLIES")
    assert join(tokens[start:end]) == "Harb0ur Light Supplies"
    assert find_answer(tokens, FieldType.TEXT, "Marlow Dental Care") == []


def test_training_runs_on_the_workers_device(monkeypatch):
    places = set()

    def train(tagger, *rest):
        places.update(weights.device.type for weights in tagger.parameters())
        tagger.to_empty(device="cpu")

    monkeypatch.setattr("worker.training.retrain.device", lambda: "meta")
    monkeypatch.setattr("worker.training.retrain.train", train)
    retrain([wage_statement(0)], OWN_FIELDS)
    assert places == {"meta"}


def test_models_that_read_one_document_in_turn_share_the_work_but_not_the_results(
    model, monkeypatch
):
    fields, text = [*OWN_FIELDS, *INVOICE_FIELDS], wage_statement(77).text
    alone = []
    for weights in (model, None):
        extract(wage_statement(78).text, fields)
        alone.append(extract(text, fields, weights))
    for module in ("extract", "multi_document"):
        monkeypatch.delattr(f"worker.documents.fields.{module}.tokenize")
    assert [extract(wage_statement(77).text, fields, each) for each in (model, None)] == alone
    assert alone[0] != alone[1]
