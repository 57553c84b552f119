"""Ordering an index's images by how well they fit a description, or another image."""

import numpy as np

from reviewapp.services.sight.index import Index

MOST_FOUND = 480
SHORTLIST = 2_000
BEST = 40
WEIGHT_OF_THE_BEST = 0.5


def highest(ids: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The ids with the highest scores, best first."""
    top = np.argpartition(-scores, count)[:count] if len(ids) > count else np.arange(len(ids))
    return ids[top[np.lexsort((ids[top], -scores[top]))]]


def like(index: Index, embedding: np.ndarray, among: np.ndarray | None) -> np.ndarray:
    return highest(*index.scores(embedding, among), MOST_FOUND)


def described(index: Index, direction: np.ndarray, among: np.ndarray | None) -> np.ndarray:
    """Images that resemble the best matches move up too (pseudo-relevance feedback)."""
    ids = highest(*index.scores(direction, among), SHORTLIST)
    if len(ids) <= 2 * BEST:
        return ids
    vectors = index.vectors(ids)
    fit = vectors[:, : len(direction)] @ direction
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    likeness = vectors @ vectors[:BEST].mean(axis=0)
    return highest(ids, _standard(fit) + WEIGHT_OF_THE_BEST * _standard(likeness), MOST_FOUND)


def _standard(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / (scores.std() + 1e-9)
