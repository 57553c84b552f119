import math

import numpy as np
import pytest

from reviewapp.confidence.evidence import History, weigh_field, weigh_label, word_key
from reviewapp.confidence.probability import prior
from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import FieldReading, Word

STREET = "Harbour Road, 40210 Northfield"


def weigh(field, text, confirmed=(), ocr=0.9, confidences=None, **counts):
    words = [Word(part, 0, (0, 0, 1, 1), 0, ocr) for part in text.split()]
    confidences = confidences or [0.9] * len(words)
    reading = FieldReading(text, min(confidences), list(range(len(words))), confidences)
    spec = DOCUMENT_FIELDS.get(field, FieldSpec(field, FieldType.TEXT))
    return weigh_field(spec, reading, words, History(values=dict.fromkeys(confirmed, 3), **counts))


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


@pytest.mark.parametrize(
    ("field", "read", "confirmed"),
    [
        ("vendor", "Northwind Tradng Ltd", "Northwind Trading Ltd"),
        ("vendor", "N0RTHWIND TRADING LTD", "Northwind Trading Ltd"),
        ("address", "I2 Harbour Road, 40210 Northfeld", f"12 {STREET}"),
        ("customer", "Muller Backwaren", "Müller Backwaren"),
    ],
)
def test_a_misread_name_snaps_to_its_confirmed_spelling(field, read, confirmed):
    weighed = weigh(field, read, [confirmed, "Something Else Entirely"])
    assert (weighed.value, weighed.snapped) == (confirmed, True)


@pytest.mark.parametrize(
    ("field", "read", "confirmed"),
    [
        ("address", f"14 {STREET}", f"12 {STREET}"),
        ("address", f"112 {STREET}", f"12 {STREET}"),
        ("address", f"12A {STREET}", f"12B {STREET}"),
        ("address", f"Block C, {STREET}", f"Block D, {STREET}"),
        ("address", f"12 North {STREET}", f"12 South {STREET}"),
        ("address", f"12 East {STREET}", f"12 West {STREET}"),
        ("vendor", "Northwind Fund III", "Northwind Fund II"),
        ("vendor", "Northwind Trading AB", "Northwind Trading AG"),
        ("vendor", "Bolt", "Boot"),
        ("invoice_number", "ORDER-ABCDEFG", "ORDER-ABCDEFH"),
        ("contract_no", "ORDER-ABCDEFG", "ORDER-ABCDEFH"),
        ("total", "1234567.80", "1234567.30"),
        ("date", "2024-03-08", "2024-03-03"),
        ("iban", "GB82WEST12345698765432", "GB82WEST1234569876543Z"),
    ],
)
def test_another_branch_firm_or_number_never_snaps(field, read, confirmed):
    weighed = weigh(field, read, [confirmed])
    assert (weighed.value, weighed.snapped) == (read, False)
    assert "known" not in weighed.features


def test_exact_text_and_confirmed_values_stay_as_they_are():
    names = ["Miller Backwaren", "Muller Backwaren"]
    assert not weigh("vendor", names[0], names[1:], ocr=1.0).snapped
    weighed = weigh("vendor", "MULLER BACKWAREN.", names)
    assert (weighed.value, weighed.snapped) == ("MULLER BACKWAREN.", False)
    assert weighed.features["known"] == 1


def test_any_text_gives_finite_features_and_never_a_new_value():
    random = np.random.default_rng(0)
    alphabet = list("abßİﬁ½²٣é́中1 -_.")
    for _ in range(500):
        known = "".join(random.choice(alphabet, 24))
        read = "x" + known[:10] + "".join(random.choice(alphabet, 1)) + known[11:]
        weighed = weigh("vendor", read, [known], ocr=random.random())
        assert weighed.value in (read, known)
        assert all(map(math.isfinite, weighed.features.values()))


def test_a_label_reports_its_mean_spread_and_level():
    weighed = weigh_label([0.9, 0.4], k=4)
    assert weighed.value is True
    expected = {"mean": 0.65, "spread": 0.25, "ensemble": 0.306371}
    assert weighed.scores == pytest.approx(expected, abs=1e-6)
