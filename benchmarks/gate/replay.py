"""Runs a stream of items through the product's gate, with a simulated reviewer."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from reviewapp.confidence import drift
from reviewapp.confidence.arrays import Flags, Floats
from reviewapp.confidence.audit import audit_chance, blind_chance
from reviewapp.confidence.gate import DEFAULT_MISS_TARGET, Audits, Certificate, certify


@dataclass
class Values:
    """Predictions and their truth. Each array has a row for an item and a column for a field."""

    probability: Floats
    present: Flags
    wrong: Flags
    truly_present: Flags
    overridden: Flags


class Source(Protocol):
    """A stream whose `values` are filled in as items arrive."""

    values: Values

    def predict(self, items: slice) -> None: ...

    def learn(self, items: slice, asked: Flags, corrected: Flags) -> None: ...

    def rescore(self, items: slice) -> Floats:
        """The probabilities that the current model gives to earlier items."""


@dataclass(frozen=True)
class Reviewer:
    catches: float = 1.0  # the share of pre-filled errors that are noticed
    always_blind: bool = False  # as with labels that were keyed beforehand


CAREFUL, CARELESS, KEYED = Reviewer(), Reviewer(catches=0.7), Reviewer(always_blind=True)


@dataclass
class Replay:
    """A cold project. `unchecked` records which values nobody was asked about."""

    source: Source
    target: float
    reviewer: Reviewer
    random: np.random.Generator
    miss_target: float = DEFAULT_MISS_TARGET

    def __post_init__(self) -> None:
        shape = self.source.values.wrong.shape
        self.unchecked, self.evidence, self.corrected = (np.zeros(shape, bool) for _ in range(3))
        self.drawn, self.blind = np.zeros(shape[0], bool), np.zeros(shape[0], bool)
        self.done = 0
        self.evidence_from = [0] * shape[1]
        self.certificates = [self._certify(column, 0) for column in range(shape[1])]

    def run(self, look_every: int = 10, growth: float = 0.0, until: int | None = None) -> "Replay":
        """Looks after `look_every` items, or when the items have grown by `growth` if later."""
        until = until or len(self.drawn)
        while self.done < until:
            step = max(look_every, int(self.done * growth))
            items = slice(self.done, min(until, self.done + step))
            self.answer(items)
            self._watch_inputs(items.stop)
            self.look(items)
        return self

    def answer(self, items: slice, chance: float | None = None) -> None:
        self.source.predict(items)
        values, count = self.source.values, items.stop - items.start
        drawn = self.random.random(count) < (chance or audit_chance(self.certificates))
        blind = drawn & (self.random.random(count) < blind_chance(self.certificates))
        blind |= self.reviewer.always_blind
        thresholds = self.thresholds(values.present[items])
        accepted = (values.probability[items] >= thresholds) & ~values.overridden[items]
        asked = drawn[:, None] | ~accepted
        noticed = blind[:, None] | (self.random.random(asked.shape) < self.reviewer.catches)
        self.drawn[items], self.blind[items], self.unchecked[items] = drawn, blind, ~asked
        self.evidence[items] = drawn[:, None] | np.isinf(thresholds)
        self.corrected[items] = asked & noticed & values.wrong[items]
        self.source.learn(items, asked, self.corrected[items])
        self.done = items.stop

    def thresholds(self, present: Flags) -> Floats:
        """The threshold in force for each value, infinite where its side has none."""
        return np.where(
            present,
            [each.present.threshold or np.inf for each in self.certificates],
            [each.absent.threshold or np.inf for each in self.certificates],
        )

    def look(self, items: slice) -> None:
        self.certificates = [
            self._certify(column, items.stop) if self.evidence[items, column].any() else before
            for column, before in enumerate(self.certificates)
        ]

    def _watch_inputs(self, stop: int) -> None:
        automated = [each.present.threshold or each.absent.threshold for each in self.certificates]
        if not any(automated):
            return
        start = max(0, stop - drift.MOST_EARLIER - drift.RECENT)
        probabilities = self.source.rescore(slice(start, stop))
        for column, since in enumerate(self.evidence_from):
            recent = probabilities[max(0, since - start) :, column]
            if automated[column] and drift.input_drift(recent).turned:
                self.evidence_from[column] = stop - drift.RECENT
                self.certificates[column] = self._certify(column, stop)

    def _certify(self, column: int, stop: int) -> Certificate:
        since, values = self.evidence_from[column], self.source.values
        rows = since + np.flatnonzero(self.evidence[since:stop, column])
        corrected, present = self.corrected[rows, column], values.present[rows, column]
        audits = Audits(
            probability=values.probability[rows, column],
            present=present,
            wrong=corrected,
            truly_present=np.where(corrected, values.truly_present[rows, column], present),
            overridden=values.overridden[rows, column],
            blind=self.blind[rows],
            drawn=self.drawn[rows],
        )
        return certify(audits, self.target, self.miss_target)
