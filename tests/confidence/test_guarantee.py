"""Quick, seeded versions of the simulations in `python -m benchmarks.gate`."""

import numpy as np
import pytest

from benchmarks.gate import synthetic


def test_a_budget_that_only_just_misses_passes_at_any_time_in_at_most_10_percent_of_runs():
    # Far fewer would mean that the bound wastes evidence.
    assert 0.05 < synthetic.ever_passes(runs=1_000, count=400) <= 0.1


@pytest.mark.parametrize(
    "name",
    ["overconfident tenfold, careless", "surest values are the worst", "1.3 × target, careless"],
)
def test_the_items_left_wrong_stay_within_the_target(name):
    results = [synthetic.run(synthetic.SCENARIOS[name], seed, 1_000) for seed in range(10)]
    assert np.mean([run.over_target for run in results]) <= 0.1


def test_a_good_model_is_automated():
    results = [synthetic.run(synthetic.SCENARIOS["calibrated"], seed, 2_000) for seed in range(5)]
    assert np.mean([run.untouched_late for run in results]) > 0.3


def test_a_sudden_drop_withdraws_the_budget():
    wrong_items, items = synthetic.sudden_drop(seed=2, error_after=0.4)
    assert wrong_items < 150
    assert items < 1_000
