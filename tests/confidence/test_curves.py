import numpy as np
import pytest

from reviewapp.confidence import curves

SCORES = [0.9, 0.8, 0.8, 0.6, 0.3]
WRONG = [False, False, True, False, True]


def test_the_curve_by_hand_keeps_ties_together():
    points = [(p.threshold, p.accepted, p.error) for p in curves.risk_curve(SCORES, WRONG)]
    assert np.allclose(points, [(0.9, 0.2, 0), (0.8, 0.6, 1 / 3), (0.6, 0.8, 0.25), (0.3, 1, 0.4)])
    assert curves.share_at_error(SCORES, WRONG, 0.25) == pytest.approx(0.8)


def test_preview_weighs_answers_and_never_accepts_an_override():
    point = curves.preview(SCORES, WRONG, 0.8, [20, 5, 1, 1, 1], [0, 1, 0, 0, 0])
    assert (point.accepted, point.error, point.answers) == pytest.approx((21 / 28, 1 / 21, 2))


def test_the_interval_is_clopper_pearson():
    none_wrong = curves.error_interval(np.zeros(100))
    assert (none_wrong.low, none_wrong.high) == pytest.approx((0, 1 - 0.05 ** (1 / 100)))
    some = curves.error_interval(np.arange(10) < 5)
    assert (some.low, some.error, some.high) == pytest.approx((0.2224, 0.5, 0.7776), abs=1e-4)


def test_weights_do_not_pass_for_more_answers():
    wrong = np.arange(50) < 5
    weighted = curves.error_interval(wrong, np.full(50, 20))
    assert weighted.high == pytest.approx(curves.error_interval(wrong).high)


def test_a_threshold_is_suggested_only_with_enough_evidence():
    scores = np.linspace(1, 0, 1_000)
    assert 0.45 < curves.suggest_threshold(scores, scores < 0.5, 0.02) < 0.5
    assert curves.suggest_threshold(SCORES, WRONG, 0.02) is None


def test_calibration_error_by_hand():
    probability, right = [0.95, 0.95, 1.0, 0.25], [True, False, True, False]
    assert [row.answers for row in curves.reliability(probability, right)] == [1, 3]
    assert curves.calibration_error(probability, right) == pytest.approx((0.9 + 0.25) / 4)


def test_no_answers_claim_nothing():
    assert curves.risk_curve([], []) == curves.reliability([], []) == []
    assert curves.share_at_error([], [], 0.02) == 0
    assert curves.error_interval([]) == curves.Interval(0, 0, 1)
