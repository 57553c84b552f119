import math

import numpy as np
import pytest

from reviewapp.confidence.ensemble import DEFAULT_K, K_RANGE, fit_k, level, verdict

EVERY_K = [1e-9, 1, 10, 300, 1e6]


def test_the_label_applies_only_above_one_half():
    assert verdict([[0.4, 0.6], [0.4, 0.61], [0.1, 0.2]]).tolist() == [False, True, False]


def test_level_by_hand():
    # tanh(0.8) = 0.664037, tanh(-0.2) = -0.197375 and tanh(1) = 0.761594.
    assert level([0.9, 0.4], k=4) == pytest.approx(0.306371, abs=1e-6)


@pytest.mark.parametrize("k", [0.5, 7, 40])
def test_level_equals_the_published_sum_of_sigmoids(k):
    scores = np.random.default_rng(0).random(100)

    def c(score):
        return 1 / (1 + math.exp(-k * (score - 0.5))) - 0.5

    assert level(scores, k) == pytest.approx(abs(sum(map(c, scores))) / (100 * c(1)))


@pytest.mark.parametrize("k", EVERY_K)
def test_level_is_0_when_symmetric_and_1_when_unanimous_and_certain(k):
    half = np.random.default_rng(1).random(50)
    assert level(np.append(half, 1 - half), k) == pytest.approx(0, abs=1e-9)
    assert level([np.ones(100), np.zeros(100)], k) == pytest.approx([1, 1])


@pytest.mark.parametrize("k", EVERY_K)
def test_level_stays_between_0_and_1(k):
    levels = level(np.random.default_rng(2).beta(0.2, 0.3, (200, 100)), k)
    assert ((levels >= 0) & (levels <= 1)).all()


def test_level_tends_to_the_mean_margin_and_to_the_vote_count():
    assert level([0.9, 0.8, 0.4], 1e-9) == pytest.approx(0.4)
    assert level([0.9, 0.8, 0.4], 300) == pytest.approx(1 / 3)


@pytest.mark.parametrize("images", [200, 8_000])
def test_k_makes_mean_level_equal_accuracy(images):
    scores = np.random.default_rng(3).beta(8, 2, (images, 100))
    fit = fit_k(scores, np.arange(images) % 10 > 0)
    assert fit.has_root
    assert level(scores, fit.k).mean() == pytest.approx(0.9, abs=1e-3)


def test_without_a_root_the_nearest_k_is_taken_and_marked():
    fit = fit_k(np.tile([0.9, 0.9, 0.9, 0.1], (20, 25)) * 0.99, np.ones(20))
    assert not fit.has_root
    assert K_RANGE[0] <= fit.k <= K_RANGE[1]
    assert (fit.accuracy, fit.mean_level) == pytest.approx((1, 0.5), abs=1e-3)


def test_a_weight_counts_as_that_many_answers():
    scores = np.random.default_rng(4).beta(8, 2, (4, 100))
    right, weights = np.array([1, 1, 1, 0]), [3, 3, 3, 1]
    repeated = fit_k(np.repeat(scores, weights, axis=0), np.repeat(right, weights))
    assert fit_k(scores, right, weights).k == pytest.approx(repeated.k)


def test_no_answers_leave_the_default_k():
    assert fit_k(np.empty((0, 100)), []).k == DEFAULT_K
