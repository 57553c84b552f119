"""Data confidence, word confidence and total entity coverage (Banik 2023)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

ALPHA, RHO, GAMMA = 0.95, 0.85, 0.2


@dataclass(frozen=True, slots=True)
class Constants:
    alpha: float = ALPHA
    rho: float = RHO
    gamma: float = GAMMA


@dataclass(frozen=True, slots=True)
class Coverage:
    """TEC rises whenever more is accepted, right or wrong, so it travels with its error."""

    coverage: float
    error: float  # the share of accepted entity words that are wrong
    accepted: int


def data_confidence(freq: int, freq_max: int) -> float | None:
    """DC: 1 for a word never seen, 0 for the commonest. Undefined until some word repeats."""
    if freq_max < 2:
        return None
    return min(1.0, max(0.0, 1 - math.log(freq + 1) / math.log(freq_max)))


def word_confidence(
    mc: float,
    dc: float | None,
    is_entity: bool,
    alpha: float = ALPHA,
    rho: float = RHO,
    gamma: float = GAMMA,
) -> float:
    """WC: the confidence that a word is an entity, whichever tag was predicted."""
    if is_entity:
        return alpha * dc + (1 - alpha) * mc if dc is not None and dc > rho else mc
    return dc * (1 - mc) if dc is not None and dc < gamma else 1 - mc


def entity_coverage(
    predicted: ArrayLike, true: ArrayLike, confidence: ArrayLike, threshold: float
) -> Coverage:
    """TEC over arrays that are all (words,). The tag "O" marks a word outside every entity."""
    predicted, true = np.asarray(predicted, dtype=str), np.asarray(true, dtype=str)
    accepted = (predicted != "O") & (np.asarray(confidence) >= threshold)
    count, right = int(accepted.sum()), int((accepted & (predicted == true)).sum())
    entities = int((true != "O").sum())
    return Coverage(right / max(entities, 1), (count - right) / max(count, 1), count)
