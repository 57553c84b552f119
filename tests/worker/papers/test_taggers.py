import random

import pytest

from reviewapp.schema.architectures import DEFAULT, choices_for
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.schema.readings import AnsweredDocument, DocumentText
from reviewapp.schema.reasons import Reason
from tests.worker.documents.typed import typed
from tests.worker.papers.generated import SLIP_FIELDS, slip
from worker import engine
from worker.documents.tokens.tokens import tokenize
from worker.papers import documents
from worker.papers.weights import architecture_of

FIELDS = [*SLIP_FIELDS, FieldSpec("never_answered", FieldType.DATE)]


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(documents, "MOST_EPOCHS", 8)


def trained(architecture, slips):
    return engine.train([(Content(s.text), s.answers) for s in slips], FIELDS, architecture)


@pytest.mark.parametrize("architecture", sorted(choices_for(Kind.DOCUMENTS).keys() - {DEFAULT}))
def test_each_tagger_learns_fields_from_typed_answers(architecture):
    slips = [slip(seed) for seed in range(16)]
    del slips[0].answers["toll"]
    weights = trained(architecture, slips)
    assert architecture_of(weights) == architecture
    assert len(weights) < 2_000_000
    assert slips[0].answers["driver"].split()[0].encode() not in weights
    for unseen in map(slip, range(100, 104)):
        readings = engine.predict(Content(unseen.text), FIELDS, weights)
        assert {name: readings[name].value for name in unseen.answers} == unseen.answers
        assert readings["never_answered"].reasons == [Reason.UNTRAINED]


@pytest.mark.parametrize("architecture", ["cnn-char", "bert"])
def test_long_empty_and_foreign_documents_are_trained_on_and_read(architecture):
    empty = DocumentText([], [(1, 1)])
    long = typed("\n".join(["élan 請求書 [SEP] \u200b word"] * 45), "word " * 9 + "\ntoll:   5.00")
    long = DocumentText(long.words * 2, long.page_sizes)
    weights = trained(architecture, [AnsweredDocument(t, {"toll": "5.00"}) for t in (empty, long)])
    assert engine.predict(Content(empty), FIELDS, weights)["toll"].value is None
    reading = engine.predict(Content(long), FIELDS, weights)["toll"]
    assert "5.00" in [reading.value, *(other.value for other in reading.alternatives)]


def till_roll(seed, rows):
    """The rows come in any order, so only its caption tells which amount is the toll."""
    rng = random.Random(seed)
    amounts = {caption: f"{rng.uniform(10, 99):.2f}" for caption in rows}
    lines = [f"{caption:<20}{amount}" for caption, amount in amounts.items()]
    return typed("\n".join(rng.sample(lines, len(lines)))), amounts


def test_an_amount_is_known_by_the_caption_in_another_column():
    rolls = [till_roll(seed, ["toll", "cash", "fuel", "snack", "wash"]) for seed in range(26)]
    answered = [AnsweredDocument(text, {"toll": amounts["toll"]}) for text, amounts in rolls[:16]]
    weights = trained("cnn", answered)
    for text, amounts in rolls[16:]:
        assert engine.predict(Content(text), FIELDS, weights)["toll"].value == amounts["toll"]


def test_a_place_that_only_sometimes_repeats_the_answer_is_not_learned():
    def paid(toll, cash):
        return typed(f"toll:   {toll}\ncash:   {cash}")

    cash = ["12.50"] * 15 + ["20.00"]
    answered = [AnsweredDocument(paid("12.50", each), {"toll": "12.50"}) for each in cash]
    toll = SLIP_FIELDS[1]
    options = documents.read(trained("bilstm", answered), tokenize(paid("31.00", "50.00")), [toll])
    assert options[toll][0].value == "31.00"
    assert options[toll][0].probability > 0.99


def test_with_no_answers_nothing_is_learned():
    readings = engine.predict(Content(slip(0).text), FIELDS, trained("bilstm", []))
    assert all(Reason.UNTRAINED in reading.reasons for reading in readings.values())
