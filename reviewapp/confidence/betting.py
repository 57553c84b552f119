"""A test of many budgets that stays valid however often it is looked at.

For each budget, a gambler bets that its error is below the target. If it is not, the bets are
unfair to the gambler, whose wealth then has at most a 10% chance of ever growing tenfold. This is
testing by betting (Waudby-Smith and Ramdas 2024), taken from strict to lax as in Learn then Test
(Angelopoulos et al. 2021). docs/method.md has the argument in full.
"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from reviewapp.confidence.arrays import Flags, Floats, Integers

RISK = 0.1  # the chance that a budget which misses the target passes
# From strict to lax. A budget's place here is its level. Level 0 accepts nothing.
BUDGETS = np.append(0, 0.5 * 2 ** (np.arange(-72, 1) / 6)).round(7)
LEVELS = len(BUDGETS)

# The gambler backs a guess at the error, as a share of the target. These constants shape only how
# soon a good budget passes, never how often a bad one does.
FIRST_GUESS, FIRST_GUESS_WEIGHT = 0.1, 4.0
GUESS_RANGE = (0.05, 0.75)
ERRORS_TO_DOUBT_MODEL = 1.5

# A CUSUM chart (Page 1954) for an error of ALARM_FACTOR times the target. Five errors close
# together ring it.
ALARM_FACTOR = 3.0
ALARM = 5.0


@dataclass(frozen=True, slots=True)
class Trials:
    """Audited items, in draw order."""

    level: Integers  # (items, fields): the lowest that leaves the value unchecked; LEVELS if none
    wrong: Flags  # (items, fields)
    doubt: Floats  # (items, fields): only guides the bets
    noticed: Floats  # (items,): the least chance that the person noticed an error
    target: float

    def since(self, start: int) -> "Trials":
        columns = ("level", "wrong", "doubt", "noticed")
        return replace(self, **{name: getattr(self, name)[start:] for name in columns})

    @property
    def failed_from(self) -> Integers:
        """(items,): the lowest level that leaves a wrong value unchecked."""
        return np.where(self.wrong, self.level, LEVELS).min(axis=1, initial=LEVELS)

    @property
    def untouched_from(self) -> Integers:
        return self.level.max(axis=1, initial=0)

    @property
    def credit(self) -> Floats:
        """(items,): what a right answer is worth, which is about the error allowed of it."""
        return -np.log1p(-self.target * self.noticed)


class Rounds:
    """Bets change after each trial at first, and then whenever the trials have grown by 4%."""

    def __init__(self, trials: int) -> None:
        starts = _round_starts()
        self.of_trial = np.searchsorted(starts, np.arange(trials), side="right") - 1
        self.count = int(np.searchsorted(starts, trials))

    def totals(self, from_level: Integers, amounts: Floats | None = None) -> Floats:
        """Sums that count each trial at `from_level` and above: (rounds + 1, LEVELS).

        A row holds the trials before that round, and the last row holds them all.
        """
        cells = (from_level.T + (self.of_trial + 1) * (LEVELS + 1)).ravel()
        weights = None if amounts is None else amounts.T.ravel()
        table = np.bincount(cells, weights, (self.count + 1) * (LEVELS + 1))
        return table.reshape(-1, LEVELS + 1)[:, :LEVELS].cumsum(axis=0, dtype=float).cumsum(axis=1)


def level_of(budget: Floats | float) -> Integers:
    """The lowest level whose budget is at least this."""
    return np.searchsorted(BUDGETS, budget)


def play(trials: Trials, rounds: Rounds) -> tuple[Integers, Floats]:
    """The level that has passed, (rounds + 1,), and the trials that each still needs, (LEVELS,).

    The second is a forecast, and is infinite for a level that is not expected to pass.
    """
    failed_from, worth = trials.failed_from, trials.credit
    errors = rounds.totals(failed_from)
    credit = rounds.totals(np.zeros_like(failed_from), worth) - rounds.totals(failed_from, worth)
    guess = _guess(errors, rounds.totals(trials.level, trials.doubt), credit)
    bet = np.clip(guess, *GUESS_RANGE)
    gains = (1 - bet[:-1]) * np.diff(credit, axis=0) + np.log(bet[:-1]) * np.diff(errors, axis=0)
    wealth, goal = np.vstack([np.zeros(LEVELS), gains.cumsum(axis=0)]), -math.log(RISK)

    # Going from strict to lax, and stopping at the first that has not passed, spends the risk once.
    has_passed = np.maximum.accumulate(wealth, axis=0) >= goal
    passed = np.logical_and.accumulate(has_passed[:, 1:], axis=1).sum(axis=1)

    growth = (1 - bet[-1] + guess[-1] * np.log(bet[-1])) * _usual(worth, trials.target)
    needed = np.divide(goal - wealth[-1], growth, np.full(LEVELS, np.inf), where=growth > 0)
    needed[has_passed[-1]] = needed[0] = 0
    return passed, np.maximum.accumulate(needed)


def _guess(errors: Floats, doubt: Floats, credit: Floats) -> Floats:
    """The error as a share of the target: the model's forecast at first, and then its record."""
    rescaled = doubt * (errors + ERRORS_TO_DOUBT_MODEL) / (doubt + ERRORS_TO_DOUBT_MODEL)
    trust = ERRORS_TO_DOUBT_MODEL / (errors + ERRORS_TO_DOUBT_MODEL)
    expected = trust * rescaled + (1 - trust) * errors
    return (expected + FIRST_GUESS * FIRST_GUESS_WEIGHT) / (credit + FIRST_GUESS_WEIGHT)


def _usual(credit: Floats, target: float) -> float:
    return float(credit[-100:].mean()) if len(credit) else 0.75 * target


def suspicion(failed: Flags, credit: Floats) -> Floats:
    """After each item, the evidence that the error has risen: (items,). 1 rings the alarm."""
    walk = np.cumsum(np.where(failed, math.log(ALARM_FACTOR), (1 - ALARM_FACTOR) * credit))
    return (walk - np.minimum.accumulate(np.minimum(walk, 0))) / ALARM


@cache
def _round_starts() -> Integers:
    starts = [0]
    while starts[-1] < 10**9:
        starts.append(starts[-1] + max(1, starts[-1] // 25))
    return np.array(starts)
