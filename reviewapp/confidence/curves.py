"""What past answers say about any threshold, for pages and reports. None of it is a certificate.

Every array is (answers,). `weights` are the inverse of each answer's chance of being asked for.
Overridden values count among all values and are never accepted. The intervals are those of Clopper
and Pearson (1934).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reviewapp.confidence.arrays import Floats

CONFIDENCE = 0.9


@dataclass(frozen=True, slots=True)
class Interval:
    error: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Point:
    threshold: float
    accepted: float  # the share of all values
    error: float  # among those accepted
    low: float
    high: float
    answers: int  # how many answers were at or above the threshold


@dataclass(frozen=True, slots=True)
class Bin:
    probability: float
    accuracy: float
    share: float
    answers: int


def error_interval(wrong: ArrayLike, weights: ArrayLike | None = None) -> Interval:
    """The weighted error with its 90% interval; from 0 to 1 when there are no answers."""
    point = preview(np.ones(np.shape(wrong)), wrong, 0.0, weights)
    return Interval(point.error, point.low, point.high)


def preview(
    scores: ArrayLike,
    wrong: ArrayLike,
    threshold: float,
    weights: ArrayLike | None = None,
    overridden: ArrayLike | None = None,
) -> Point:
    """What accepting every score at or above `threshold` would have given."""
    return _points(_sweep(scores, wrong, weights, overridden, np.array([threshold])))[0]


def risk_curve(
    scores: ArrayLike,
    wrong: ArrayLike,
    weights: ArrayLike | None = None,
    overridden: ArrayLike | None = None,
    points: int = 100,
) -> list[Point]:
    """Automation against error, from the strictest threshold to the laxest."""
    table = _sweep(scores, wrong, weights, overridden)
    chosen = np.linspace(0, len(table) - 1, min(points, len(table))).round().astype(int)
    return _points(table[chosen])


def share_at_error(
    scores: ArrayLike,
    wrong: ArrayLike,
    error: float,
    weights: ArrayLike | None = None,
    overridden: ArrayLike | None = None,
) -> float:
    """The most that any threshold accepts within `error`, read off the curve with hindsight."""
    _, accepted, errors, _, _ = _sweep(scores, wrong, weights, overridden).T
    return float(accepted[errors <= error + 1e-12].max(initial=0.0))


def suggest_threshold(
    scores: ArrayLike,
    wrong: ArrayLike,
    target: float,
    weights: ArrayLike | None = None,
    overridden: ArrayLike | None = None,
) -> float | None:
    """The lowest threshold whose whole interval is within `target`, to start from by hand."""
    curve = risk_curve(scores, wrong, weights, overridden, points=500)
    return min((point.threshold for point in curve if point.high <= target), default=None)


def reliability(
    probability: ArrayLike, right: ArrayLike, weights: ArrayLike | None = None, bins: int = 10
) -> list[Bin]:
    """Accuracy against stated probability, in bins of equal width. Empty bins are left out."""
    probability, right = np.asarray(probability, dtype=float), np.asarray(right, dtype=float)
    weight = _weights(weights, len(right))
    position = np.minimum((probability * bins).astype(int), bins - 1)
    return [
        Bin(
            float(np.average(probability[rows], weights=weight[rows])),
            float(np.average(right[rows], weights=weight[rows])),
            float(weight[rows].sum() / weight.sum()),
            int(rows.sum()),
        )
        for rows in (position == index for index in np.unique(position))
    ]


def calibration_error(
    probability: ArrayLike, right: ArrayLike, weights: ArrayLike | None = None, bins: int = 10
) -> float:
    """The expected calibration error (ECE)."""
    table = reliability(probability, right, weights, bins)
    return float(sum(row.share * abs(row.probability - row.accuracy) for row in table))


def _weights(weights: ArrayLike | None, count: int) -> Floats:
    return np.ones(count) if weights is None else np.asarray(weights, dtype=float)


def _sweep(
    scores: ArrayLike,
    wrong: ArrayLike,
    weights: ArrayLike | None,
    overridden: ArrayLike | None,
    thresholds: Floats | None = None,
) -> Floats:
    """A row for each threshold: itself, share accepted, error, effective answers, answers."""
    scores, wrong = np.asarray(scores, dtype=float), np.asarray(wrong, dtype=float)
    weight = _weights(weights, len(scores))
    total = weight.sum() or 1.0
    eligible = np.isfinite(scores)
    if overridden is not None:
        eligible &= ~np.asarray(overridden, dtype=bool)
    order = np.flatnonzero(eligible)[np.argsort(-scores[eligible])]
    scores, wrong, weight = scores[order], wrong[order], weight[order]
    if thresholds is None:
        thresholds = np.unique(scores)[::-1]
    answers = np.searchsorted(-scores, -thresholds, side="right")
    accepted, errors, squares = (
        np.append(0.0, np.cumsum(amounts))[answers]
        for amounts in (weight, weight * wrong, weight**2)
    )
    error = errors / np.maximum(accepted, 1e-300)
    effective = accepted**2 / np.maximum(squares, 1e-300)
    return np.column_stack([thresholds, accepted / total, error, effective, answers])


def _points(table: Floats) -> list[Point]:
    """Adds Clopper-Pearson intervals, on the number of answers that the weights are worth."""
    from scipy.special import betaincinv

    thresholds, accepted, error, effective, answers = table.T
    wrong, right, tail = error * effective, (1 - error) * effective, (1 - CONFIDENCE) / 2
    low = np.where(wrong > 0, betaincinv(wrong, right + 1, tail), 0.0)
    high = np.where(right > 0, betaincinv(wrong + 1, right, 1 - tail), 1.0)
    columns = (thresholds, accepted, error, low, high, answers.astype(int))
    return [Point(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
