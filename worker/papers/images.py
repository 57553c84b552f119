"""An image project's model, when that is the NOICE ensemble or Concrete Dropout."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import safetensors.torch

from worker.device import device
from worker.images.heads import FEWEST_ANSWERS, MEMBERS
from worker.papers import weights
from worker.papers.noice import Members
from worker.papers.noice_training import (
    EPOCHS,
    build,
    groups,
    joined,
    score,
    steps_for,
    train_group,
)

# These bound the time, however many images there are, as multiples of the epochs.
FEWEST_IMAGES, MOST_IMAGES = 100, 2_000


def train(
    architecture: str, pixels: np.ndarray, answers: list[dict[str, bool]], labels: Sequence[str]
) -> bytes:
    """A label is learned once it has a few answers of yes, and of no."""
    table = np.array([[answer.get(label, np.nan) for label in labels] for answer in answers], float)
    enough = np.minimum((table == 1).sum(axis=0), (table == 0).sum(axis=0)) >= FEWEST_ANSWERS
    learned = [label for label, is_enough in zip(labels, enough, strict=True) if is_enough]
    if not learned:
        return weights.to_bytes(architecture, {}, labels=[])
    steps = steps_for(min(max(len(pixels), FEWEST_IMAGES), MOST_IMAGES), EPOCHS[architecture])
    networks = [
        train_group(architecture, count, pixels, table[:, enough], steps, seed)
        for seed, count in enumerate(groups(architecture, MEMBERS))
    ]
    tensors = joined(networks)
    return weights.to_bytes(architecture, tensors, labels=learned, side=pixels.shape[1])


def score_labels(pixels: np.ndarray, labels: Sequence[str], model: bytes) -> dict[str, np.ndarray]:
    """One image's MEMBERS scores, for each of the labels that the model has learned."""
    learned = weights.details_of(model)["labels"]
    scores = score(_loaded(model), pixels[None], MEMBERS)[0] if learned else []
    return {label: own for label, own in zip(learned, scores, strict=True) if label in labels}


@lru_cache(maxsize=4)
def _loaded(model: bytes) -> Members:
    tensors, side = safetensors.torch.load(model), weights.details_of(model)["side"]
    count, _, labels = tensors["dense"].shape
    network = build(weights.architecture_of(model), count, labels, side)
    network.load_state_dict(tensors)
    return network.to(device()).eval()
