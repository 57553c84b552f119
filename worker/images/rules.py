"""What the built-in labels say about each other.

Every image has one at least, a Parameter Page is an Application too, and Undefined stands alone.
"""

from itertools import product

import numpy as np
from scipy.special import softmax

from reviewapp.schema.builtin import ELOG_LABELS

LABELS = [label.name for label in ELOG_LABELS]
PENALTY = 5.0  # in log odds, for each rule that a set of labels breaks
TOLERATED = 0.05  # a project whose answers break the rules more often has other conventions
SETS = np.array(list(product((0, 1), repeat=len(LABELS))), np.float32)


def broken(sets: np.ndarray) -> np.ndarray:
    """How many rules each row of zeros and ones breaks."""
    has, count = dict(zip(LABELS, sets.T, strict=True)), sets.sum(axis=1)
    breaks = (
        count == 0,
        has["Parameter Page"] > has["Application"],
        has["Undefined"] * count > 1,
    )
    return np.array(breaks, np.float32).sum(axis=0)


def are_kept_by(answers: list[dict[str, bool]]) -> bool:
    """Judged on the images for which every built-in label was answered."""
    whole = [[each[label] for label in LABELS] for each in answers if each.keys() >= set(LABELS)]
    breaking = np.count_nonzero(broken(np.array(whole, np.float32).reshape(-1, len(LABELS))))
    return bool(breaking <= 1 + TOLERATED * len(whole))


def probabilities(log_odds: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each label's probability, summed over all sets of labels, from their separate log odds."""
    stacked = np.stack([log_odds[label] for label in LABELS], axis=-1)
    marginals = softmax(stacked @ SETS.T - PENALTY * broken(SETS), axis=-1) @ SETS
    return dict(zip(LABELS, np.moveaxis(marginals.clip(0, 1), -1, 0), strict=True))
