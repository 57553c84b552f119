"""One project's report for a range of days, for the page, the API and downloads alike."""

from dataclasses import asdict, dataclass
from datetime import date, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Min
from django.utils import timezone

from reviewapp.models import Project
from reviewapp.schema.roles import FieldRole
from reviewapp.services.common.errors import Refused
from reviewapp.services.common.spreadsheets import Table
from reviewapp.services.reporting import (
    accuracy,
    costs,
    estimates,
    projection,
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
from reviewapp.services.reporting.projection import Projection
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
    keying_source: str  # "blind audits", "admin", "default" or "admin and default"
    projection: Projection
    is_complete: bool  # False while a flood of changes is still being counted

    @property
    def currency(self) -> str:
        return self.basis.costs[0].currency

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
            "keying": {
                "audits": self.basis.keying.audits,
                "measured": _or_none(self.basis.keying.measured),
                "source": self.keying_source,
            },
            "errors": asdict(self.errors)
            | {
                "rate": _or_none(self.basis.error_rate),
                "item_rate": _or_none(self.basis.item_error_rate),
            },
            "target_error": self.span.project.target_error,
            "projection": asdict(self.projection),
            "tables": {name: table.as_json() for name, table in self.tables.items()},
        }


def _or_none(estimate: Estimate | None) -> dict[str, float] | None:
    return asdict(estimate) if estimate else None


def build(
    project: Project,
    first: date | None = None,
    last: date | None = None,
    step: Step | None = None,
    items_a_month: int | None = None,
) -> Report:
    """From the project's first item to today, unless told otherwise. Both ends are included."""
    is_complete = tallying.catch_up()
    span = _span(project, first, last)
    step = step or next(each for each in Step if (span.last - span.first).days < MOST_DAYS[each])
    steps, whole = in_steps(span, step, TOPICS)
    errors = estimates.error_rate(span)
    basis = _basis(span, errors, whole)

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
        *(
            [workload.by_vendor(span)]
            if any(each.name == FieldRole.VENDOR for each in fields)
            else []
        ),
        workload.by_reviewer(span),
        *(accuracy.of_documents if project.has_documents else accuracy.of_labels)(span, fields),
    ]
    named = {table.name: table for table in tables}
    source = _keying_source(basis, whole)
    ahead = _projection(span, items_a_month)
    return Report(span, step, basis, errors, totals, rows, named, source, ahead, is_complete)


def _keying_source(basis: Basis, whole: ByPeriod) -> str:
    if basis.keying.measured:
        return "blind audits"
    used = (basis.costs[period] for period in whole or [max(basis.costs)])
    return " and ".join(sorted({"admin" if each.seconds_per_item else "default" for each in used}))


def _span(project: Project, first: date | None, last: date | None) -> Span:
    if first and last and first > last:
        raise Refused("The range ends before it begins.")
    if any(day and day < EARLIEST for day in (first, last)):
        raise Refused(f"A report cannot begin before {EARLIEST.year}.")
    today = timezone.localdate()
    last = min(last or today, today)
    first = first or _first_day(project, last)
    if first > last:
        raise Refused("The range begins in the future.")
    return Span(project, first, last)


def _first_day(project: Project, at_latest: date) -> date:
    began = project.tallies.filter(topic=Topic.ITEMS).aggregate(day=Min("day"))["day"]
    return min(began or at_latest, at_latest)


def _basis(span: Span, errors: Errors, whole: ByPeriod) -> Basis:
    return Basis(
        costs.by_period(span.project),
        estimates.keying_time(span),
        errors.rate and errors.rate.at_least(_corrected(whole, Topic.UNSEEN)),
        errors.item_rate and errors.item_rate.at_least(_corrected(whole, Topic.UNCHECKED)),
    )


def _corrected(whole: ByPeriod, topic: Topic) -> float:
    """The share that people have already found wrong. No estimate may be below it."""
    unseen = sum(sums.counts[topic].total() for sums in whole.values())
    if topic == Topic.UNSEEN:
        unseen -= sum(sums.counts[Topic.EXACT].total() for sums in whole.values())
    return sum(sums.totals[topic].total() for sums in whole.values()) / max(unseen, 1)


def _projection(span: Span, items_a_month: int | None) -> Projection:
    """From the last days up to the span's end, wherever it begins: automation grows with time."""
    earliest = span.last - timedelta(days=projection.RECENT_DAYS - 1)
    recent = Span(span.project, max(earliest, _first_day(span.project, span.last)), span.last)
    _, whole = in_steps(recent, Step.MONTH, TOPICS)
    basis = _basis(recent, estimates.error_rate(recent), whole)
    days, latest = (recent.last - recent.first).days + 1, basis.costs[max(whole, default=0)]
    if span.last == timezone.localdate():
        latest = basis.costs[max(basis.costs)]
    return projection.project(figures_of(whole, basis), days, latest, items_a_month)
