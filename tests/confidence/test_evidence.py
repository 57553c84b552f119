import pytest

from reviewapp.confidence.evidence import History, weigh_field, weigh_label, word_key
from reviewapp.confidence.probability import prior
from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import FieldReading, Word


def weigh(field, text, ocr=0.9, confidences=None, **counts):
    words = [Word(part, 0, (0, 0, 1, 1), 0, ocr) for part in text.split()]
    confidences = confidences or [0.9] * len(words)
    reading = FieldReading(text, min(confidences), list(range(len(words))), confidences)
    spec = DOCUMENT_FIELDS.get(field, FieldSpec(field, FieldType.TEXT))
    return weigh_field(spec, reading, words, History(**counts))


def test_a_fields_scores_are_the_least_over_its_words():
    counts = {"word_counts": {word_key("LTD."): 9}, "freq_max": 100}
    weighed = weigh("vendor", "Acme Ltd", confidences=[0.6, 0.99], **counts)
    assert weighed.scores == pytest.approx({"model": 0.6, "data": 0.5, "word": 0.98})


def test_a_new_project_has_no_data_confidence():
    assert weigh("vendor", "Acme").scores == {"model": 0.9, "data": None, "word": 0.9}


def test_an_absent_value_is_weighed_too():
    sure, unsure = (
        weigh_field(DOCUMENT_FIELDS["tax"], FieldReading(None, mc), [], History())
        for mc in (1.0, 0.5)
    )
    assert sure.value is None
    model = prior("documents")
    assert model.predict("tax", sure.features) > model.predict("tax", unsure.features)


def test_a_label_reports_its_mean_spread_and_level():
    weighed = weigh_label([0.9, 0.4], k=4)
    assert weighed.value is True
    expected = {"mean": 0.65, "spread": 0.25, "ensemble": 0.306371}
    assert weighed.scores == pytest.approx(expected, abs=1e-6)
