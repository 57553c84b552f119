"""Which images to ask about next, so that a new label is learned from few answers."""

import numpy as np

from reviewapp.services.sight.groups import first_of_group
from reviewapp.services.sight.index import Index
from reviewapp.services.sight.ranking import highest

ROUND = 24
SHORTLIST = 20 * ROUND
SPREAD_OUT = 6  # of a first round's images
WEIGHT_OF_EXAMPLES = 0.3  # at which they spread the scores about as far as a description does


def towards(direction: np.ndarray, embeddings: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """A description's direction, turned towards the first one or two images with the label."""
    if truth.all() or not truth.any():
        return direction
    contrast = embeddings[truth].mean(axis=0) - embeddings[~truth].mean(axis=0)
    return np.pad(direction, (0, len(contrast) - len(direction))) + WEIGHT_OF_EXAMPLES * contrast


def by_description(index: Index, direction: np.ndarray, among: np.ndarray) -> dict[int, bool]:
    """The best matches, and a few from further down in case those all have the label.

    Nothing is guessed yet.
    """
    ids, scores = index.scores(direction, among)
    ranked = highest(ids, scores, len(ids))
    best = _distinct(index, ranked[:SHORTLIST], ROUND - SPREAD_OUT)
    rest = ranked[~np.isin(ranked, best)]
    spread = rest[len(rest) // (2 * SPREAD_OUT) :: max(len(rest) // SPREAD_OUT, 1)][:SPREAD_OUT]
    return dict.fromkeys([*best, *spread.tolist()], False)


def by_doubt(index: Index, weights: np.ndarray, among: np.ndarray) -> dict[int, bool]:
    """Those that a head is least sure of, likeliest first, each with its guess."""
    mean = weights.mean(axis=1)
    ids, scores = index.scores(mean[:-1], among)
    log_odds = scores + mean[-1]
    chosen = np.isin(ids, _distinct(index, highest(ids, -np.abs(log_odds), SHORTLIST), ROUND))
    pairs = sorted(zip(log_odds[chosen].tolist(), ids[chosen].tolist(), strict=True), reverse=True)
    return {pk: odds > 0 for odds, pk in pairs}


def _distinct(index: Index, ids: np.ndarray, count: int) -> list[int]:
    """The first so many. One that is near-identical to an earlier one teaches little: it waits."""
    if not len(ids):
        return []
    repeats = first_of_group(index.vectors(ids)) != np.arange(len(ids))
    return ids[np.argsort(repeats, kind="stable")][:count].tolist()
