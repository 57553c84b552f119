"""Notices, without answers, that a project's files have become harder than those certified on."""

import math

import numpy as np
from numpy.typing import ArrayLike

RECENT = 100
LEAST_EARLIER = 100
MOST_EARLIER = 400
# A shift must be both large and beyond chance, because it is looked for again and again.
LEAST_RATIO = 2
SIGNIFICANCE = 1e-6


def has_turned_harder(doubts: ArrayLike, target: float) -> bool:
    """Compares the last RECENT of `doubts`, (items,) in order of arrival, with those before.

    One model must have given all of the doubts, or a refit would look like drift. A rise that is
    small beside the target is none, however regular it is.
    """
    values = np.minimum(np.asarray(doubts, dtype=float), 1)[-(MOST_EARLIER + RECENT) :]
    earlier, recent = np.sort(values[:-RECENT]), np.sort(values[-RECENT:])
    if len(earlier) < LEAST_EARLIER:
        return False
    before, now = np.median(earlier), np.median(recent)
    under_now = np.searchsorted(recent, earlier, side="right") / len(recent)
    under_before = np.searchsorted(earlier, earlier, side="right") / len(earlier)
    # The one-sided Kolmogorov-Smirnov bound for two samples.
    by_chance = math.sqrt(math.log(1 / SIGNIFICANCE) / 2 * (1 / len(earlier) + 1 / len(recent)))
    is_large = now > max(LEAST_RATIO * before, before + target)
    return bool(is_large and (under_before - under_now).max() > by_chance)
