"""What each confidence rule accepts of a tagger's predictions, and how much of that is wrong."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from reviewapp.confidence import curves, probability
from reviewapp.confidence.evidence import log_odds
from reviewapp.confidence.words import (
    ALPHA,
    Coverage,
    data_confidence,
    entity_coverage,
    word_confidence,
)
from worker.reproduction.corpora import Corpus

# Before any fitting, the probability is MC itself.
UNCALIBRATED = probability.Model({"model": 4.0}, {})


@dataclass(frozen=True)
class Tagged:
    """One part of a corpus, with an entry for each word."""

    true: np.ndarray
    predicted: np.ndarray
    model: np.ndarray
    rival: np.ndarray  # the probability of the second likeliest tag
    data: list[float | None]
    seen_so: np.ndarray  # how often the training words had the predicted tag

    @property
    def entities(self) -> np.ndarray:
        return np.flatnonzero(self.predicted != "O")

    def word(self, alpha: float = ALPHA) -> np.ndarray:
        each = zip(self.model.tolist(), self.data, self.predicted != "O", strict=True)
        return np.array([word_confidence(mc, dc, entity, alpha) for mc, dc, entity in each])

    def accept(self, scores: np.ndarray, threshold: float) -> Coverage:
        return entity_coverage(self.predicted, self.true, scores, threshold)

    def threshold_for(self, scores: np.ndarray, error: float) -> float:
        """The laxest threshold at which no more than `error` of the accepted words are wrong."""
        wrong = (self.predicted != self.true)[self.entities]
        curve = curves.risk_curve(scores[self.entities], wrong, points=len(wrong))
        return min((point.threshold for point in curve if point.error <= error), default=np.inf)

    def safe_threshold_for(self, scores: np.ndarray, error: float) -> float:
        """The same, for the upper end of the error's interval: what the Tuning page suggests."""
        wrong = (self.predicted != self.true)[self.entities]
        found = curves.suggest_threshold(scores[self.entities], wrong, error)
        return np.inf if found is None else found

    def confusion(self, scores: np.ndarray, threshold: float, tags: list[str]) -> list[list[int]]:
        """Accepted words, with a row for each true tag and a column for each predicted one."""
        accepted = self.entities[scores[self.entities] >= threshold]
        pairs = Counter(zip(self.true[accepted], self.predicted[accepted], strict=True))
        return [[pairs[true, predicted] for predicted in tags] for true in tags]


def tagged(corpus: Corpus, part: str, probabilities: np.ndarray) -> Tagged:
    """Frequencies come from the training words, as a project's come from its reviewed ones."""
    counts = Counter(corpus.words("train"))
    pairs = Counter(pair for sentence in corpus.parts["train"] for pair in sentence)
    words, freq_max = corpus.words(part), max(counts.values())
    predicted = np.array(corpus.tags)[probabilities.argmax(axis=1)]
    rival, model = np.sort(probabilities.astype(float), axis=1)[:, -2:].T
    data = [data_confidence(counts[word], freq_max) for word in words]
    seen_so = np.array([pairs[pair] for pair in zip(words, predicted.tolist(), strict=True)])
    return Tagged(corpus.truth(part), predicted, model, rival, data, seen_so)


def calibrate(part: Tagged) -> probability.Model:
    """The product's probability model, with each tag as a field."""
    right = (part.predicted == part.true)[part.entities]
    names = part.predicted[part.entities].tolist()
    return probability.fit_from(UNCALIBRATED, names, _features(part), right)


def calibrated(model: probability.Model, part: Tagged) -> np.ndarray:
    scores = np.zeros(len(part.true))
    names = part.predicted[part.entities].tolist()
    scores[part.entities] = model.predict_many(names, _features(part))
    return scores


def _features(part: Tagged) -> list[dict[str, float]]:
    word = part.word()
    return [
        {
            "present": 1.0,
            "model": log_odds(part.model[at]),
            "data": part.data[at] or 0.0,
            "word": word[at],
            "rival": part.rival[at],
            "known": float(part.seen_so[at] > 0),
            "known_count": np.log(max(part.seen_so[at], 1)) / 2,
        }
        for at in part.entities
    ]
