"""A test of many thresholds that stays valid however often it is looked at.

For each threshold, a gambler bets that its error is below the target. If it is not, the bets are
unfair to the gambler, whose wealth then has at most a 10% chance of ever growing tenfold (Ville's
inequality). docs/method.md has the argument in full.
"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from reviewapp.confidence.arrays import Floats, Integers

# From strict to lax, even in log odds. A value that is likelier wrong than right is never accepted.
THRESHOLDS = (1 / (1 + np.exp(-np.arange(9, -0.1, -0.25)))).round(6)
LEVELS = len(THRESHOLDS)

# The gambler backs an error of `guess` times the target. These shape only how soon a good
# threshold passes, never how often a bad one does.
FIRST_GUESS = 0.1
FIRST_GUESS_WEIGHT = 4.0
GUESS_RANGE = (0.1, 0.8)
TRUST_IN_MODEL = 0.4

# A threshold is worth gathering evidence for while its error is under this share of the target.
WITHIN_REACH = 0.7

# A CUSUM chart for an error of ALARM_FACTOR times the target: four errors close together ring it.
ALARM_FACTOR = 2.5
ALARM = 3.0


@dataclass(frozen=True, slots=True)
class Trials:
    """Answers in draw order, as seen by one test. A level of LEVELS stands for "at none"."""

    counted_from: Integers  # the strictest level at which the answer is a trial
    failed_from: Integers  # the strictest level at which it is an error
    credit: Floats  # -log(1 - the chance of a noticed error if the target is only just missed)
    doubt: Floats  # the model's own chance of an error, which only guides the bets
    target: float
    favourite: int  # the level to bet on until the answers prefer another

    def since(self, start: int) -> "Trials":
        return replace(
            self,
            counted_from=self.counted_from[start:],
            failed_from=self.failed_from[start:],
            credit=self.credit[start:],
            doubt=self.doubt[start:],
        )


@dataclass(frozen=True, slots=True)
class Ledger:
    passed: Integers  # how many levels had passed before each answer and, last, after them all
    shortfall: float  # how much the logarithm of wealth must still grow for a first level to pass
    credit: Floats
    errors: Floats
    leader: int  # the level whose evidence grows fastest


def level_of(probability: Floats | float) -> Integers:
    """The strictest level that accepts each probability."""
    return np.searchsorted(-THRESHOLDS, -np.asarray(probability))


def guess(errors: Floats, credit: Floats) -> Floats:
    estimate = (errors + FIRST_GUESS * FIRST_GUESS_WEIGHT) / (credit + FIRST_GUESS_WEIGHT)
    return np.clip(estimate, *GUESS_RANGE)


def play(trials: Trials, risk: float) -> Ledger:
    """`risk` bounds the chance that a threshold which misses the target ever passes."""
    trials_before = np.append(0, np.cumsum(trials.counted_from < LEVELS))
    round_of = np.searchsorted(_round_starts(), trials_before, side="right") - 1
    rounds = round_of[-1] + 1

    def tally(levels: Integers, amounts: Floats | None = None) -> Floats:
        cells = np.bincount(round_of[:-1] * (LEVELS + 1) + levels, amounts, rounds * (LEVELS + 1))
        return cells.reshape(rounds, LEVELS + 1).cumsum(axis=1, dtype=float)[:, :LEVELS]

    errors = tally(trials.failed_from)
    offered = tally(trials.counted_from, trials.credit)
    credit = offered - tally(trials.failed_from, trials.credit)
    backed = guess(_before(errors)[:-1], _before(credit)[:-1])
    gains = (1 - backed) * credit + np.log(backed) * errors

    # A strict threshold has few trials of its own. If it misses the target then so does every
    # laxer one, so it may place its bet on the laxer threshold that has been doing best.
    foreseen = offered * (1 - FIRST_GUESS) - tally(trials.counted_from, trials.doubt)
    promise = _before(TRUST_IN_MODEL * foreseen + (1 - TRUST_IN_MODEL) * gains)
    leaders = (promise - 1e-6 * np.abs(np.arange(LEVELS) - trials.favourite)).argmax(axis=1)
    borrowed = np.maximum(np.arange(LEVELS), leaders[:-1, None])
    wealth = _before(np.take_along_axis(gains, borrowed, axis=1))

    # Testing from strict to lax, and stopping at the first failure, spends the risk only once.
    reached = np.maximum.accumulate(wealth, axis=0) >= -math.log(risk)
    passed = np.logical_and.accumulate(reached, axis=1).sum(axis=1)
    return Ledger(
        np.append(passed[round_of[:-1]], passed[-1]),
        float(-math.log(risk) - wealth[-1, 0]),
        credit.sum(axis=0),
        errors.sum(axis=0),
        int(leaders[-1]),
    )


def reach(ledger: Ledger) -> int:
    """How many levels would probably pass in the end if answers went on as they have."""
    hopeful = np.flatnonzero(ledger.errors <= WITHIN_REACH * ledger.credit)
    return int(hopeful.max(initial=-1)) + 1


def credit_needed(ledger: Ledger) -> float:
    """Further credit until a first level passes, if errors keep their rate. May be infinite."""
    if ledger.passed[-1]:
        return 0.0
    credit, errors = ledger.credit[ledger.leader], ledger.errors[ledger.leader]
    backed = float(guess(errors, credit))
    growth = 1 - backed + math.log(backed) * errors / (credit + FIRST_GUESS_WEIGHT)
    return ledger.shortfall / growth if growth > 0.02 else math.inf


def suspicion(trials: Trials, passed: Integers) -> Floats:
    """After each answer, the evidence against the threshold then in force. 1 rings the alarm."""
    steps = np.where(
        trials.failed_from < passed,
        math.log(ALARM_FACTOR),
        (1 - ALARM_FACTOR) * trials.credit * (trials.counted_from < passed),
    )
    walk = np.cumsum(steps)
    return (walk - np.minimum.accumulate(np.minimum(walk, 0))) / ALARM


def _before(amounts: Floats) -> Floats:
    """Totals before each round and, in one more row, after the last."""
    totals = np.zeros((len(amounts) + 1, LEVELS))
    amounts.cumsum(axis=0, out=totals[1:])
    return totals


@cache
def _round_starts() -> Integers:
    """Bets change after each trial at first, and then whenever the trials have grown by 4%."""
    starts = [0]
    while starts[-1] < 10**9:
        starts.append(starts[-1] + max(1, starts[-1] // 25))
    return np.array(starts)
