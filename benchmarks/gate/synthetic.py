"""Made-up models whose true chance of error is known for every value."""

from collections.abc import Callable
from dataclasses import astuple, dataclass

import numpy as np

from benchmarks.gate.replay import CAREFUL, CARELESS, Replay, Reviewer, Values
from reviewapp.confidence import betting
from reviewapp.confidence.arrays import Flags, Floats
from reviewapp.confidence.gate import DEFAULT_MISS_TARGET, RISK

Random = np.random.Generator


class Synthetic:
    """One field. It never learns, so a badly calibrated model stays badly calibrated."""

    def __init__(
        self, random: Random, stated: Floats, risk: Floats, present: Flags | None = None
    ) -> None:
        present = np.ones(len(risk), bool) if present is None else present
        wrong = random.random(len(risk)) < risk
        columns = (stated, present, wrong, present ^ wrong, np.zeros_like(wrong))
        self.values = Values(*(column[:, None] for column in columns))  # type: ignore[arg-type]
        self.risk = risk

    def predict(self, items: slice) -> None:
        """Every prediction was made in advance."""

    def learn(self, items: slice, asked: Flags, corrected: Flags) -> None:
        """Answers change nothing."""

    def rescore(self, items: slice) -> Floats:
        return self.values.probability[items]


Maker = Callable[[Random, int, float], Synthetic]


def doubts(random: Random, count: int, centre: float = 4.5, spread: float = 2.0) -> Floats:
    """Chances of error whose log odds are normal. By default 4.5% of values are wrong."""
    return 1 / (1 + np.exp(random.normal(centre, spread, count)))


def calibrated(random: Random, count: int, target: float) -> Synthetic:
    risk = doubts(random, count)
    return Synthetic(random, 1 - risk, risk)


def overconfident(random: Random, count: int, target: float) -> Synthetic:
    risk = doubts(random, count, centre=3.5, spread=1.5)
    return Synthetic(random, 1 - risk / 10, risk)


def flat(times_target: float, absent_share: float = 0.0) -> Maker:
    """Scores that say nothing: every threshold has the same error, the hardest case for a gate."""

    def make(random: Random, count: int, target: float) -> Synthetic:
        risk, present = np.full(count, times_target * target), random.random(count) >= absent_share
        return Synthetic(random, 1 - doubts(random, count), risk, present)

    return make


def backwards(random: Random, count: int, target: float) -> Synthetic:
    """The surest tenth is the worst, against the one assumption that the gate makes."""
    doubt = doubts(random, count)
    risk = np.where(doubt < np.quantile(doubt, 0.1), 4 * target, target / 3)
    return Synthetic(random, 1 - doubt, risk)


def rare_label(random: Random, count: int, target: float) -> Synthetic:
    """About 4% of images carry the label, and the model says "no" to two fifths of them."""
    present = random.random(count) < 0.03
    risk = np.where(present, doubts(random, count, 2.0, 1.0), doubts(random, count, 5.5, 1.8))
    return Synthetic(random, 1 - risk, risk, present)


@dataclass(frozen=True)
class Scenario:
    make: Maker
    target: float = 0.02
    reviewer: Reviewer = CAREFUL


SCENARIOS = {
    "calibrated": Scenario(calibrated),
    "only just good enough (0.9 × target)": Scenario(flat(0.9)),
    "only just too weak (1.02 × target)": Scenario(flat(1.02)),
    "overconfident tenfold": Scenario(overconfident),
    "surest values are the worst": Scenario(backwards),
    "rare label": Scenario(rare_label, 0.05),
    "calibrated, 30% of errors missed": Scenario(calibrated, reviewer=CARELESS),
    "overconfident, 30% missed": Scenario(overconfident, reviewer=CARELESS),
    "only just too weak, 30% missed": Scenario(flat(1.02), reviewer=CARELESS),
    "the same on both sides": Scenario(flat(1.02, 0.5), 0.05, CARELESS),
    "too weak (1.3 × target), 30% missed": Scenario(flat(1.3), reviewer=CARELESS),
    "twice the target, 70% missed": Scenario(flat(2), reviewer=Reviewer(catches=0.3)),
    "rare label, 30% missed": Scenario(rare_label, 0.05, CARELESS),
}


@dataclass(frozen=True)
class Outcome:
    over_target: bool
    over_miss_target: bool
    unchecked_late: float  # the share of the second half


def run(scenario: Scenario, seed: int, count: int, look_every: int = 100) -> Outcome:
    random = np.random.default_rng(seed)
    source = scenario.make(random, count, scenario.target)
    replay = Replay(source, scenario.target, scenario.reviewer, random).run(look_every, 0.1)
    unchecked, present = replay.unchecked[:, 0], source.values.present[:, 0]
    true_values = np.where(present, 1 - source.risk, source.risk).sum()
    return Outcome(
        bool(source.risk[unchecked].sum() > scenario.target * unchecked.sum()),
        bool(source.risk[unchecked & ~present].sum() > DEFAULT_MISS_TARGET * true_values),
        float(unchecked[count // 2 :].mean()),
    )


def sudden_drop(seed: int, risk_after: float, scores_fall: bool) -> tuple[int, int] | None:
    """Wrong values that pass, and items that arrive, between a drop and the withdrawal.

    None if no threshold was in force at the drop. A run that never tightens counts in full.
    """
    random, before, after = np.random.default_rng(seed), 2_000, 3_000
    doubt = doubts(random, before + after)
    risk = np.append(doubt[:before], np.maximum(doubt[before:], risk_after))
    if scores_fall:
        doubt[before:] = doubts(random, after, centre=2.5)
    source = Synthetic(random, 1 - doubt, risk)
    replay = Replay(source, 0.02, CAREFUL, random).run(look_every=100, until=before)
    if replay.certificates[0].present.threshold is None:
        return None
    while replay.certificates[0].present.threshold and replay.done < before + after:
        replay.run(until=replay.done + 10)
    end = replay.done
    return int((replay.unchecked & source.values.wrong)[before:end].sum()), end - before


def ever_passes(runs: int, count: int, target: float = 0.05) -> float:
    """How often thresholds exactly at the target pass, when looked at after every answer."""
    random, passed = np.random.default_rng(0), 0
    for _ in range(runs):
        doubt = doubts(random, count)
        levels, wrong = betting.level_of(1 - doubt), random.random(count) < target
        trials = betting.Trials(levels, levels, wrong, doubt, np.ones(count), target)
        passed += bool(betting.play(trials, RISK).passed.any())
    return passed / runs


def report(runs: int) -> None:
    print(f"\nA threshold at the target ever passes in {ever_passes(20 * runs, 5_000):.1%} of runs")
    print(f"{runs} runs of 3000 items: over target, over the miss target, unchecked in second half")
    for name, scenario in SCENARIOS.items():
        means = np.mean([astuple(run(scenario, seed, 3_000)) for seed in range(runs)], axis=0)
        print(f"  {name:40}", *(f"{mean:6.1%}" for mean in means))
    print("After a sudden drop: wrong values passed, and items (median, 90th percentile)")
    for risk, scores_fall in ((0.06, False), (0.2, False), (0.2, True)):
        drops = [
            drop for seed in range(runs // 5) if (drop := sudden_drop(seed, risk, scores_fall))
        ]
        wrong, items = np.percentile(drops, [50, 90], axis=0).round().T
        print(f"  to {risk:.0%}, scores fall {scores_fall}, {len(drops)} runs: {wrong} in {items}")
