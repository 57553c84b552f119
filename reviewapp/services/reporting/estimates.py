"""The two figures that are estimated rather than counted: keying time and error."""

import math
from dataclasses import dataclass

from scipy.special import betaincinv, stdtrit

from reviewapp.confidence.curves import CONFIDENCE
from reviewapp.models import Costs
from reviewapp.services.reporting.item_facts import SCALE, Topic
from reviewapp.services.reporting.sums import Span

FEWEST_AUDITS = 20  # items, for either estimate
LEEWAY = 0.25  # either side of a keying time that nobody measured
TAIL = (1 - CONFIDENCE) / 2


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor)


@dataclass(frozen=True, slots=True)
class Keying:
    audits: int
    measured: Estimate | None  # seconds a value

    def seconds_per_value(self, costs: Costs) -> Estimate:
        stated = costs.seconds_per_item / len(costs.keyed)
        return self.measured or Estimate(1, 1 - LEEWAY, 1 + LEEWAY).times(stated)


@dataclass(frozen=True, slots=True)
class Errors:
    audits: int
    values: int
    blind_values: int
    wrong: int
    rate: Estimate | None  # among values accepted unseen


def keying_time(span: Span) -> Keying:
    """From blind audits up to the span's end, so that later ones leave a past report alone."""
    sums = span.so_far.by_key(Topic.KEYING)
    audits, total = sums.get("1", (0, 0))
    if audits < FEWEST_AUDITS:
        return Keying(audits, None)
    mean = total / audits
    variance = max(0.0, sums["2"][1] - total * mean) / (audits - 1)
    margin = float(stdtrit(audits - 1, 1 - TAIL)) * math.sqrt(variance / audits)
    return Keying(audits, Estimate(mean, max(0.0, mean - margin), mean + margin).times(1 / SCALE))


def error_rate(span: Span) -> Errors:
    """From the span's own audits, each weighted by the inverse of its chance of being drawn."""
    sums = span.by_key(Topic.SAMPLE)
    (values, weight), (audits, squares), (blind, _), (wrong, wrong_weight), (_, clumps) = (
        sums.get(name, (0, 0)) for name in ("values", "squares", "blind", "wrong", "clumps")
    )
    if audits < FEWEST_AUDITS:
        return Errors(audits, values, blind, wrong, None)
    rate = wrong_weight / weight
    # The sample is worth fewer values when weights differ, and when errors share an item.
    worth = weight**2 / (squares * SCALE) / (clumps / wrong_weight if wrong else 1)
    bad, good = rate * worth, (1 - rate) * worth
    low = float(betaincinv(bad, good + 1, TAIL)) if bad else 0.0
    high = float(betaincinv(bad + 1, good, 1 - TAIL)) if good else 1.0
    return Errors(audits, values, blind, wrong, Estimate(rate, low, high))
