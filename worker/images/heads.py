"""An ensemble of linear heads for each label, on top of the backbone's vectors."""

import zlib
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from scipy.special import expit, logsumexp

MEMBERS = 100
SHIPPED = Path(__file__).parents[1] / "weights" / "elog.safetensors"
FEWEST_ANSWERS = 3  # of yes, and of no, before a new label is scored

TEXT_SHARPNESS, TEXT_WEIGHT = 60, 1.7
# How far answers may move a head from where it starts, as the variance of a Gaussian prior.
FREEDOM = {"described": 20.0, "shipped": 5.0, "new": 60.0}
BALANCE = 0.6  # 0 leaves a rare label rare, and 1 weighs its yes and no answers equally
START_SPREAD = 0.5
DIRECTIONS = 512
STEPS = 60


@dataclass(frozen=True, slots=True)
class Heads:
    centre: np.ndarray  # the mean vector of the shipped model's training images
    texts: np.ndarray  # the vectors of the descriptions in prompts.py
    described: dict[str, np.ndarray]  # for a label, which of `texts` it applies to
    weights: dict[str, np.ndarray]  # for a label, (features + 1, MEMBERS); the last row is the bias

    def to_bytes(self) -> bytes:
        tensors = {"centre": self.centre, "texts": self.texts}
        tensors |= {f"described/{label}": mask for label, mask in self.described.items()}
        tensors |= {f"weights/{label}": w.astype(np.float16) for label, w in self.weights.items()}
        return safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in tensors.items()})

    def features(self, embeddings: np.ndarray) -> np.ndarray:
        centred = np.asarray(embeddings, np.float32) - self.centre
        return np.pad(centred, ((0, 0), (0, 1)), constant_values=0.5)

    def text_prior(self, embeddings: np.ndarray, label: str) -> np.ndarray:
        """Log odds that an image fits the label's descriptions rather than the others."""
        if label not in self.described:
            return np.zeros((len(embeddings), 1), np.float32)
        fits = TEXT_SHARPNESS * embeddings[:, : self.texts.shape[1]] @ self.texts.T
        mask = self.described[label]
        odds = logsumexp(fits[:, mask], axis=1) - logsumexp(fits[:, ~mask], axis=1)
        return (TEXT_WEIGHT * odds[:, None]).astype(np.float32)


def score_labels(
    embeddings: np.ndarray, labels: list[str], model: bytes | None
) -> dict[str, np.ndarray]:
    """For each label that the model knows, sigmoid scores shaped (images, MEMBERS)."""
    heads = shipped() if model is None else load(model)
    features = heads.features(embeddings)
    return {
        label: expit(features @ heads.weights[label] + heads.text_prior(embeddings, label))
        for label in labels
        if label in heads.weights
    }


def train_heads(
    embeddings: np.ndarray, answers: list[dict[str, bool]], labels: list[str], seed: int = 0
) -> bytes:
    """A project's own model, as safetensors. A label missing from an answer is not labelled."""
    return fit(shipped(), embeddings, answers, labels, seed).to_bytes()


def fit(
    start: Heads,
    embeddings: np.ndarray,
    answers: list[dict[str, bool]],
    labels: list[str],
    seed: int,
) -> Heads:
    """Each member is held near its own start: its weights in `start`, or else random ones."""
    features = start.features(embeddings)
    # Members can only move within the span of the images, whose main directions are few.
    wide = features.astype(np.float64)
    basis = np.linalg.eigh(wide.T @ wide)[1][:, -min(max(len(wide), 1), DIRECTIONS) :]
    basis = basis.astype(np.float32)
    reduced = features @ basis
    weights = {}
    for label in labels:
        random = np.random.default_rng([seed, zlib.crc32(label.encode())])
        rows = [row for row, answer in enumerate(answers) if label in answer]
        truth = np.array([answers[row][label] for row in rows], bool)
        if label in start.weights:
            anchor, freedom, balance = start.weights[label], FREEDOM["shipped"], 0.0
        elif min(truth.sum(), (~truth).sum()) >= FEWEST_ANSWERS:
            anchor = random.normal(0, START_SPREAD, (features.shape[1], MEMBERS)).astype(np.float32)
            freedom, balance = FREEDOM["described" if label in start.described else "new"], BALANCE
        else:
            continue
        offsets = features[rows] @ anchor + start.text_prior(embeddings[rows], label)
        counts = _bootstrap(truth, balance, random)
        weights[label] = anchor + basis @ _descend(reduced[rows], truth, counts, offsets, freedom)
    return replace(start, weights=weights)


@lru_cache(maxsize=4)
def load(model: bytes) -> Heads:
    tensors = safetensors.numpy.load(model)

    def group(prefix: str) -> dict[str, np.ndarray]:
        return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

    weights = {label: half.astype(np.float32) for label, half in group("weights/").items()}
    return Heads(tensors["centre"], tensors["texts"], group("described/"), weights)


@cache
def shipped() -> Heads:
    return load(SHIPPED.read_bytes())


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
