"""The figures of one stretch of days: a row of the report's tables, or its totals."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reviewapp.models import Costs
from reviewapp.services.reporting.estimates import Estimate, Keying
from reviewapp.services.reporting.item_facts import SCALE, Topic
from reviewapp.services.reporting.sums import ByPeriod, Sums

Figures = dict[str, Any]

HOUR = 3_600
ROUTES = (Topic.UNSEEN, Topic.REVIEWED, Topic.AUDITED)
TOPICS = (
    Topic.ITEMS,
    Topic.WAIT,
    Topic.TIME,
    Topic.UNTIMED,
    Topic.UNTIMED_VALUES,
    Topic.UNCHECKED,
    Topic.EXACT,
    *ROUTES,
)
FINISHED = ("untouched", "touched", "closed", "history")
LEFT_THE_BACKLOG = (*FINISHED, "failed", "withdrawn")
SPENT = ("review", "audit", "correction", "untimed")


@dataclass(frozen=True, slots=True)
class Basis:
    """What turns counts into hours and money. It is the same for every row of a report."""

    costs: Mapping[int, Costs]
    keying: Keying
    error_rate: Estimate | None
    item_error_rate: Estimate | None

    @property
    def has_rate(self) -> bool:
        return self.costs[0].pk is not None


def backlog_change(items: Mapping[str, int]) -> int:
    return items.get("received", 0) - sum(items.get(name, 0) for name in LEFT_THE_BACKLOG)


def figures_of(periods: ByPeriod, basis: Basis) -> Figures:
    counted = _counted(periods)
    saved = _saved(periods, basis, counted["values_unseen"] - counted["values_exact"])
    return counted | saved | _wrong_items(counted, basis.item_error_rate)


def _wrong_items(counted: Figures, rate: Estimate | None) -> Figures:
    """Finished items that hold a wrong required value which no person checked. E-invoices whose
    values are all exact are outside this count."""
    unchecked = counted["items_with_unchecked_values"]
    finished = counted["items_untouched"] + counted["items_touched"] - counted["items_exact"]
    wrong = (rate and rate.times(unchecked)) if unchecked else Estimate(0, 0, 0)
    figures: Figures = {}
    for suffix, end in (("", "value"), ("_low", "low"), ("_high", "high")):
        count = getattr(wrong, end, None)
        figures[f"wrong_items{suffix}"] = count
        figures[f"share_wrong_items{suffix}"] = None if count is None else share(count, finished)
    return figures


def _counted(periods: ByPeriod) -> Figures:
    def count(topic: Topic) -> int:
        return sum(sums.counts[topic].total() for sums in periods.values())

    def total(topic: Topic) -> int:
        return sum(sums.totals[topic].total() for sums in periods.values())

    items = sum((sums.counts[Topic.ITEMS] for sums in periods.values()), Counter[str]())
    unseen, reviewed, audited = map(count, ROUTES)
    finished = items["untouched"] + items["touched"]
    return {
        "items_received": items["received"],
        "items_done": sum(items[name] for name in FINISHED),
        "items_untouched": items["untouched"],
        "items_touched": items["touched"],
        "items_with_unchecked_values": count(Topic.UNCHECKED),
        "items_exact": items["exact"],
        "items_closed": items["closed"],
        "items_history": items["history"],
        "items_failed": items["failed"],
        "share_untouched": share(items["untouched"], finished),
        "backlog_change": backlog_change(items),
        "seconds_to_done": share(total(Topic.WAIT) / SCALE, finished),
        "values_received": total(Topic.ITEMS),
        "values_unseen": unseen,
        "values_exact": count(Topic.EXACT),
        "values_reviewed": reviewed,
        "values_audited": audited,
        "share_unseen": share(unseen, unseen + reviewed + audited),
        "values_corrected_later": total(Topic.UNSEEN),
        "reviews_untimed": count(Topic.UNTIMED),
    }


def _saved(periods: ByPeriod, basis: Basis, unseen: int) -> Figures:
    hours: dict[str, float] = defaultdict(float)
    money: dict[str, float] = defaultdict(float)
    keyed_values, cost_if_all_wrong = 0, 0.0
    for period, sums in periods.items():
        costs = basis.costs[period]
        keyed_values += _keyed(sums, costs, *ROUTES)
        read = sums.counts[Topic.UNSEEN].total() - sums.counts[Topic.EXACT].total()
        cost_if_all_wrong += read * float(costs.error_cost)
        for name, seconds in _seconds(sums, costs, basis.keying.seconds_per_value(costs)).items():
            hours[name] += seconds / HOUR
            money[name] += seconds / HOUR * float(costs.hourly_rate)

    rate = basis.error_rate
    wrong = (rate and rate.times(unseen)) if unseen else Estimate(0, 0, 0)
    # An unknown error leaves the money unknown too, unless errors cost nothing.
    errors = rate.times(cost_if_all_wrong) if rate else None
    errors = errors if cost_if_all_wrong else Estimate(0, 0, 0)
    timed = ("by_hand", *SPENT, "prefilling", "skipping", "saved", "saved_low", "saved_high")
    return {
        "values_keyed": keyed_values,
        "wrong_values": wrong and wrong.value,
        "wrong_values_low": wrong and wrong.low,
        "wrong_values_high": wrong and wrong.high,
        "hours_spent": sum(hours[name] for name in SPENT),
        **{f"hours_{name}": hours[name] for name in timed},
        **{
            f"money_{name}": amount if basis.has_rate else None
            for name, amount in _in_cents(money, errors).items()
        },
    }


def _in_cents(money: Mapping[str, float], errors: Estimate | None) -> Figures:
    """Totals are made from rounded lines, so that the printed sum adds up to the cent."""
    lines = {name: round(money[name], 2) for name in ("by_hand", *SPENT, "prefilling")}
    before = lines["by_hand"] - sum(lines[name] for name in SPENT)
    charged = round(errors.value, 2) if errors else None
    saved = None if charged is None else before - charged
    totals = {
        "saved_before_errors": before,
        "errors": charged,
        "saved": saved,
        "skipping": None if saved is None else saved - lines["prefilling"],
        "saved_low": errors and money["saved_low"] - errors.high,
        "saved_high": errors and money["saved_high"] - errors.low,
    }
    return lines | {name: total and round(total, 2) for name, total in totals.items()}


def _seconds(sums: Sums, costs: Costs, per_value: Estimate) -> dict[str, float]:
    spent = {name: sums.totals[Topic.TIME][name] / SCALE for name in SPENT}
    measured = sum(spent.values())
    # An answer that came with no time is charged what keying it by hand is credited with.
    answered = sums.counts[Topic.UNTIMED_VALUES]
    untimed = Counter({name: sum(answered[f"{name},{pk}"] for pk in costs.keyed) for name in SPENT})
    spent["untimed"] = untimed.total() * per_value.value
    keyed = _keyed(sums, costs, *ROUTES)
    spared = keyed - untimed.total()
    saved = spared * per_value.value - measured
    skipped = _keyed(sums, costs, Topic.UNSEEN) - untimed["correction"]
    skipping = skipped * per_value.value - spent["correction"]
    ends = [spared * seconds - measured for seconds in (per_value.low, per_value.high)]
    return spent | {
        "by_hand": keyed * per_value.value,
        "skipping": skipping,
        "prefilling": saved - skipping,
        "saved": saved,
        "saved_low": min(ends),
        "saved_high": max(ends),
    }


def _keyed(sums: Sums, costs: Costs, *topics: Topic) -> int:
    return sum(sums.counts[topic].get(str(pk), 0) for topic in topics for pk in costs.keyed)


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
