"""Certifies one field's thresholds by replaying its audits. Nothing is remembered between calls."""

import math
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Any

import numpy as np

from reviewapp.confidence import betting
from reviewapp.confidence.arrays import Flags, Floats
from reviewapp.confidence.betting import LEVELS, THRESHOLDS, Ledger, Trials

DEFAULT_MISS_TARGET = 0.1
# The guarantee allows for reviewers who notice only this share of pre-filled errors.
CATCH_RATE = 0.7
# How unlikely the blind audits' excess of errors must be before only they count.
BLIND_SIGNIFICANCE = 0.005
# A threshold is worth gathering evidence for while its error is under this share of the target.
WITHIN_REACH = 0.7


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
    answers_needed: int | None  # about how many more; None while too many are wrong to say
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
    present, absent = (_side(audits, side, target, miss_target) for side in (True, False))
    return Certificate(present, absent, drawn, blind_only)


def blind_finds_more(audits: Audits) -> bool:
    """Whether blind audits hold clearly more of the errors than their probabilities explain."""
    found = int((audits.wrong & audits.blind).sum())
    if not found or audits.blind.all():
        return False
    from scipy.special import bdtrc

    doubt = 1.01 - audits.probability
    share = doubt[audits.blind].sum() / doubt.sum()
    return bool(bdtrc(found - 1, int(audits.wrong.sum()), share) < BLIND_SIGNIFICANCE)


def _side(audits: Audits, present: bool, target: float, miss_target: float) -> Side:
    if present:
        share = _share(audits.present[audits.drawn])
        audits = audits[audits.present]
    else:
        share = _share(~audits.present[audits.drawn])
    on_side = audits.present == present
    levels = np.where(on_side & ~audits.overridden, betting.level_of(audits.probability), LEVELS)
    failed = np.where(audits.wrong, levels, LEVELS)
    noticed = np.where(audits.blind, 1.0, CATCH_RATE)
    tests = [Trials(levels, failed, -np.log1p(-target * noticed), 1 - audits.probability)]
    if not present and miss_target < 1:
        # Only audits sample both sides alike, which a share of all true values needs.
        counted = audits.drawn & audits.truly_present
        tests.append(
            Trials(
                np.where(counted, 0, LEVELS),
                np.where(counted, failed, LEVELS),
                -np.log1p(-miss_target * noticed),
                np.zeros(len(levels)),
            )
        )

    start, withdrawals, passed_before = 0, 0, 0
    while True:
        ledgers = [betting.play(test[start:]) for test in tests]
        passed = np.min([ledger.passed for ledger in ledgers], axis=0)
        suspicion = np.max([betting.suspicion(test[start:], passed[:-1]) for test in tests], axis=0)
        alarms = np.flatnonzero(suspicion >= 1)
        if not len(alarms):
            break
        passed_before = int(passed[alarms[0]])
        start, withdrawals = start + int(alarms[0]) + 1, withdrawals + 1

    levels, failed, answers = levels[start:], failed[start:], int(on_side[start:].sum())
    # Audits say nothing about probabilities lower than any that they held.
    supported = int(levels[levels < LEVELS].max(initial=-1)) + 1
    certified = min(int(passed[-1]), supported)
    shown = certified or ledgers[0].leader + 1
    reach = min(_reach(ledger) for ledger in ledgers)
    needs = [
        _answers_needed(ledger, test[start:], answers, rate)
        for ledger, test, rate in zip(ledgers, tests, (target, miss_target), strict=False)
    ]
    accepted = share * int((levels < certified).sum()) / max(answers, 1)
    if certified:
        state = State.TIGHTENED if passed[-1] < passed_before else State.CERTIFIED
    else:
        state = State.WITHDRAWN if withdrawals else State.GATHERING
    return Side(
        threshold=float(THRESHOLDS[certified - 1]) if certified else None,
        state=state,
        answers=answers,
        answers_needed=None if math.isinf(max(needs)) else math.ceil(max(needs)),
        needs_true_values=needs[-1] > needs[0],
        would_accept=int((levels < shown).sum()),
        would_be_wrong=int((failed < shown).sum()),
        withdrawals=withdrawals,
        suspicion=float(suspicion[-1]) if len(suspicion) else 0.0,
        accepted=accepted,
        within_reach=max(0.0, share * int((levels < reach).sum()) / max(answers, 1) - accepted),
    )


def _share(flags: Flags) -> float:
    return float(flags.mean()) if len(flags) else 0.0


def _reach(ledger: Ledger) -> int:
    """How many levels would pass in the end if answers went on as they have."""
    hopeful = np.flatnonzero(ledger.errors <= WITHIN_REACH * ledger.credit)
    return int(hopeful.max(initial=-1)) + 1


def _answers_needed(ledger: Ledger, trials: Trials, answers: int, target: float) -> float:
    """Further answers until the first threshold passes, if they resemble those so far."""
    if ledger.passed[-1]:
        return 0.0
    credit, errors = ledger.credit[ledger.leader], ledger.errors[ledger.leader]
    backed = float(betting.guess(errors, credit))
    growth = 1 - backed + math.log(backed) * errors / (credit + 1)
    if growth <= 0.02:
        return math.inf
    credit_per_answer = (credit + 5 * CATCH_RATE * target) / (answers + 5)
    return float((betting.GOAL - ledger.wealth[0]) / (growth * credit_per_answer))
