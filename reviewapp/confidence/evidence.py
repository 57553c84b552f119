"""Turns raw scores and a project's history into the scores shown and the features fitted."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from reviewapp.confidence import ensemble, snapping
from reviewapp.confidence.matching import Match
from reviewapp.confidence.words import Constants, data_confidence, word_confidence
from reviewapp.schema.fields import FieldSpec, Value
from reviewapp.schema.readings import FieldReading, Word
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values import fold, same_value


@dataclass(frozen=True, slots=True)
class History:
    """What people have confirmed so far. Unchecked predictions have no place in it."""

    word_counts: Mapping[str, int] = field(default_factory=dict)  # by word_key
    freq_max: int = 0
    match: Match | None = None  # the likeliest of this field's confirmed values
    agreement: float = 0.0  # of the vendor's earlier documents with the reading, from -1 to 1
    is_from_habit: bool = False  # they chose this reading in place of the model's
    is_confirmed_id: bool = False  # it is one of the vendor's confirmed tax ids or IBANs


@dataclass(frozen=True, slots=True)
class Weighed:
    value: Value
    is_matched: bool  # a confirmed value has replaced another text
    scores: dict[str, float | None]  # "data" is None while DC is undefined
    features: dict[str, float]


def word_key(text: str) -> str:
    """The form in which a word is counted. Punctuation alone gives "", which is not counted."""
    return fold(text)


def log_odds(share: float) -> float:
    """Scaled to about -2 to 2, the range of the other features."""
    share = min(1.0, max(0.0, share))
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
    match = history.match
    if match and match.is_likely:
        return _weigh_match(spec, reading, match, scores)
    if history.is_from_habit:  # the model's scores were for another value
        features = {"habit": 1.0, "habit_agreement": history.agreement}
        return Weighed(reading.value, False, scores, features)
    model = log_odds(reading.model_confidence)
    # A signal of 0.5, like one that is missing, then says nothing.
    signals = {f"signal_{name}": log_odds(signal) / 2 for name, signal in reading.signals.items()}
    if reading.value is None:
        features = {f"absent_{name}": size for name, size in (signals | {"model": model}).items()}
        features |= {"absent": 1.0, "absent_agreement": history.agreement}
        return Weighed(None, False, scores, features)
    ocr = min((words[position].score for position in reading.words), default=1.0)
    features = {
        "present": 1.0,
        "model": model,
        "data": 0.0 if scores["data"] is None else scores["data"] - 0.5,
        "word": (scores["word"] or 0.0) - 1,
        "ocr": log_odds(ocr) - 1,
        "length": math.log(max(len(reading.value), 10) / 10) / 2,
        "derived": float(Reason.DERIVED in reading.reasons),
        "agreement": history.agreement,
        "confirmed_id": float(history.is_confirmed_id),
        **signals,
    }
    if snapping.is_name(spec, reading.value):
        features |= {"new_name": 1.0, "rival_match": match.chance if match else 0.0}
    return Weighed(reading.value, False, scores, features)


def _weigh_match(
    spec: FieldSpec, reading: FieldReading, match: Match, scores: dict[str, float | None]
) -> Weighed:
    """A match has features of its own: how well the model read the page then matters little."""
    is_same = same_value(spec.type, reading.value, match.known.value)
    features = {
        "matched": 1.0,
        "match": log_odds(match.chance),
        "match_documents": math.log(max(len(match.known.documents), 1)) / 2,
        "match_as_read": float(is_same),
    }
    if not is_same:  # a threshold set by hand must not pass it on the scores of another text
        scores = scores | {"model": match.chance, "word": match.chance}
    return Weighed(match.known.value, not is_same, scores, features)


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
    return weigh_labels(np.asarray(scores)[None], k)[0]


def weigh_labels(scores: ArrayLike, k: float) -> list[Weighed]:
    """One label on several images. `scores` is (images, members)."""
    members = np.asarray(scores, dtype=float)
    columns = ensemble.verdict(members), members.mean(1), members.std(1), ensemble.level(members, k)
    weighed = []
    for applies, mean, spread, level in zip(*(each.tolist() for each in columns), strict=True):
        features = {
            "present" if applies else "absent": 1.0,
            "margin": abs(log_odds(mean)),
            "spread": 4 * spread,
            "ensemble": level,
        }
        shown = {"mean": mean, "spread": spread, "ensemble": level}
        weighed.append(Weighed(applies, False, shown, features))
    return weighed
