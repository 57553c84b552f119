"""Training the heads on answers."""

import zlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import expit

from worker.images import rules
from worker.images.heads import BIAS_FEATURE, FEWEST_ANSWERS, MEMBERS, Heads, shipped

# How far answers may move a head from where it starts, as the variance of a Gaussian prior.
FREEDOM = {"described": 10.0, "shipped": 2.0, "new": 30.0}
BALANCE = 0.6  # 0 leaves a rare label rare, and 1 weighs its yes and no answers equally
START_SPREAD = 0.3
DESCRIPTION_WEIGHT = 30.0
DIRECTIONS = 512
STEPS = 60

Answers = list[dict[str, bool]]  # a label that is missing from an answer is not labelled
Descriptions = Mapping[str, np.ndarray]  # for a new label, its direction among the embeddings


def train_heads(
    embeddings: np.ndarray,
    answers: Answers,
    labels: list[str],
    seed: int = 0,
    descriptions: Descriptions | None = None,
) -> bytes:
    """A project's own model, as safetensors."""
    return fit(shipped(), embeddings, answers, labels, seed, descriptions).to_bytes()


def train_linear(
    embeddings: np.ndarray, truth: np.ndarray, direction: np.ndarray
) -> np.ndarray | None:
    """One new label's members as plain linear functions, which need no model to apply.

    Shaped (embedding + 1, MEMBERS); the last row is the bias. None if the answers are too few.
    """
    if not _are_enough(truth):
        return None
    start = replace(shipped(), landmarks=shipped().landmarks[:0], described={}, weights={})
    answers = [{"": applies} for applies in truth.tolist()]
    weights = fit(start, embeddings, answers, [""], 0, {"": direction}).weights[""]
    slopes = weights[:-1] * start.scales[:, None]
    return np.vstack([slopes, BIAS_FEATURE * weights[-1] - start.centre @ slopes])


def fit(
    start: Heads,
    embeddings: np.ndarray,
    answers: Answers,
    labels: list[str],
    seed: int,
    descriptions: Descriptions | None = None,
) -> Heads:
    """Each member is held near its own start: its weights in `start`, or else random ones."""
    features, priors = start.features(embeddings), start.text_priors(embeddings)
    basis = _main_directions(features)
    reduced = features @ basis
    weights = dict(start.weights)
    for label in labels:
        random = np.random.default_rng([seed, zlib.crc32(label.encode())])
        rows = [row for row, answer in enumerate(answers) if label in answer]
        truth = np.array([answers[row][label] for row in rows], bool)
        if label in start.weights:
            anchor, freedom, balance = start.weights[label], FREEDOM["shipped"], 0.0
        elif _are_enough(truth):
            anchor = random.normal(0, START_SPREAD, (features.shape[1], MEMBERS)).astype(np.float32)
            freedom, balance = FREEDOM["described" if label in start.described else "new"], BALANCE
        else:
            continue
        if descriptions and (direction := descriptions.get(label)) is not None:
            anchor = anchor.copy()
            anchor[: len(direction)] += DESCRIPTION_WEIGHT * direction[:, None]
        offsets = (features @ anchor + priors.get(label, 0))[rows]
        counts = _bootstrap(truth, balance, random)
        weights[label] = anchor + basis @ _descend(reduced[rows], truth, counts, offsets, freedom)
    return replace(start, weights=weights, follows_rules=rules.are_kept_by(answers))


def _are_enough(truth: np.ndarray) -> bool:
    return bool(min(truth.sum(), (~truth).sum()) >= FEWEST_ANSWERS)


def _main_directions(features: np.ndarray) -> np.ndarray:
    """Members can only move within the span of the images, whose main directions are few."""
    wide = features.astype(np.float64)
    if len(wide) > wide.shape[1]:
        return np.linalg.eigh(wide.T @ wide)[1][:, -DIRECTIONS:].astype(np.float32)
    mixtures = np.linalg.eigh(wide @ wide.T)[1][:, ::-1][:, :DIRECTIONS]  # the smaller problem
    return np.linalg.qr(wide.T @ mixtures)[0].astype(np.float32)


def _bootstrap(truth: np.ndarray, balance: float, random: np.random.Generator) -> np.ndarray:
    """Each answer's weight for each member. Yes and no are drawn apart, so all members see both."""
    counts = np.zeros((len(truth), MEMBERS), np.float32)
    for side in (truth, ~truth):
        if size := int(side.sum()):
            counts[side] = random.multinomial(size, np.full(size, 1 / size), MEMBERS).T
            counts[side] *= size**-balance
    return counts / counts.mean() if len(truth) else counts


def _descend(
    features: np.ndarray, truth: np.ndarray, counts: np.ndarray, offsets: np.ndarray, freedom: float
) -> np.ndarray:
    """Ridge logistic regression for all members at once.

    Accelerated descent, scaled by a bound on the curvature, so it needs no learning rate.
    """
    ridge = np.eye(features.shape[1], dtype=np.float32) / freedom
    step = np.linalg.inv(features.T @ (features * counts.mean(axis=1, keepdims=True)) / 4 + ridge)
    moved = earlier = np.zeros((features.shape[1], MEMBERS), np.float32)
    for turn in range(STEPS):
        ahead = moved + turn / (turn + 3) * (moved - earlier)
        errors = counts * (expit(features @ ahead + offsets) - truth[:, None])
        earlier, moved = moved, ahead - step @ (features.T @ errors + ahead / freedom) / 2
    return moved
