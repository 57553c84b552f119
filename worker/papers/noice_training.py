"""Training and running the NOICE network, for both ways of getting many scores from it."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from worker.device import device
from worker.papers.noice import ConcreteDropout, Members

BATCH = 16
RATE = 4e-3
# One network costs a hundredth of the ensemble, and its rates are slow to settle.
EPOCHS = {"noice": 6, "concrete-dropout": 40}


def groups(architecture: str, members: int) -> list[int]:
    """How many networks train together in each turn."""
    if architecture == "concrete-dropout":
        return [1]
    # On a CPU, several members' maps overflow the cache, and one by one is quicker.
    return [1] * members if device() == "cpu" else [members]


def build(architecture: str, count: int, labels: int, side: int) -> Members:
    return (
        Members(count, labels, side) if architecture == "noice" else ConcreteDropout(labels, side)
    )


def train_group(
    architecture: str, count: int, pixels: np.ndarray, truth: np.ndarray, steps: int, seed: int
) -> Members:
    """`truth` is images × labels: 1, 0, or NaN where there is no answer."""
    images, answers = torch.tensor(pixels), torch.tensor(truth, dtype=torch.float32).to(device())
    known, answers = ~answers.isnan(), answers.nan_to_num()
    with torch.random.fork_rng(), torch.enable_grad():
        torch.manual_seed(seed)
        network = build(architecture, count, truth.shape[1], pixels.shape[1]).to(device())
        # Adam scales each weight's step by itself, so members in one loss stay independent.
        optimizer = torch.optim.Adam(network.parameters(), RATE, fused=True)
        passes = math.ceil(steps * BATCH / len(images))
        order = torch.cat([torch.randperm(len(images)) for _ in range(passes)])
        for step, rows in enumerate(order.split(BATCH)[:steps]):
            logits = network(images[rows].to(device()))
            losses = binary_cross_entropy_with_logits(
                logits, answers[rows].expand_as(logits), known[rows], reduction="sum"
            )
            (losses / len(rows) + network.penalty() / len(images)).backward()
            optimizer.param_groups[0]["lr"] = RATE * min(1, (step + 1) / 10, 2 - 2 * step / steps)
            optimizer.step()
            optimizer.zero_grad()
    return network.eval()


def steps_for(images: int, epochs: int) -> int:
    return math.ceil(epochs * images / BATCH)


def joined(networks: Sequence[Members]) -> dict[str, Tensor]:
    """The weights of all the groups as those of one."""
    states = [network.state_dict() for network in networks]
    return {name: torch.cat([state[name] for state in states]) for name in states[0]}


@torch.no_grad()
def score(network: Members, pixels: np.ndarray, members: int) -> np.ndarray:
    """Images × labels × members."""
    batches = torch.tensor(pixels).split(BATCH)
    return torch.cat([network.scores(b.to(device()), members).cpu() for b in batches]).numpy()
