"""An axis: its range, its labelled ticks and its title."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

MOST_LABELS = 5
FEWEST_SLOTS = 7  # so that a single bar does not fill the chart


@dataclass(frozen=True, slots=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    title: str = ""

    def position(self, value: float) -> float:
        """From 0 to 1 along the axis. A value beyond either end is drawn at that end."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


def shares(title: str, high: float = 1) -> Axis:
    """Percentages from zero, with a tick at each quarter."""
    quarters = (high * step / 4 for step in range(5))
    return Axis(0, high, [(share, f"{100 * share:g}%") for share in quarters], title)


def numbers(low: float, high: float, title: str = "", least_gap: float = 0) -> Axis:
    """Encloses the range with about four round numbers."""
    if low == high:
        high = low + 1
    rough = max((high - low) / 4, least_gap)
    power = 10 ** math.floor(math.log10(rough))
    gap = next(power * size for size in (1, 2, 5, 10) if power * size >= rough)
    values = [gap * n for n in range(math.floor(low / gap), math.ceil(high / gap) + 1)]
    ticks = [(value, f"{value:,.10g}".replace("-", "−")) for value in values]
    return Axis(values[0], values[-1], ticks, title)


def slots(labels: Sequence[str]) -> Axis:
    """Slot n reaches from n to n + 1. Only as many are labelled as fit on a phone."""
    ticks = [(slot + 0.5, label) for slot, label in enumerate(labels)]
    return Axis(0, max(len(labels), FEWEST_SLOTS), ticks[:: math.ceil(len(labels) / MOST_LABELS)])
