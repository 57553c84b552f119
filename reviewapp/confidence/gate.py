"""Certifies one field's thresholds by replaying its audits. Nothing is remembered between calls."""

import math
from dataclasses import asdict, dataclass, fields, replace
from enum import StrEnum
from typing import Any

import numpy as np

from reviewapp.confidence import betting
from reviewapp.confidence.arrays import Flags, Floats
from reviewapp.confidence.betting import LEVELS, THRESHOLDS, Ledger, Trials

DEFAULT_MISS_TARGET = 0.1
# The chance that a field ever gets a threshold that misses its target, on either side. The promise
# is 10% and the test is nearly exact, so a little is kept back for what it does not model.
RISK = 0.09
ANSWERS_THAT_SPLIT_RISK = 50
# The guarantee allows for reviewers who notice only this share of pre-filled errors.
CATCH_RATE = 0.7
# How unlikely the blind audits' excess of errors must be before only they count.
BLIND_SIGNIFICANCE = 0.005
# A threshold that accepts less than this would only cut off the flow of evidence.
LEAST_ACCEPTED = 0.05
# Divided by the target: past this many answers (5,000 at 2%), no forecast is given.
MOST_ANSWERS_FORESEEN = 100


class State(StrEnum):
    GATHERING = "gathering"  # never certified
    CERTIFIED = "certified"
    WITHDRAWN = "withdrawn"  # audits contradicted the target, and everything is reviewed again
    TIGHTENED = "tightened"  # certified anew, more strictly than before the withdrawal


@dataclass(frozen=True)
class Audits:
    """One field's answers to values that were sent to a person whatever their score.

    Each attribute is an array or a list, in draw order.
    """

    probability: Floats  # as stored before the answer
    present: Flags  # the prediction was a value or "yes"
    wrong: Flags
    truly_present: Flags  # the answer was a value or "yes"
    overridden: Flags  # would have gone to a person at any threshold
    blind: Flags  # answered without seeing the prediction
    drawn: Flags  # the item was an audit; False if asked only because its side was uncertified

    def __post_init__(self) -> None:
        for column in fields(self):
            kind = float if column.name == "probability" else bool
            object.__setattr__(self, column.name, np.asarray(getattr(self, column.name), kind))
        if len({len(column) for column in vars(self).values()}) > 1:
            raise ValueError("Every column of the audits must have the same length.")

    def __getitem__(self, rows: slice | Flags) -> "Audits":
        return Audits(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True, slots=True)
class Side:
    """Where a field's present values, or its absent ones, stand since the last withdrawal."""

    threshold: float | None  # accept at or above this; None: review all
    state: State
    answers: int
    answers_needed: (
        int | None
    )  # about how many more; None while too many are wrong, or too few seen
    needs_true_values: bool  # what is lacking is evidence on the share of true values missed
    would_accept: int  # of the answers, at the threshold or else at the likeliest first one
    would_be_wrong: int
    withdrawals: int
    suspicion: float  # from 0 to 1: how near recent errors have come to a withdrawal
    accepted: float  # the share of the field's values that this side accepts
    within_reach: float  # the further share that more evidence would probably certify


@dataclass(frozen=True, slots=True)
class Certificate:
    present: Side
    absent: Side
    audits: int
    blind_only: bool  # blind audits found clearly more errors, so the others do not count

    def side(self, present: bool) -> Side:
        return self.present if present else self.absent

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Certificate":
        present, absent = (
            Side(**saved[side] | {"state": State(saved[side]["state"])})
            for side in ("present", "absent")
        )
        return cls(present, absent, saved["audits"], saved["blind_only"])


def certify(audits: Audits, target: float, miss_target: float = DEFAULT_MISS_TARGET) -> Certificate:
    """The lowest thresholds that keep the error of unchecked values within `target`.

    Unchecked absent values also hide at most `miss_target` of the true values; 1 lifts that bound.
    """
    if not (0 < target < 1 and 0 < miss_target <= 1):
        raise ValueError("A target must be above 0 and below 1.")
    drawn = int(audits.drawn.sum())
    blind_only = blind_finds_more(audits)
    if blind_only:
        audits = audits[audits.blind]
    present, absent = (
        _side(audits, side, _tests(audits, side, target, miss_target)) for side in (True, False)
    )
    return Certificate(present, absent, drawn, blind_only)


def stricter(certificate: Certificate, warned: Certificate) -> Certificate:
    """Takes withdrawals, and nothing else, from a certificate on audits out of draw order."""

    def choose(side: Side, other: Side) -> Side:
        if other.withdrawals <= side.withdrawals:
            return replace(side, suspicion=max(side.suspicion, other.suspicion))
        return replace(other, threshold=None, state=State.WITHDRAWN, accepted=0.0)

    return replace(
        certificate,
        present=choose(certificate.present, warned.present),
        absent=choose(certificate.absent, warned.absent),
    )


def blind_finds_more(audits: Audits) -> bool:
    """Whether blind audits hold clearly more of the errors than their probabilities explain."""
    found = int((audits.wrong & audits.blind).sum())
    if not found or audits.blind.all():
        return False
    from scipy.special import bdtrc

    doubt = 1.01 - audits.probability
    share = doubt[audits.blind].sum() / doubt.sum()
    return bool(bdtrc(found - 1, int(audits.wrong.sum()), share) < BLIND_SIGNIFICANCE)


def side_risk(on_side: Flags) -> float:
    """A side's part of RISK. The first predictions fix it, so no answer can influence it."""
    first = on_side[:ANSWERS_THAT_SPLIT_RISK]
    own, other = (math.sqrt(count + 0.1) for count in (first.sum(), (~first).sum()))
    return RISK * own / (own + other)


def _tests(audits: Audits, present: bool, target: float, miss_target: float) -> list[Trials]:
    """What a side's threshold must pass: the error of what it accepts, and the values it hides."""
    eligible = (audits.present == present) & ~audits.overridden
    levels = np.where(eligible, betting.level_of(audits.probability), LEVELS)
    noticed = np.where(audits.blind, 1.0, CATCH_RATE)
    errors = Trials(levels, levels, audits.wrong, 1 - audits.probability, noticed, target)
    if present or miss_target == 1:
        return [errors]
    # Only audits sample both sides alike, which a share of all true values needs.
    misses = replace(
        errors,
        accepted_from=np.where(audits.drawn, levels, LEVELS),
        counted_from=np.where(audits.drawn & audits.truly_present, 0, LEVELS),
        wrong=audits.wrong & audits.truly_present,
        target=miss_target,
    )
    return [errors, misses]


@dataclass(frozen=True, slots=True)
class _Standing:
    """The tests since the last withdrawal."""

    start: int
    withdrawals: int
    passed_before: int  # the levels that the last withdrawal took back
    passed: int
    suspicion: float
    ledgers: list[Ledger]


def _replay(tests: list[Trials], risk: float) -> _Standing:
    """A withdrawal discards the evidence before it, since that described other inputs."""
    start = withdrawals = passed_before = 0
    while True:
        recent = [test.since(start) for test in tests]
        ledgers = [betting.play(test, risk) for test in recent]
        passed = np.min([ledger.passed for ledger in ledgers], axis=0)
        suspicion = np.max([betting.suspicion(test, passed[:-1]) for test in recent], axis=0)
        alarms = np.flatnonzero(suspicion >= 1)
        if not len(alarms):
            now = float(suspicion[-1:].sum())
            return _Standing(start, withdrawals, passed_before, int(passed[-1]), now, ledgers)
        passed_before = int(passed[alarms[0]])
        start, withdrawals = start + int(alarms[0]) + 1, withdrawals + 1


def _side(audits: Audits, present: bool, tests: list[Trials]) -> Side:
    on_side = audits.present == present
    standing = _replay(tests, side_risk(on_side))
    trials, answers = tests[0].since(standing.start), int(on_side[standing.start :].sum())
    # Element n: the answers that the n strictest levels accept.
    accepts = np.append(0, np.bincount(trials.counted_from, minlength=LEVELS)[:LEVELS].cumsum())
    # Audits say nothing about probabilities lower than any that they held.
    certified = min(standing.passed, int(accepts.argmax()))
    if accepts[certified] < LEAST_ACCEPTED * answers:
        certified = 0
    shown = certified or standing.ledgers[0].leader + 1
    reach = min(ledger.reach for ledger in standing.ledgers)
    share = on_side[audits.drawn].sum() / max(audits.drawn.sum(), 1) / max(answers, 1)
    needs = [
        _answers_needed(ledger, test.target, answers)
        for ledger, test in zip(standing.ledgers, tests, strict=True)
    ]
    unknown = not certified and not 0 < max(needs) < MOST_ANSWERS_FORESEEN / trials.target
    limits = [ledger.passed[-1] for ledger in standing.ledgers]
    return Side(
        threshold=float(THRESHOLDS[certified - 1]) if certified else None,
        state=_state(standing, certified),
        answers=answers,
        answers_needed=None if unknown else math.ceil(max(needs)),
        needs_true_values=bool(needs[-1] > needs[0] or limits[-1] < limits[0]),
        would_accept=int(accepts[shown]),
        would_be_wrong=int((trials.failed_from < shown).sum()),
        withdrawals=standing.withdrawals,
        suspicion=standing.suspicion,
        accepted=float(share * accepts[certified]),
        within_reach=float(share * max(0, accepts[reach] - accepts[certified])),
    )


def _state(standing: _Standing, certified: int) -> State:
    if not certified:
        return State.WITHDRAWN if standing.withdrawals else State.GATHERING
    return State.TIGHTENED if standing.passed < standing.passed_before else State.CERTIFIED


def _answers_needed(ledger: Ledger, target: float, answers: int) -> float:
    # Five imagined answers stand in for the rate of credit until there are real ones.
    credit_per_answer = (ledger.credit + 5 * CATCH_RATE * target) / (answers + 5)
    return float(ledger.credit_needed / credit_per_answer)
