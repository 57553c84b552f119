"""One project's report for a range of days, for the page, the API and downloads alike."""

from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

from django.conf import settings
from django.db.models import Min
from django.utils import timezone

from reviewapp.models import Project
from reviewapp.services.common.errors import Refused
from reviewapp.services.common.spreadsheets import Table
from reviewapp.services.reporting import (
    accuracy,
    costs,
    estimates,
    statement,
    tallying,
    timeline,
    workload,
)
from reviewapp.services.reporting.estimates import Errors, Estimate
from reviewapp.services.reporting.figures import (
    TOPICS,
    Basis,
    Figures,
    backlog_change,
    figures_of,
)
from reviewapp.services.reporting.item_facts import Topic
from reviewapp.services.reporting.sums import ByPeriod, Span, Step, in_steps

EARLIEST = date(2000, 1, 1)
MOST_DAYS = {Step.DAY: 62, Step.WEEK: 366, Step.MONTH: 10**6}  # for choosing a step unasked


@dataclass(frozen=True, slots=True)
class Report:
    span: Span
    step: Step
    basis: Basis
    errors: Errors
    totals: Figures
    rows: list[Figures]
    tables: dict[str, Table]
    is_complete: bool  # False while a flood of changes is still being counted

    @property
    def currency(self) -> str:
        return self.basis.costs[0].currency

    @property
    def keying_source(self) -> str:
        if self.basis.keying.measured:
            return "blind audits"
        return "admin" if self.basis.has_rate else "default"

    def as_json(self) -> dict[str, Any]:
        return {
            "project": self.span.project.slug,
            "from": self.span.first,
            "to": self.span.last,
            "by": self.step,
            "time_zone": settings.TIME_ZONE,
            "complete": self.is_complete,
            "simulated": settings.IS_DEMO,
            "currency": self.currency or None,
            **self.totals,
            "keying": asdict(self.basis.keying) | {"source": self.keying_source},
            "errors": asdict(self.errors) | {"rate": _or_none(self.basis.error_rate)},
            "tables": {name: table.as_json() for name, table in self.tables.items()},
        }


def _or_none(estimate: Estimate | None) -> dict[str, float] | None:
    return asdict(estimate) if estimate else None


def build(
    project: Project, first: date | None = None, last: date | None = None, step: Step | None = None
) -> Report:
    """From the project's first item to today, unless told otherwise. Both ends are included."""
    is_complete = tallying.catch_up()
    span = _span(project, first, last)
    step = step or next(each for each in Step if (span.last - span.first).days < MOST_DAYS[each])
    steps, whole = in_steps(span, step, TOPICS)
    errors = estimates.error_rate(span)
    basis = Basis(costs.by_period(project), estimates.keying_time(span), _rate(errors, whole))

    earlier = span.before.by_key(Topic.ITEMS)
    backlog = backlog_change({name: count for name, (count, _) in earlier.items()})
    rows = []
    for start, periods in steps.items():
        row = figures_of(periods, basis)
        backlog += row["backlog_change"]
        rows.append(row | {"from": start, "backlog": backlog})
    totals = figures_of(whole, basis) | {"backlog": backlog}

    fields = list(project.fields.all())
    tables = [
        statement.the_sum(totals, basis.costs[0].currency),
        statement.origins(totals, basis.costs[0].currency),
        statement.assumptions(span, basis, whole),
        *timeline.tables(step, rows, totals, basis.costs[0].currency),
        workload.by_wait(span),
        workload.by_field(span, fields),
        workload.by_reason(span),
        *([workload.by_vendor(span)] if any(each.name == "vendor" for each in fields) else []),
        workload.by_reviewer(span),
        *(accuracy.of_documents if project.has_documents else accuracy.of_labels)(span, fields),
    ]
    named = {table.name: table for table in tables}
    return Report(span, step, basis, errors, totals, rows, named, is_complete)


def _span(project: Project, first: date | None, last: date | None) -> Span:
    if first and last and first > last:
        raise Refused("The range ends before it begins.")
    if any(day and day < EARLIEST for day in (first, last)):
        raise Refused(f"A report cannot begin before {EARLIEST.year}.")
    today = timezone.localdate()
    last = min(last or today, today)
    began = project.tallies.filter(topic=Topic.ITEMS).aggregate(day=Min("day"))["day"]
    first = first or min(began or last, last)
    if first > last:
        raise Refused("The range begins in the future.")
    return Span(project, first, last)


def _rate(errors: Errors, whole: ByPeriod) -> Estimate | None:
    """The audits' estimate, but never fewer wrong values than people have already found."""
    unseen = sum(sums.counts[Topic.UNSEEN].total() for sums in whole.values())
    found = sum(sums.totals[Topic.UNSEEN].total() for sums in whole.values()) / max(unseen, 1)
    if errors.rate is None:
        return None
    raised = {name: max(rate, found) for name, rate in asdict(errors.rate).items()}
    return replace(errors.rate, **raised)
