"""An ensemble's verdict, its confidence level C, and k-calibration (Leone, Fermilab NOICE)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reviewapp.confidence.arrays import Flags, Floats

DEFAULT_K = 10.0
# Below this range C no longer changes; above it C is only a count of votes.
K_RANGE = (0.01, 300.0)
K_GRID = np.geomspace(*K_RANGE, 25)
MOST_IMAGES = 5_000


@dataclass(frozen=True, slots=True)
class KFit:
    k: float
    has_root: bool  # False: no k in K_RANGE reaches the accuracy, and this one comes nearest
    accuracy: float
    mean_level: float


def verdict(scores: ArrayLike) -> Flags:
    """Whether the label applies: (...,), from the members' scores, (..., members)."""
    return np.asarray(scores, dtype=float).mean(axis=-1) > 0.5


def level(scores: ArrayLike, k: float) -> Floats:
    """C, (...,), from scores (..., members). 0: the members cancel out; 1: all are certain."""
    votes = np.tanh(k * (np.asarray(scores, dtype=float) - 0.5) / 2)
    return np.minimum(np.abs(votes.mean(axis=-1)) / np.tanh(k / 4), 1.0)


def fit_k(scores: ArrayLike, right: ArrayLike, weights: ArrayLike | None = None) -> KFit:
    """The k at which mean C equals the accuracy.

    `scores` is (images, members). `right` and `weights` are (images,); a weight is the inverse of
    the answer's chance of being reviewed.
    """
    right = np.asarray(right, dtype=float)
    if not len(right):
        return KFit(DEFAULT_K, False, 0.0, 0.0)
    weights = np.ones(len(right)) if weights is None else np.asarray(weights, dtype=float)
    accuracy = float(np.average(right, weights=weights))
    members, shares = _thinned(np.asarray(scores), weights)

    def gap(k: float) -> float:
        return float(level(members, k) @ shares) - accuracy

    # Mean C need not rise with k, so look for a change of sign first.
    gaps = np.array([gap(k) for k in K_GRID])
    crossings = np.flatnonzero(gaps[:-1] * gaps[1:] < 0)
    if not len(crossings):
        nearest = int(np.argmin(np.abs(gaps)))
        miss = float(gaps[nearest])
        return KFit(float(K_GRID[nearest]), abs(miss) < 1e-9, accuracy, accuracy + miss)
    from scipy.optimize import brentq

    k = float(brentq(gap, *K_GRID[crossings[0] : crossings[0] + 2], rtol=1e-6))
    return KFit(k, True, accuracy, accuracy + gap(k))


def _thinned(scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """At most MOST_IMAGES rows and their shares, evenly spread over the weighted mean scores."""
    shares = weights / weights.sum()
    if len(scores) <= MOST_IMAGES:
        return scores.astype(float), shares
    order = np.argsort(scores.mean(axis=1))
    quantiles = (np.arange(MOST_IMAGES) + 0.5) / MOST_IMAGES
    chosen = order[np.searchsorted(np.cumsum(shares[order]), quantiles)]
    return scores[chosen].astype(float), np.full(MOST_IMAGES, 1 / MOST_IMAGES)
