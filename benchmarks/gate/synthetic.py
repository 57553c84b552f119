"""Made-up models whose true chance of error is known for every value."""

from collections.abc import Callable
from dataclasses import astuple, dataclass

import numpy as np

from benchmarks.gate.replay import CAREFUL, CARELESS, Replay, Reviewer, Stream
from reviewapp.confidence import betting
from reviewapp.confidence.arrays import Flags, Floats

Random = np.random.Generator
FIELDS = 4
# Stated doubt, true chance of error, and whether a value was predicted; each (items, FIELDS).
Made = tuple[Floats, Floats, Flags | None]
Maker = Callable[[Random, int, float], Made]


def doubts(random: Random, count: int, centre: float = 5.0, spread: float = 2.0) -> Floats:
    """Chances of error whose log odds are normal. By default one item in nine has a wrong value."""
    return 1 / (1 + np.exp(random.normal(centre, spread, (count, FIELDS))))


def calibrated(random: Random, count: int, target: float) -> Made:
    risk = doubts(random, count)
    return risk, risk, None


def overconfident(random: Random, count: int, target: float) -> Made:
    risk = doubts(random, count, centre=4.0, spread=1.5)
    return risk / 10, risk, None


def flat(times_target: float) -> Maker:
    """Scores that are alike and say nothing, so that the gate must take all items or none."""

    def make(random: Random, count: int, target: float) -> Made:
        risk = 1 - (1 - times_target * target) ** (1 / FIELDS)
        return np.full((count, FIELDS), 1e-5), np.full((count, FIELDS), risk), None

    return make


def backwards(random: Random, count: int, target: float) -> Made:
    """The surest values are the worst."""
    doubt = doubts(random, count)
    return doubt, np.where(doubt < np.quantile(doubt, 0.1), 4 * target, target / 10), None


def rare_label(random: Random, count: int, target: float) -> Made:
    """About 2% of images carry the first label, and the model says "no" to half of them."""
    risk, present = doubts(random, count, centre=6), np.ones((count, FIELDS), bool)
    present[:, 0] = random.random(count) < 0.01
    risk[:, 0] = np.where(present[:, 0], 0.1, doubts(random, count, 6.5, 2.0)[:, 0])
    return risk, risk, present


@dataclass(frozen=True)
class Scenario:
    make: Maker
    reviewer: Reviewer = CAREFUL
    target: float = 0.05

    def stream(self, random: Random, count: int) -> tuple[Stream, Floats]:
        doubt, risk, present = self.make(random, count, self.target)
        present = np.ones(risk.shape, bool) if present is None else present
        return Stream(doubt, present, random.random(risk.shape) < risk), risk


SCENARIOS = {
    "calibrated": Scenario(calibrated),
    "calibrated, at 2%": Scenario(calibrated, target=0.02),
    "calibrated, careless": Scenario(calibrated, CARELESS),
    "overconfident tenfold, careless": Scenario(overconfident, CARELESS),
    "surest values are the worst": Scenario(backwards),
    "just too weak (1.05 × target)": Scenario(flat(1.05)),
    "just too weak, careless": Scenario(flat(1.05), CARELESS),
    "1.3 × target, careless": Scenario(flat(1.3), CARELESS),
    "twice the target, 70% missed": Scenario(flat(2), Reviewer(catches=0.3)),
    "rare label": Scenario(rare_label),
    "rare label, careless": Scenario(rare_label, CARELESS),
}


@dataclass(frozen=True)
class Result:
    over_target: bool
    error: float  # the expected share of all items left with a wrong value
    ever_certified_wrongly: bool
    missed: float  # of the first field's true values
    untouched_late: float  # the share of the second half
    withdrawals: int


def _error(risk: Floats, unchecked: Flags) -> float:
    return float(1 - (1 - risk * unchecked).prod(axis=1).mean())


def run(scenario: Scenario, seed: int, count: int) -> Result:
    random = np.random.default_rng(seed)
    stream, risk = scenario.stream(random, count)
    replay, errors, sample = Replay(stream, scenario.target, scenario.reviewer, random), {}, 3_000
    while replay.done < count:
        replay.answer(min(count - replay.done, max(20, min(replay.done // 10, 500))))
        if (budget := replay.certificate.budget) not in errors:
            errors[budget] = _error(risk[:sample], replay.passes(stream, slice(sample)))
    error, absent = _error(risk, replay.unchecked), ~stream.present[:, 0]
    true_values = np.where(absent, risk[:, 0], 1 - risk[:, 0]).sum()
    return Result(
        error > scenario.target,
        error,
        max(errors.values()) > scenario.target,
        float(risk[replay.unchecked[:, 0] & absent, 0].sum() / true_values),
        float(replay.unchecked[count // 2 :].all(axis=1).mean()),
        replay.withdrawals,
    )


def sudden_drop(seed: int, error_after: float) -> tuple[int, int]:
    """Wrong items that pass, and items that arrive, until the budget is withdrawn.

    The scores do not change, and nobody corrects a finished item, so only audits can tell.
    """
    random, before, after = np.random.default_rng(seed), 2_000, 3_000
    stream, _ = Scenario(calibrated).stream(random, before + after)
    stream.wrong[before:, 0] |= random.random(after) < error_after
    replay = Replay(stream, 0.05, CAREFUL, random).run(every=100, until=before)
    earlier = replay.withdrawals
    while replay.withdrawals == earlier and replay.done < before + after:
        replay.answer(10)
    left = (replay.unchecked & stream.wrong)[before : replay.done]
    return int(left.any(axis=1).sum()), replay.done - before


def ever_passes(runs: int, count: int, target: float = 0.05) -> float:
    """How often a budget exactly at the target passes, when looked at after every audit."""
    random, passed = np.random.default_rng(0), 0
    allowance = np.cumsum(np.full(count, target))
    for _ in range(runs):
        errors = np.cumsum(random.random(count) < target, dtype=float)
        passed += bool(betting.has_passed(errors, allowance)[-1])
    return passed / runs


def report(runs: int) -> None:
    print(f"A budget at the target ever passes in {ever_passes(20 * runs, 5_000):.1%} of runs")
    for count, seeds in ((3_000, runs), (30_000, max(1, runs // 4))):
        print(f"\n{seeds} runs of {count}: over target, error delivered, ever a false budget,")
        print("first field missed, untouched in the second half, withdrawals")
        for name, scenario in SCENARIOS.items():
            *shares, withdrawals = np.mean(
                [astuple(run(scenario, seed, count)) for seed in range(seeds)], axis=0
            )
            print(f"  {name:34}", *(f"{share:6.1%}" for share in shares), f"{withdrawals:5.2f}")
    print("\nAfter a sudden drop: wrong items passed, and items (median, 90th percentile)")
    for error in (0.15, 0.4):
        drops = [sudden_drop(seed, error) for seed in range(max(1, runs // 4))]
        wrong, items = np.percentile(drops, [50, 90], axis=0).round().T
        print(f"  {error:.0%} more wrong: {wrong} in {items}")
