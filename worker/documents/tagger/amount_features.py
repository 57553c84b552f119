"""Evidence from the numbers themselves, which holds in every language."""

from collections import Counter, defaultdict
from itertools import combinations, product

import numpy as np

from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

TRAITS = 14
# Amounts that belong to one sum are printed near each other.
REACH = 7
COMMON_RATES = (5, 5.5, 6, 7, 7.7, 8, 8.1, 9, 10, 12, 13, 14, 15, 16, *range(18, 26), 27)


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
    rates = tax_rates(tokens)
    taxes, bases = _taxed(set(counts) - {0}, [rate / 100 for rate in rates])
    included, grosses = _taxed(set(counts) - {0}, [rate / (100 + rate) for rate in rates])
    levies = sorted(taxes | included)[:12]
    pairs = [(a, b) for a, b in combinations(levies, 2) if a + b in counts]
    terms, summed_taxes = {v for pair in pairs for v in pair}, {a + b for a, b in pairs}
    rows = Counter(tokens[i].segment.row for i in places)
    seen_in_row: Counter[int] = Counter()
    seen: Counter[int] = Counter()
    for order, (place, value) in enumerate(zip(places, values, strict=True)):
        seen[value] += 1
        row = tokens[place].segment.row
        seen_in_row[row] += 1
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
            1 + (value in included) + 2 * (value in grosses),
            1 + (value in terms) + 2 * (value in summed_taxes),
            min(rows[row], 4) + 4 * min(seen_in_row[row] - 1, 2),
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


def tax_rates(tokens: list[Token]) -> list[float]:
    """The percentages on the page that could be rates of tax, or else the common rates."""
    printed = {float(token.percent) for token in tokens if token.percent and token.percent < 30}
    return sorted(printed or COMMON_RATES)


def _taxed(values: set[int], shares: list[float]) -> tuple[set[int], set[int]]:
    """The amounts that are one of these shares of another, and those others."""
    # Tills round each line, so a printed rate may be a cent out. Guessed rates must be exact.
    slips = (0, 1, -1) if len(shares) <= 4 else (0,)
    unit = 1 if any(value % 100 for value in values) else 100
    taxes, bases = set(), set()
    for share, base, slip in product(shares, values, slips):
        if (tax := unit * (round(base * share / unit) + slip * (unit == 1))) in values:
            taxes.add(tax)
            bases.add(base)
    return taxes, bases
