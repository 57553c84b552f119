"""Reading the tallies for a range of days."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import StrEnum

from django.db.models import QuerySet, Sum

from reviewapp.models import Project, Tally
from reviewapp.services.reporting.item_facts import Topic


class Step(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"

    def start_of(self, day: date) -> date:
        back = {Step.DAY: 0, Step.WEEK: day.weekday(), Step.MONTH: day.day - 1}[self]
        return day - timedelta(days=back)


@dataclass(frozen=True, slots=True)
class Span:
    project: Project
    first: date
    last: date  # included

    def tallies(self, *topics: Topic) -> QuerySet[Tally]:
        return self.project.tallies.filter(topic__in=topics, day__range=(self.first, self.last))

    def by_key(self, topic: Topic) -> dict[str, tuple[int, int]]:
        rows = self.tallies(topic).values_list("key").annotate(Sum("count"), Sum("total"))
        return {key: (int(count), int(total)) for key, count, total in rows}

    @property
    def before(self) -> "Span":
        return Span(self.project, date.min, self.first - timedelta(days=1))

    @property
    def so_far(self) -> "Span":
        return Span(self.project, date.min, self.last)


@dataclass(slots=True)
class Sums:
    """Counts and totals by topic, then by key."""

    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    totals: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, topic: str, key: str, count: int, total: int) -> None:
        self.counts[topic][key] += count
        self.totals[topic][key] += total


ByPeriod = dict[int, Sums]


def in_steps(
    span: Span, step: Step, topics: Iterable[Topic]
) -> tuple[dict[date, ByPeriod], ByPeriod]:
    """The sums of each step, by its first day in the span, and of the whole span."""
    days = (span.first + timedelta(days=n) for n in range((span.last - span.first).days + 1))
    starts = {day: max(step.start_of(day), span.first) for day in days}
    steps: dict[date, ByPeriod] = {start: defaultdict(Sums) for start in starts.values()}
    whole: ByPeriod = defaultdict(Sums)
    columns = ("day", "period", "topic", "key", "count", "total")
    for day, period, *line in span.tallies(*topics).values_list(*columns):
        steps[starts[day]][period].add(*line)
        whole[period].add(*line)
    return steps, whole
