"""Turns raw scores and a project's history into the scores shown and the features fitted."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from reviewapp.confidence import ensemble, snapping
from reviewapp.confidence.words import Constants, data_confidence, word_confidence
from reviewapp.schema.fields import FieldSpec, Value
from reviewapp.schema.readings import FieldReading, Word
from reviewapp.schema.values import fold


@dataclass(frozen=True, slots=True)
class History:
    """What people have confirmed so far. Unchecked predictions have no place in it."""

    word_counts: Mapping[str, int] = field(default_factory=dict)  # by word_key
    freq_max: int = 0
    values: Mapping[str, int] = field(default_factory=dict)  # this field's, with their counts


@dataclass(frozen=True, slots=True)
class Weighed:
    value: Value
    snapped: bool
    scores: dict[str, float | None]  # "data" is None while DC is undefined
    features: dict[str, float]


def word_key(text: str) -> str:
    """The form in which a word is counted. Punctuation alone gives "", which is not counted."""
    return fold(text)


def log_odds(share: float) -> float:
    """Scaled to about -2 to 2, the range of the other features."""
    return math.log((share + 1e-4) / (1 - share + 1e-4)) / 4


def weigh_field(
    spec: FieldSpec,
    reading: FieldReading,
    words: Sequence[Word],
    history: History,
    constants: Constants | None = None,
) -> Weighed:
    """`words` are all of the document's words, which `reading.words` points into."""
    scores = _word_scores(reading, words, history, constants or Constants())
    model = log_odds(reading.model_confidence)
    if reading.value is None:
        return Weighed(None, False, scores, {"absent": 1.0, "absent_model": model})
    features = {
        "present": 1.0,
        "model": model,
        "data": scores["data"] or 0.0,
        "word": scores["word"] or 0.0,
        "ocr": log_odds(min((words[at].score for at in reading.words), default=1.0)),
        "rival": max((other.score for other in reading.alternatives), default=0.0),
        **{f"signal_{name}": signal for name, signal in reading.signals.items()},
    }
    match = None
    if snapping.is_name(spec, reading.value):
        match = snapping.nearest(reading.value, history.values)
    if match is None:
        return Weighed(reading.value, False, scores, features)
    snapped = match.similarity < 1
    features |= {"known": 1.0, "known_count": math.log(match.count) / 2, "snapped": float(snapped)}
    return Weighed(match.value if snapped else reading.value, snapped, scores, features)


def _word_scores(
    reading: FieldReading, words: Sequence[Word], history: History, constants: Constants
) -> dict[str, float | None]:
    """A field's MC, DC and WC: the least over its words."""
    data, word = [], []
    for position, mc in zip(reading.words, reading.word_confidences, strict=True):
        freq = history.word_counts.get(word_key(words[position].text), 0)
        dc = data_confidence(freq, history.freq_max)
        word.append(word_confidence(mc, dc, True, constants.alpha, constants.rho, constants.gamma))
        if dc is not None:
            data.append(dc)
    return {
        "model": reading.model_confidence,
        "data": min(data, default=None),
        "word": min(word, default=reading.model_confidence),
    }


def weigh_label(scores: ArrayLike, k: float) -> Weighed:
    members = np.asarray(scores, dtype=float)
    applies = bool(ensemble.verdict(members))
    mean, spread = float(members.mean()), float(members.std())
    level = float(ensemble.level(members, k))
    features = {
        "present" if applies else "absent": 1.0,
        "margin": abs(log_odds(mean)),
        "spread": 4 * spread,
        "ensemble": level,
    }
    return Weighed(applies, False, {"mean": mean, "spread": spread, "ensemble": level}, features)
