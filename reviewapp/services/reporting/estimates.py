"""The two figures that are estimated rather than counted: keying time and error."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from scipy.special import betaincinv, stdtrit

from reviewapp.confidence.curves import CONFIDENCE
from reviewapp.models import Costs
from reviewapp.services.reporting.costs import seconds_per_value
from reviewapp.services.reporting.item_facts import SCALE, Topic
from reviewapp.services.reporting.sums import Span

FEWEST_AUDITS = 20  # items, for either estimate
LEEWAY = 0.25  # either side of a keying time that nobody measured
SOURCES = {
    "range": "the audits in this range",
    "so far": "all of the project's audits up to the end of this range",
    "all": "all of the project's audits",
}
TAIL = (1 - CONFIDENCE) / 2


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor)

    def at_least(self, floor: float) -> "Estimate":
        return Estimate(max(self.value, floor), max(self.low, floor), max(self.high, floor))


@dataclass(frozen=True, slots=True)
class Keying:
    audits: int
    measured: Estimate | None  # seconds a value
    cells: dict[int, float]  # in the mean table, by field id

    def seconds_per_value(self, costs: Costs) -> Estimate:
        stated = seconds_per_value(costs, self.cells)
        return self.measured or Estimate(1, 1 - LEEWAY, 1 + LEEWAY).times(stated)


@dataclass(frozen=True, slots=True)
class Errors:
    audits: int
    values: int
    blind_values: int
    wrong: int
    rate: Estimate | None  # among values accepted unseen
    item_audits: int
    item_rate: Estimate | None  # among items that have a required value accepted unseen
    source: str  # whose audits: a key of SOURCES


def keying_time(span: Span) -> Keying:
    """From blind audits up to the span's end, so that later ones leave a past report alone."""
    sums = span.so_far.by_key(Topic.KEYING)
    audits, total = sums.get("1", (0, 0))
    tables = span.so_far.by_key(Topic.CELLS)
    cells = {int(pk): values / count for pk, (count, values) in tables.items()}
    if audits < FEWEST_AUDITS:
        return Keying(audits, None, cells)
    mean = total / audits
    variance = max(0.0, sums["2"][1] - total * mean) / (audits - 1)
    margin = float(stdtrit(audits - 1, 1 - TAIL)) * math.sqrt(variance / audits)
    measured = Estimate(mean, max(0.0, mean - margin), mean + margin).times(1 / SCALE)
    return Keying(audits, measured, cells)


def error_rate(span: Span) -> Errors:
    """From the span's own audits if it has enough, and else from more of the project's."""
    for source, wider in _widening(span).items():
        errors = _from_audits(wider, source)
        if errors.rate and errors.item_rate:
            break
    return errors


def _widening(span: Span) -> dict[str, Span]:
    """Earlier audits come before later ones, so that a past report stays as it was if it can."""
    return {"range": span, "so far": span.so_far, "all": Span(span.project, date.min, date.max)}


def _from_audits(span: Span, source: str) -> Errors:
    """Each audit is weighted by the inverse of its chance of being drawn."""
    sums = defaultdict(lambda: (0, 0), span.by_key(Topic.SAMPLE))
    (values, weight), (audits, squares) = sums["values"], sums["squares"]
    (wrong, wrong_weight), (items, item_weight) = sums["wrong"], sums["items"]
    rate = item_rate = None
    if audits >= FEWEST_AUDITS:
        # The sample is worth fewer values when weights differ, and when errors share an item.
        errors_an_item = sums["clumps"][1] / wrong_weight if wrong else 1
        rate = _interval(wrong_weight / weight, weight**2 / (squares * SCALE) / errors_an_item)
    if items >= FEWEST_AUDITS:
        worth = item_weight**2 / (sums["item squares"][1] * SCALE)
        item_rate = _interval(sums["wrong items"][1] / item_weight, worth)
    return Errors(audits, values, sums["blind"][0], wrong, rate, items, item_rate, source)


def _interval(rate: float, sample_size: float) -> Estimate:
    """Clopper-Pearson."""
    bad, good = rate * sample_size, (1 - rate) * sample_size
    low = float(betaincinv(bad, good + 1, TAIL)) if bad else 0.0
    high = float(betaincinv(bad + 1, good, 1 - TAIL)) if good else 1.0
    return Estimate(rate, low, high)
