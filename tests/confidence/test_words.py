import math

import pytest

from reviewapp.confidence.words import data_confidence, entity_coverage, word_confidence


@pytest.mark.parametrize(
    ("freq", "freq_max", "expected"),
    [(0, 100, 1.0), (9, 100, 0.5), (99, 100, 0.0), (100, 100, 0.0), (1, 8, 2 / 3), (0, 2, 1.0)],
)
def test_data_confidence_by_hand(freq, freq_max, expected):
    assert data_confidence(freq, freq_max) == pytest.approx(expected)


@pytest.mark.parametrize("freq_max", [0, 1])
def test_data_confidence_is_undefined_until_a_word_repeats(freq_max):
    assert data_confidence(0, freq_max) is None


def test_data_confidence_falls_as_a_word_gets_commoner():
    levels = [data_confidence(freq, 500) for freq in range(501)]
    assert levels == sorted(levels, reverse=True)
    assert (levels[0], levels[-1]) == (1, 0)


@pytest.mark.parametrize(
    ("dc", "is_entity", "expected"),
    [
        (0.9, True, 0.885),
        (math.nextafter(0.85, 1), True, 0.8375),
        (0.85, True, 0.6),
        (0.1, True, 0.6),
        (None, True, 0.6),
        (0.1, False, 0.04),
        (math.nextafter(0.2, 0), False, 0.08),
        (0.2, False, 0.4),
        (0.9, False, 0.4),
        (None, False, 0.4),
    ],
)
def test_word_confidence_in_each_branch_and_at_its_boundary(dc, is_entity, expected):
    assert word_confidence(0.6, dc, is_entity) == pytest.approx(expected)


def test_word_confidence_takes_other_constants():
    assert word_confidence(0.6, 0.8, True, alpha=0.5, rho=0.7) == pytest.approx(0.7)
    assert word_confidence(0.6, 0.3, False, gamma=0.4) == pytest.approx(0.12)


def test_coverage_comes_with_its_error():
    result = entity_coverage(
        predicted=["PER", "LOC", "PER", "O", "LOC", "O"],
        true=["PER", "LOC", "O", "LOC", "PER", "O"],
        confidence=[0.85, 0.84, 0.9, 0.99, 0.9, 0.1],
        threshold=0.85,
    )
    assert (result.coverage, result.error, result.accepted) == (1 / 4, 2 / 3, 3)
