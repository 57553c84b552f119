"""The gate's rule: which of an item's values a person checks, under a budget of doubt.

A value's doubt is one minus its probability, and an item's doubt is the sum over its values. An
item within the budget finishes untouched. In any other, a person checks the most doubtful values,
until the rest are within a part of the budget. docs/method.md has the reasons.
"""

from dataclasses import dataclass

import numpy as np

from reviewapp.confidence.arrays import Flags, Floats

# Once an item is open, one more value is cheap to check, so less doubt is left in it.
SHARE_LEFT_WHEN_OPEN = 0.05
SMALLEST_DOUBT = 1e-9  # so that a budget of 0 accepts nothing


@dataclass(frozen=True, slots=True)
class Values:
    """Required values. Each array is (items, fields); a value that an item lacks has no doubt."""

    doubt: Floats
    asked: Flags  # goes to a person under any budget
    by_hand: Flags  # has a threshold set by hand, and so needs no budget

    def __getitem__(self, part: object) -> "Values":
        return Values(*(getattr(self, name)[part] for name in self.__slots__))


def least_budget(values: Values, guarded: Flags | bool = False) -> Floats:
    """For each value, the smallest budget that leaves it unchecked: (items, fields).

    `guarded` values go to a person too. Their doubt still counts, so that a guard can never make
    room for another value to pass.
    """
    doubt = np.where(values.asked | values.by_hand, 0, np.maximum(values.doubt, SMALLEST_DOUBT))
    order = np.argsort(doubt, axis=1, kind="stable")
    with_surer_ones = np.empty_like(doubt)
    np.put_along_axis(with_surer_ones, order, np.sort(doubt, axis=1).cumsum(axis=1), axis=1)
    checked = values.asked | guarded
    whole = np.where(checked.any(axis=1), np.inf, doubt.sum(axis=1))
    least = np.minimum(with_surer_ones / SHARE_LEFT_WHEN_OPEN, whole[:, None])
    return np.where(checked, np.inf, least)
