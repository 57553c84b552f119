import numpy as np
import pytest

from reviewapp.confidence.gate import Values, least_budget


def values(doubt, asked=False, by_hand=False):
    doubt = np.atleast_2d(np.asarray(doubt, float))
    return Values(doubt, *(np.broadcast_to(flags, doubt.shape) for flags in (asked, by_hand)))


def unchecked(item, budget, guarded=False):
    return (least_budget(item, guarded) <= budget)[0].tolist()


def test_an_item_within_the_budget_is_untouched():
    assert unchecked(values([0.01, 0.03, 0.02]), 0.061) == [True, True, True]


def test_an_open_item_keeps_only_a_twentieth_of_the_budget():
    assert unchecked(values([0.002, 0.03, 0.03]), 0.054) == [True, False, False]
    assert unchecked(values([0.002, 0.02, 0], [False, False, True]), 0.06) == [True, False, False]


def test_no_budget_accepts_only_what_passes_by_hand():
    assert unchecked(values([0, 0.9], by_hand=[False, True]), 0) == [False, True]


@pytest.mark.parametrize("seed", range(5))
def test_what_is_left_unchecked_never_exceeds_the_budget_and_guards_only_tighten(seed):
    random = np.random.default_rng(seed)
    items = values(random.beta(0.3, 8, (500, 6)), random.random((500, 6)) < 0.05)
    guarded = random.random((500, 6)) < 0.1
    plain, tightened = least_budget(items), least_budget(items, guarded)
    assert (tightened >= plain).all()
    assert np.isinf(tightened[guarded | items.asked]).all()
    for budget in (0.001, 0.05, 0.3):
        left = plain <= budget
        allowed = np.where(left.all(axis=1), budget, budget / 10)
        assert ((items.doubt * left).sum(axis=1) <= allowed + 1e-12).all()
