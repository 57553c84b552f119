"""What a month would bring if items went on as they did in the last weeks of a report."""

from dataclasses import dataclass

from reviewapp.models import Costs
from reviewapp.services.reporting.figures import Figures

RECENT_DAYS = 30
FEWEST_DAYS = 7  # a shorter history has no weekend in it, and is often one imported backlog
FEWEST_ITEMS = 20
MOST_ITEMS = 100_000_000
DAYS_A_MONTH = 365.25 / 12


@dataclass(frozen=True, slots=True)
class Month:
    items: int
    items_untouched: float
    wrong_items: float | None
    hours_saved: float
    money_saved_before_errors: float | None
    money_saved: float | None


@dataclass(frozen=True, slots=True)
class Projection:
    days: int  # the stretch that it rests on
    items_finished: int  # in that stretch
    month: Month | None  # None with too few items, or too few days and no volume given


def project(recent: Figures, days: int, costs: Costs, items_a_month: int | None) -> Projection:
    """At the given volume, or else at the pace of those days. `costs` are the latest."""
    finished = recent["items_untouched"] + recent["items_touched"]
    if finished < FEWEST_ITEMS or (days < FEWEST_DAYS and not items_a_month):
        return Projection(days, finished, None)
    items = items_a_month or round(finished / days * DAYS_A_MONTH)
    untouched, wrong_items, wrong_values, hours = (
        None if recent[name] is None else recent[name] * items / finished
        for name in ("items_untouched", "wrong_items", "wrong_values", "hours_saved")
    )
    before_errors = after_errors = None
    if costs.pk:
        before_errors = round((hours or 0) * float(costs.hourly_rate), 2)
        if wrong_values is not None or not costs.error_cost:
            after_errors = round(before_errors - (wrong_values or 0) * float(costs.error_cost), 2)
    month = Month(items, untouched or 0, wrong_items, hours or 0, before_errors, after_errors)
    return Projection(days, finished, month)
