"""An ensemble of heads for each label, on top of the backbone's vectors."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from scipy.special import expit

from worker.images import rules

MEMBERS = 100
SHIPPED = Path(__file__).parents[1] / "weights" / "elog.safetensors"
FEWEST_ANSWERS = 3  # of yes, and of no, before a new label is scored

TEXT_SHARPNESS, TEXT_WEIGHT = 60, 2.2
LAYOUT_WEIGHT = 2  # of an embedding's second half, which carries over better to new sources
KERNEL_WIDTH, KERNEL_WEIGHT = 3.7, 6.0  # the width is the median squared distance between images
BIAS_FEATURE = 0.5


@dataclass(frozen=True)
class Heads:
    centre: np.ndarray  # the mean vector of the shipped model's training images
    landmarks: np.ndarray  # the centres of clusters of those images, as `scaled` gives them
    texts: np.ndarray  # the vectors of the descriptions in prompts.py
    text_weights: np.ndarray
    described: dict[str, np.ndarray]  # for a label, which of `texts` it applies to
    weights: dict[str, np.ndarray]  # for a label, (features, MEMBERS)
    follows_rules: bool = True

    def to_bytes(self) -> bytes:
        tensors = {"centre": self.centre, "texts": self.texts, "text_weights": self.text_weights}
        tensors["landmarks"] = self.landmarks.astype(np.float16)
        tensors["follows_rules"] = np.array([self.follows_rules])
        tensors |= {f"described/{label}": mask for label, mask in self.described.items()}
        tensors |= {f"weights/{label}": w.astype(np.float16) for label, w in self.weights.items()}
        return safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in tensors.items()})

    @cached_property
    def scales(self) -> np.ndarray:
        return np.repeat(np.array([1, LAYOUT_WEIGHT], np.float32), len(self.centre) // 2)

    def scaled(self, embeddings: np.ndarray) -> np.ndarray:
        return (np.asarray(embeddings, np.float32) - self.centre) * self.scales

    def features(self, embeddings: np.ndarray) -> np.ndarray:
        """The scaled embedding, its likeness to each landmark, and a constant."""
        scaled = self.scaled(embeddings)
        joined = np.hstack([scaled, self._likeness(scaled) @ self._decorrelation])
        return np.pad(joined, ((0, 0), (0, 1)), constant_values=BIAS_FEATURE)

    def _likeness(self, scaled: np.ndarray) -> np.ndarray:
        lengths = np.square(scaled).sum(axis=1)[:, None] + np.square(self.landmarks).sum(axis=1)
        return np.exp((2 * scaled @ self.landmarks.T - lengths) / KERNEL_WIDTH)

    @cached_property
    def _decorrelation(self) -> np.ndarray:
        """With this, a linear head on the likenesses is a Gaussian kernel machine (Nyström)."""
        kernel = self._likeness(self.landmarks) + 1e-3 * np.eye(len(self.landmarks))
        return (KERNEL_WEIGHT**0.5 * np.linalg.inv(np.linalg.cholesky(kernel)).T).astype(np.float32)

    def text_priors(self, embeddings: np.ndarray) -> dict[str, np.ndarray]:
        """By label, the log odds that an image fits its descriptions rather than the others."""
        pooled = np.asarray(embeddings, np.float32)[:, : self.texts.shape[1]]
        fits = TEXT_SHARPNESS * pooled @ self.texts.T + np.log(self.text_weights)
        return {
            label: TEXT_WEIGHT * (_summed(fits[:, mask]) - _summed(fits[:, ~mask]))
            for label, mask in self.described.items()
        }


def _summed(log_terms: np.ndarray) -> np.ndarray:
    return np.logaddexp.reduce(log_terms, axis=1, keepdims=True)


def score_labels(
    embeddings: np.ndarray, labels: list[str], model: bytes | None
) -> dict[str, np.ndarray]:
    """For each label that the model knows, scores from 0 to 1, shaped (images, MEMBERS)."""
    heads = shipped() if model is None else load(model)
    features, priors = heads.features(embeddings), heads.text_priors(embeddings)
    log_odds = {label: features @ w + priors.get(label, 0) for label, w in heads.weights.items()}
    scores = {label: expit(odds) for label, odds in log_odds.items()}
    if heads.follows_rules:
        scores |= rules.probabilities(log_odds)
    return {label: scores[label] for label in labels if label in scores}


@lru_cache(maxsize=4)
def load(model: bytes) -> Heads:
    tensors = safetensors.numpy.load(model)

    def group(prefix: str) -> dict[str, np.ndarray]:
        return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

    return Heads(
        tensors["centre"],
        tensors["landmarks"].astype(np.float32),
        tensors["texts"],
        tensors["text_weights"],
        group("described/"),
        {label: half.astype(np.float32) for label, half in group("weights/").items()},
        bool(tensors["follows_rules"][0]),
    )


@cache
def shipped() -> Heads:
    return load(SHIPPED.read_bytes())
