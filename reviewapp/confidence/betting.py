"""A test of many budgets that stays valid however often it is looked at.

For each budget, a gambler bets that its error is below the target. If it is not, the bets are
unfair to the gambler, whose wealth then has at most a 10% chance of ever growing tenfold. This is
testing by betting (Waudby-Smith and Ramdas 2024). docs/method.md has the argument in full.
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

# The gambler splits a wealth of 1 between two guesses at the error, as shares of the target. The
# first passes soonest, and the second lets a long record come nearer to the target.
GUESSES, STAKES = np.array([0.2, 0.65]), np.array([0.95, 0.05])
# In forecasts, the record weighs as much as the model's own doubt once it has this many errors.
ERRORS_TO_DOUBT_MODEL = 1.5
STEADYING = 4.0  # an allowance with no errors, so that one early error does not end all hope

# A CUSUM chart (Page 1954) for an error of ALARM_FACTOR times the target. Five errors close
# together ring it.
ALARM_FACTOR = 3.0
ALARM = 5.0


@dataclass(frozen=True, slots=True)
class Trials:
    """Audited items, in draw order. A level of LEVELS means that there is none."""

    level: Integers  # (items, fields): the lowest that leaves the value unchecked
    doubt: Floats  # (items, fields): only for forecasts
    failed_from: Integers  # (items,): the lowest level that leaves a wrong value unchecked
    untouched_from: Integers  # (items,): the lowest that leaves every value unchecked
    allowance: Floats  # (items,): the least chance of a noticed error, if the target is missed
    target: float

    def since(self, start: int) -> "Trials":
        columns = ("level", "doubt", "failed_from", "untouched_from", "allowance")
        return replace(self, **{name: getattr(self, name)[start:] for name in columns})


class Rounds:
    """The test is looked at after each trial at first, then whenever they have grown by 4%."""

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


def has_passed(errors: Floats, allowance: Floats) -> Flags:
    """Whether each level has passed by each round. All three are (rounds + 1, LEVELS).

    A laxer level has no fewer errors, so it never passes first, and the risk is spent only once.
    """
    wealth = np.logaddexp.reduce(_log_wealth(errors, allowance), axis=-1)
    return np.logical_or.accumulate(wealth >= -math.log(RISK))


def allowance_needed(errors: Floats, allowance: Floats, doubt: Floats) -> Floats:
    """A forecast of how much more each level needs to pass, or infinity. All are (LEVELS,)."""
    trust = ERRORS_TO_DOUBT_MODEL / (errors + ERRORS_TO_DOUBT_MODEL)
    by_model = doubt * (errors + ERRORS_TO_DOUBT_MODEL) / (doubt + ERRORS_TO_DOUBT_MODEL)
    share_of_target = (trust * by_model + (1 - trust) * errors) / (allowance + STEADYING)
    growth = 1 - GUESSES + share_of_target[:, None] * np.log(GUESSES)
    lacking = np.maximum(-math.log(RISK) - _log_wealth(errors, allowance), 0)
    return np.divide(lacking, growth, np.full_like(growth, np.inf), where=growth > 0).min(axis=1)


def _log_wealth(errors: Floats, allowance: Floats) -> Floats:
    """With one more axis, for the guesses."""
    won, lost = allowance[..., None] * (1 - GUESSES), errors[..., None] * -np.log(GUESSES)
    return np.log(STAKES) + won - lost


def suspicion(failed: Flags, allowance: Floats) -> Floats:
    """After each item, the evidence that the error has risen: (items,). 1 rings the alarm."""
    walk = np.cumsum(np.where(failed, math.log(ALARM_FACTOR), (1 - ALARM_FACTOR) * allowance))
    return (walk - np.minimum.accumulate(np.minimum(walk, 0))) / ALARM


@cache
def _round_starts() -> Integers:
    starts = [0]
    while starts[-1] < 10**9:
        starts.append(starts[-1] + max(1, starts[-1] // 25))
    return np.array(starts)
