"""Notices, without answers, that a field's inputs have become harder than those certified on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

RECENT = 100
LEAST_EARLIER = 100
MOST_EARLIER = 2_000
# A shift must be both large and beyond chance, because it is looked for again and again.
LEAST_SHIFT = 0.2
SIGNIFICANCE = 1e-6


@dataclass(frozen=True, slots=True)
class Drift:
    turned: bool
    shift: float  # the largest rise in the share of values under any one probability
    earlier_mean: float
    recent_mean: float


def input_drift(probabilities: ArrayLike) -> Drift:
    """Compares the last RECENT of a field's predictions, in order of arrival, with those before.

    One model must have given all of the probabilities, or a refit would look like drift.
    """
    values = np.asarray(probabilities, dtype=float)[-(MOST_EARLIER + RECENT) :]
    earlier, recent = np.sort(values[:-RECENT]), np.sort(values[-RECENT:])
    if len(earlier) < LEAST_EARLIER:
        return Drift(False, 0.0, 0.0, 0.0)
    under_now = np.searchsorted(recent, recent, side="right") / len(recent)
    under_before = np.searchsorted(earlier, recent, side="right") / len(earlier)
    shift = float((under_now - under_before).max())
    # The one-sided Kolmogorov-Smirnov bound for two samples.
    by_chance = math.sqrt(math.log(1 / SIGNIFICANCE) / 2 * (1 / len(earlier) + 1 / len(recent)))
    turned = shift > max(LEAST_SHIFT, by_chance)
    return Drift(turned, shift, float(earlier.mean()), float(recent.mean()))
