"""Runs a stream of items through the gate, with a simulated reviewer and no database."""

from dataclasses import dataclass, field

import numpy as np

from reviewapp.confidence.arrays import Flags, Floats
from reviewapp.confidence.audit import audit_chance, blind_chance
from reviewapp.confidence.certificate import Audits, Certificate, absent_limit, certify
from reviewapp.confidence.gate import Values, least_budget

MISS_TARGET = 0.1


@dataclass
class Stream:
    """Predictions and their truth. Each array is (items, fields)."""

    doubt: Floats
    present: Flags
    wrong: Flags

    def values(self, rows: slice | Flags) -> Values:
        none = np.zeros_like(self.wrong[rows])
        return Values(self.doubt[rows], none, none)


@dataclass(frozen=True)
class Reviewer:
    catches: float = 1.0  # the share of pre-filled errors that are noticed
    always_blind: bool = False  # as with labels that were keyed beforehand


CAREFUL, CARELESS, KEYED = Reviewer(), Reviewer(catches=0.7), Reviewer(always_blind=True)


@dataclass
class Replay:
    """A cold project. `unchecked` records which values nobody was asked about."""

    stream: Stream
    target: float
    reviewer: Reviewer
    random: np.random.Generator
    certificate: Certificate = field(default_factory=Certificate)
    done: int = 0
    counts_from: int = 0
    withdrawals: int = 0

    def __post_init__(self) -> None:
        items, fields = self.stream.wrong.shape
        self.unchecked, self.found = np.zeros((2, items, fields), bool)
        self.audited, self.blind = np.zeros((2, items), bool)
        self.absent_limits = np.ones(fields)

    def run(self, every: int = 5, growth: float = 0.03, until: int | None = None) -> "Replay":
        """Certifies after `every` items, or when the items have grown by `growth` if later."""
        until = until or len(self.audited)
        while self.done < until:
            self.answer(min(until - self.done, max(every, int(self.done * growth))))
        return self

    def passes(self, stream: Stream, rows: slice = slice(None)) -> Flags:
        guarded = ~stream.present[rows] & (stream.doubt[rows] > self.absent_limits)
        return least_budget(stream.values(rows), guarded) <= self.certificate.budget

    def answer(self, count: int, chance: float | None = None) -> None:
        rows, random = slice(self.done, self.done + count), self.random
        audited = random.random(count) < (chance or audit_chance(self.certificate))
        blind = self.reviewer.always_blind | (random.random(count) < blind_chance(self.certificate))
        wrong = self.stream.wrong[rows]
        noticed = blind[:, None] | (random.random(wrong.shape) < self.reviewer.catches)
        self.audited[rows], self.blind[rows], self.found[rows] = audited, blind, wrong & noticed
        self.unchecked[rows] = self.passes(self.stream, rows) & ~audited[:, None]
        self.done = rows.stop
        if audited.any():
            self._certify()

    def _certify(self) -> None:
        rows = self.audited & (np.arange(len(self.audited)) >= self.counts_from)
        values, wrong, present = (
            self.stream.values(rows),
            self.found[rows],
            self.stream.present[rows],
        )
        audits = Audits(values, np.ones_like(wrong), wrong, self.blind[rows], np.zeros_like(wrong))
        self.certificate = certify(audits, self.target)
        if self.certificate.alarm_at is not None:
            self.counts_from = int(np.flatnonzero(rows)[self.certificate.alarm_at]) + 1
            self.withdrawals += 1
        missed = wrong & ~present & (least_budget(values) <= self.certificate.budget)
        for column, true_values in enumerate((present ^ wrong).sum(axis=0)):
            limit = absent_limit(values.doubt[missed[:, column], column], true_values, MISS_TARGET)
            self.absent_limits[column] = 1 if limit is None else limit
