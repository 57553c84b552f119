"""Evidence from the numbers themselves, which holds in every language."""

from collections import Counter, defaultdict
from itertools import combinations

import numpy as np

from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

TRAITS = 11
# Amounts that belong to one sum are printed near each other.
REACH = 7
COMMON_RATES = (5, 5.5, 6, 7, 7.7, 8.1, 9, 10, 13, 15, 16, 18, 19, 20, 21, 23, 25)


def amount_traits(tokens: list[Token]) -> np.ndarray:
    """Small whole numbers for each token; all zero unless it is an amount."""
    traits = np.zeros((len(tokens), TRAITS), dtype=np.int64)
    places = [i for i, token in enumerate(tokens) if token.shape == Shape.AMOUNT]
    if len(places) < 2:
        places = [i for i, t in enumerate(tokens) if t.amount is not None and len(t.text) < 10]
    places.sort(key=lambda i: (tokens[i].words[0], tokens[i].offset))
    values = [abs(int((tokens[i].amount or 0) * 100)) for i in places]
    counts = Counter(values)
    ranks = {value: rank for rank, value in enumerate(sorted(counts, reverse=True))}
    parts = _parts_of_sums([value for value in values if value])
    column_sums = _column_sums([tokens[i] for i in places], values)
    summed = {values[order] for order in column_sums}
    taxes, bases = _taxed(set(counts) - {0}, tokens)
    seen: Counter[int] = Counter()
    for order, (place, value) in enumerate(zip(places, values, strict=True)):
        seen[value] += 1
        traits[place] = (
            1 + min(ranks[value], 6),
            min(counts[value], 5),
            1 + (seen[value] == 1) + 2 * (seen[value] == counts[value]),
            1 + (value == 0) + 2 * (value % 100 == 0) + 4 * (value % 500 == 0),
            1 + ((tokens[place].amount or 0) < 0),
            1 + parts[value] % 8,
            1 + parts[value] // 8,
            1 + (order in column_sums) + 2 * (value in summed),
            1 + (value in taxes) + 2 * (value in bases),
            1 + min(len(places) - 1 - order, 9),
            1 + int(8 * (value / max(next(iter(ranks)), 1)) ** 0.5),
        )
    return traits


def _parts_of_sums(values: list[int]) -> dict[int, int]:
    """Bits for the part that each value plays: whole, large or small part, in two kinds of sum."""
    parts: dict[int, int] = defaultdict(int)
    for end in range(len(values)):
        near = set(values[max(0, end - REACH) : end + 1])
        for small, large in combinations(sorted(near), 2):
            if small + large in near:
                shift = 0 if small <= 0.28 * large else 3  # small enough to be a tax, or not
                for bit, value in enumerate((small + large, large, small)):
                    parts[value] |= 1 << (bit + shift)
    return parts


def _column_sums(tokens: list[Token], values: list[int]) -> set[int]:
    """The amounts that equal the sum of two or more that stand directly above them."""
    found = set()
    for end, token in enumerate(tokens):
        total = count = 0
        for index in range(end - 1, max(-1, end - 120), -1):
            if abs(tokens[index].box[2] - token.box[2]) < 2.5 and values[index]:
                total += -values[index] if (tokens[index].amount or 0) < 0 else values[index]
                count += 1
                if total == values[end] and count > 1:
                    found.add(end)
                if total > 2 * values[end]:
                    break
    return found


def _taxed(values: set[int], tokens: list[Token]) -> tuple[set[int], set[int]]:
    """The amounts that are a printed or common percentage of another, and those others."""
    printed = {float(token.percent) for token in tokens if token.percent is not None}
    taxes, bases = set(), set()
    for rate in {rate for rate in printed if 0 < rate < 30} or COMMON_RATES:
        for base in values:
            if (tax := round(base * rate / 100)) in values:
                taxes.add(tax)
                bases.add(base)
    return taxes, bases
