"""The budget of doubt that a project's audits certify, and the guards that tighten it.

It is worked out by replaying the audits, so nothing is remembered between calls.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from reviewapp.confidence import betting
from reviewapp.confidence.arrays import Flags, Floats, Integers
from reviewapp.confidence.betting import BUDGETS, Rounds, Trials, level_of
from reviewapp.confidence.gate import Values, least_budget

# The promise allows for reviewers who notice only this share of pre-filled errors.
CATCH_RATE = 0.7
# How unlikely the blind audits' excess of errors must be before only they count.
BLIND_SIGNIFICANCE = 0.005
# How unlikely the errors among untouched items must be, at the target, to count as clearly over.
UNTOUCHED_SIGNIFICANCE = 0.1
# However good the average, no item passes with more doubt than this many times the target.
LARGEST_BUDGET = 10
FEWEST_MISSES = 2  # one is chance, in a rare label
RECENT_AUDITS = 300  # on which shares of the items to come are estimated
WORTHWHILE_RISE = 0.05  # in the share of items untouched
MOST_ERRORS_FORESEEN = 100  # past this many divided by the target, no number of audits is named
ERRORS_AHEAD = 12  # an audit should pay off within the items that hold so many at the target
LEAST_AUDITS_FORESEEN = 30  # added to forecasts, so that a tiny step never looks free


@dataclass(frozen=True, slots=True)
class Audits:
    """Items that a person checked whatever their scores, in draw order."""

    values: Values  # with the probabilities that were stored before the answers
    answered: Flags  # (items, fields)
    wrong: Flags  # (items, fields)
    blind: Flags  # (items,): answered without seeing the predictions
    exact: Flags  # (items, fields): from an e-invoice's XML, so neither doubted nor answered

    def __getitem__(self, rows: slice | Flags) -> "Audits":
        return Audits(*(getattr(self, name)[rows] for name in self.__slots__))

    def __len__(self) -> int:
        return len(self.blind)

    def of_field(self, column: int) -> "Audits":
        """As if the items had this one field."""
        part = np.s_[self.answered[:, column], column : column + 1]
        answered, wrong, exact = self.answered[part], self.wrong[part], self.exact[part]
        return Audits(self.values[part], answered, wrong, self.blind[part[0]], exact)


@dataclass(frozen=True, slots=True)
class Certificate:
    budget: float = 0  # 0: nothing is accepted on evidence
    audits: int = 0  # that count, since the last alarm
    wrong: int = 0  # of them, those in which this budget leaves a wrong value unchecked
    untouched: float = 0  # the share of recent audits that are within the budget
    saved: float = 0  # the share of review work that the budget spares
    # What further audits would probably spare on the items ahead, over the work that they cost.
    payoff: float = 0
    audits_needed: int | None = None  # for the next rise in items untouched; None if none is near
    untouched_next: float = 0  # the share after that rise
    tightened: bool = False  # a larger budget passed the test, but is over the target by now
    blind_only: bool = False  # blind audits found clearly more errors, so the others do not count
    suspicion: float = 0  # from 0 to 1: how near recent errors have come to the alarm
    alarm_at: int | None = None  # the place of the last audit that rang it
    # By field name, the most doubt with which a value passes at all, and as absent. The first is
    # under 1 for a field with its own target, and 0 or missing for one that audits have not proven.
    field_limits: dict[str, float] = field(default_factory=dict)
    absent_limits: dict[str, float] = field(default_factory=dict)


def certify(audits: Audits, target: float) -> Certificate:
    """The largest budget that leaves a wrong value unchecked in at most `target` of the items."""
    if not 0 < target < 1:
        raise ValueError("A target must be above 0 and below 1.")
    blind_only = blind_finds_more(audits)
    places = np.flatnonzero(audits.blind | (not blind_only))
    trials, start = _trials(audits[audits.blind] if blind_only else audits, target), 0
    while True:
        certificate, alarms = _replay(trials.since(start))
        if not len(alarms):
            alarm_at = int(places[start - 1]) if start else None
            return replace(certificate, blind_only=blind_only, alarm_at=alarm_at)
        start += int(alarms[0]) + 1  # the audits before an alarm described other inputs


def _trials(audits: Audits, target: float) -> Trials:
    values = audits.values
    # An error could be in a value that nobody answered, so a partly labelled item proves less.
    answered = (
        (audits.answered | audits.exact | values.asked).mean(axis=1) if values.asked.size else 1
    )
    noticed = np.where(audits.blind, 1.0, CATCH_RATE) * answered
    level, none = level_of(least_budget(values)), betting.LEVELS
    failed_from = np.where(audits.wrong, level, none).min(axis=1, initial=none)
    untouched_from = level.max(axis=1, initial=0)
    return Trials(level, values.doubt, failed_from, untouched_from, target * noticed, target)


def _replay(trials: Trials) -> tuple[Certificate, Integers]:
    """What these trials certify, and the places of those that ring the alarm."""
    count, rounds = len(trials.allowance), Rounds(len(trials.allowance))
    errors = rounds.totals(trials.failed_from)
    allowance = rounds.totals(np.zeros_like(trials.failed_from), trials.allowance)
    levels = np.arange(betting.LEVELS)
    usable = levels <= level_of(LARGEST_BUDGET * trials.target)
    passed = betting.has_passed(errors, allowance) & usable
    allowed = (errors <= allowance) & ~_untouched_over_target(trials, rounds) & usable
    in_force = np.where(passed & allowed, levels, 0).max(axis=1)
    then = in_force[rounds.of_trial]
    suspicion = betting.suspicion((trials.failed_from <= then) & (then > 0), trials.allowance)

    # Audits say nothing about more doubt than any of them held.
    level = int(min(in_force[-1], trials.level[trials.level < betting.LEVELS].max(initial=0)))
    recent = trials.since(max(0, count - RECENT_AUDITS))
    untouched, unchecked = _shares(recent.untouched_from), _shares(recent.level.ravel())
    saved = (3 * untouched + unchecked) / 4  # opening an item is most of the work

    doubt = rounds.totals(trials.level, trials.doubt)[-1]
    usual = trials.allowance[-100:].mean() if trials.allowance[-100:].any() else trials.target
    needed = betting.allowance_needed(errors[-1], allowance[-1], doubt) / usual
    needed = np.where(allowed[-1], np.maximum.accumulate(np.where(passed[-1], 0, needed)), np.inf)
    # With nothing better in sight, the smallest budget says how soon automation could start.
    next_level = _next_level(needed, untouched, level, trials.target) or int(not passed[-1, 1])
    wait = needed[next_level]
    gain = ((saved - saved[level]) / (needed + LEAST_AUDITS_FORESEEN)).max()  # for each audit
    certificate = Certificate(
        budget=float(BUDGETS[level]),
        audits=count,
        wrong=int(errors[-1, level]),
        untouched=float(untouched[level]),
        saved=float(saved[level]),
        payoff=float(gain * ERRORS_AHEAD / trials.target / saved[level]) if saved[level] else 0,
        audits_needed=max(1, math.ceil(wait)) if next_level and math.isfinite(wait) else None,
        untouched_next=float(untouched[next_level]),
        tightened=bool(passed[-1, in_force[-1] + 1 :].any()),
        suspicion=float(suspicion[-1:].sum()),
    )
    return certificate, np.flatnonzero(suspicion >= 1)


def _untouched_over_target(trials: Trials, rounds: Rounds) -> Flags:
    """(rounds + 1, LEVELS): whether the untouched items, taken alone, clearly miss the target."""
    from scipy.special import bdtrc

    untouched = rounds.totals(trials.untouched_from).astype(int)
    wrong = rounds.totals(np.maximum(trials.failed_from, trials.untouched_from)).astype(int)
    return bdtrc(wrong - 1, untouched, trials.target) < UNTOUCHED_SIGNIFICANCE


def _shares(from_level: Integers) -> Floats:
    """(LEVELS,): the share that each level accepts."""
    counts = np.bincount(from_level, minlength=betting.LEVELS)[: betting.LEVELS]
    return counts.cumsum() / max(len(from_level), 1)


def _next_level(needed: Floats, untouched: Floats, level: int, target: float) -> int:
    """The first level with clearly more items untouched that is expected to pass, or 0."""
    rises = untouched >= untouched[level] + WORTHWHILE_RISE
    return int(np.argmax(rises & (needed < MOST_ERRORS_FORESEEN / target)))


def blind_finds_more(audits: Audits) -> bool:
    """Whether blind audits hold clearly more of the wrong values than their doubt explains."""
    found = int(audits.wrong[audits.blind].sum())
    if not found or audits.blind.all():
        return False
    from scipy.special import bdtrc

    doubt = (audits.values.doubt + 0.01) * audits.answered
    share = doubt[audits.blind].sum() / doubt.sum()
    return bool(bdtrc(found - 1, int(audits.wrong.sum()), share) < BLIND_SIGNIFICANCE)


def absent_limit(missed: Floats, true_values: int, miss_target: float) -> float | None:
    """The most doubt with which a field's absent values may pass, or None if no limit is needed.

    `missed`, (values,), is the doubt of each true value that passed as absent. The limit is their
    conformal quantile, so a rare label loses only its least sure "no"s.
    """
    if len(missed) < FEWEST_MISSES or len(missed) <= miss_target * true_values:
        return None
    allowed = max(0, math.floor(miss_target * (true_values + 1)) - 1)
    return float(0.8 * np.sort(missed)[allowed])  # clear of it, as refits move probabilities
