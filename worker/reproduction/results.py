"""One trained tagger's coverage, by each way of setting the threshold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reviewapp.confidence.words import Coverage
from worker.reproduction.corpora import HELD_OUT
from worker.reproduction.coverage import Tagged, calibrate, calibrated

RULES = ("MC", "WC", "Probability")


@dataclass(frozen=True)
class Result:
    parts: dict[str, Tagged]

    @cached_property
    def scores(self) -> dict[str, dict[str, np.ndarray]]:
        """By part, then by rule. The probability is fitted on the held-out part."""
        model = calibrate(self.parts[HELD_OUT])
        return {
            name: dict(zip(RULES, (part.model, part.word(), calibrated(model, part)), strict=True))
            for name, part in self.parts.items()
        }

    def fixed(self, part: str, threshold: float, alpha: float | None) -> Coverage:
        """As in the thesis: by WC, or by MC when there is no α."""
        words = self.parts[part]
        return words.accept(words.model if alpha is None else words.word(alpha), threshold)

    def chosen(self, part: str, error: float) -> Coverage:
        """By MC, at the threshold that gives this error on the held-out part."""
        held_out, words = self.parts[HELD_OUT], self.parts[part]
        return words.accept(words.model, held_out.threshold_for(held_out.model, error))

    def suggested(self, part: str, error: float) -> Coverage:
        """By the probability, at the threshold that Tuning would suggest from the held-out part."""
        held_out = self.scores[HELD_OUT]["Probability"]
        threshold = self.parts[HELD_OUT].safe_threshold_for(held_out, error)
        return self.parts[part].accept(self.scores[part]["Probability"], threshold)

    def in_hindsight(self, part: str, error: float, rule: str = "MC") -> Coverage:
        """At the threshold that gives this error on the very words that are measured."""
        words, scores = self.parts[part], self.scores[part][rule]
        return words.accept(scores, words.threshold_for(scores, error))


def mean(results: list[Result], measure: Callable[..., Coverage], *given: object) -> Coverage:
    found = [measure(result, *given) for result in results]
    coverage, error, accepted = np.mean([(f.coverage, f.error, f.accepted) for f in found], axis=0)
    return Coverage(float(coverage), float(error), round(accepted))
