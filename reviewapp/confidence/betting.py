"""A test of many thresholds that stays valid however often it is looked at.

For each threshold, a gambler bets that its error is below the target. If it is not, the bets are
unfair to the gambler, whose wealth then has at most a 10% chance of ever growing tenfold (Ville's
inequality). docs/method.md has the argument in full.
"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from reviewapp.confidence.arrays import Flags, Floats, Integers

# From strict to lax, even in log odds. A value that is likelier wrong than right is never accepted.
THRESHOLDS = (1 / (1 + np.exp(-np.arange(9, -0.1, -0.25)))).round(6)
LEVELS = len(THRESHOLDS)

# The gambler backs a guess at the error, as a share of the target. These constants shape only how
# soon a good threshold passes, never how often a bad one does.
FIRST_GUESS, FIRST_GUESS_WEIGHT = 0.1, 3.0
GUESS_RANGE = (0.08, 0.8)
TRUST_IN_MODEL = 0.9
ERRORS_TO_DOUBT_MODEL = 3.0

# A threshold is within reach if it is expected to pass with this many times the evidence.
FORESIGHT = 3

# A CUSUM chart for an error of ALARM_FACTOR times the target: four errors close together ring it.
ALARM_FACTOR = 2.5
ALARM = 3.0


@dataclass(frozen=True, slots=True)
class Trials:
    """Answers in draw order, as seen by one test. A level of LEVELS stands for "at none"."""

    accepted_from: Integers  # the strictest level that accepts the value
    counted_from: Integers  # the strictest level at which the answer is a trial
    wrong: Flags
    doubt: Floats  # the model's own chance that it is wrong, which only guides the bets
    noticed: Floats  # the least chance that the person noticed, if it was
    target: float

    def since(self, start: int) -> "Trials":
        columns = ("accepted_from", "counted_from", "wrong", "doubt", "noticed")
        return replace(self, **{name: getattr(self, name)[start:] for name in columns})

    @property
    def failed_from(self) -> Integers:
        return np.where(self.wrong, self.accepted_from, LEVELS)

    @property
    def credit(self) -> Floats:
        """What a right answer is worth: about the errors expected of it at the target."""
        return -np.log1p(-self.target * self.noticed)


@dataclass(frozen=True, slots=True)
class Ledger:
    passed: Integers  # how many levels had passed before each answer and, last, after them all
    reach: int  # how many levels are expected to pass with more evidence
    leader: int  # the level whose evidence is expected to grow fastest
    credit: float  # that the leader has earned
    credit_needed: float  # until a first level is expected to pass; may be infinite


def level_of(probability: Floats | float) -> Integers:
    """The strictest level that accepts each probability."""
    return np.searchsorted(-THRESHOLDS, -np.asarray(probability))


def play(trials: Trials, risk: float) -> Ledger:
    """`risk` bounds the chance that a threshold which misses the target ever passes."""
    trials_before = np.append(0, np.cumsum(trials.counted_from < LEVELS))
    round_of = np.searchsorted(_round_starts(), trials_before, side="right") - 1
    rounds, goal = round_of[-1] + 1, -math.log(risk)

    def tally(levels: Integers, amounts: Floats | None = None) -> Floats:
        cells = np.bincount(round_of[:-1] * (LEVELS + 1) + levels, amounts, rounds * (LEVELS + 1))
        return cells.reshape(rounds, LEVELS + 1).cumsum(axis=1, dtype=float)[:, :LEVELS]

    failed_from, worth = trials.failed_from, trials.credit
    errors = tally(failed_from)
    credit = tally(trials.counted_from, worth) - tally(failed_from, worth)
    earned = _before(credit)
    guess, promise = _forecast(
        _before(errors), _before(tally(trials.accepted_from, trials.doubt)), earned
    )
    gains = (1 - guess[:-1]) * credit + np.log(guess[:-1]) * errors

    # A strict threshold has few trials of its own. If it misses the target then so does every
    # laxer one, so it may place its bet on the laxer threshold that promises most.
    favourite = level_of(1 - trials.target)
    leaders = (promise - 1e-9 * np.abs(np.arange(LEVELS) - favourite)).argmax(axis=1)
    borrowed = np.maximum(np.arange(LEVELS), leaders[:, None])
    wealth = _before(np.take_along_axis(gains, borrowed[:-1], axis=1))

    # Testing from strict to lax, and stopping at the first failure, spends the risk only once.
    passed = _leading(np.maximum.accumulate(wealth, axis=0) >= goal)

    leader, outlook = int(leaders[-1]), promise[-1, borrowed[-1]]
    growth = (outlook[0] + 0.1) / (earned[-1, leader] + 0.1 / (1 - FIRST_GUESS))
    needed = (goal - wealth[-1, 0]) / growth if growth > 0 else math.inf
    return Ledger(
        passed=np.append(passed[round_of[:-1]], passed[-1]),
        reach=int(max(passed[-1], _leading(wealth[-1] + (FORESIGHT - 1) * outlook >= goal))),
        leader=leader,
        credit=float(earned[-1, leader]),
        credit_needed=0.0 if passed[-1] else float(needed),
    )


def _forecast(errors: Floats, doubt: Floats, credit: Floats) -> tuple[Floats, Floats]:
    """The guess to back, and the gain expected of it on as many answers again (Kelly's rule)."""
    rescaled = doubt * (errors + ERRORS_TO_DOUBT_MODEL) / (doubt + ERRORS_TO_DOUBT_MODEL)
    expected = TRUST_IN_MODEL * rescaled + (1 - TRUST_IN_MODEL) * errors
    guess = (expected + FIRST_GUESS * FIRST_GUESS_WEIGHT) / (credit + FIRST_GUESS_WEIGHT)
    guess = np.clip(guess, *GUESS_RANGE)
    return guess, (1 - guess) * credit + np.log(guess) * expected


def _leading(flags: Flags) -> Integers:
    """How many levels hold before the first that does not."""
    return np.logical_and.accumulate(flags, axis=-1).sum(axis=-1)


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
