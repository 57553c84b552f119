"""Quick, seeded versions of the simulations in `python -m benchmarks.gate`."""

import numpy as np
import pytest

from benchmarks.gate import synthetic


def test_a_threshold_that_only_just_misses_passes_at_any_time_in_at_most_10_percent_of_runs():
    # Far fewer would mean that the bound wastes evidence.
    assert 0.05 < synthetic.ever_passes(runs=2_000, count=600) <= 0.1


@pytest.mark.parametrize(
    "name",
    [
        "only just good enough (0.9 × target)",
        "overconfident tenfold",
        "rare label",
        "calibrated, 30% of errors missed",
        "too weak (1.3 × target), 30% missed",
    ],
)
def test_unchecked_values_stay_within_the_target(name):
    outcomes = [synthetic.run(synthetic.SCENARIOS[name], seed, 2_000, 100) for seed in range(30)]
    assert np.mean([run.over_target or run.over_miss_target for run in outcomes]) <= 0.1


def test_a_good_model_is_automated():
    scenario = synthetic.Scenario(synthetic.calibrated, target=0.05)
    outcomes = [synthetic.run(scenario, seed, 2_000, 100) for seed in range(5)]
    assert np.mean([run.unchecked_late for run in outcomes]) > 0.7


def test_a_sudden_drop_withdraws_the_threshold():
    wrong_values, items = synthetic.sudden_drop(seed=1, risk_after=0.2, scores_fall=False)
    assert wrong_values < 100
    assert items < 1_000
