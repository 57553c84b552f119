"""Which items wait, and in what order people get them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import lru_cache
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet, TextChoices
from django.utils import timezone

from reviewapp.models import Entry, Item, Project, State, User
from reviewapp.models.predictions import ASKED
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values import clean_text
from reviewapp.services.browsing.filters import SearchFilters
from reviewapp.services.browsing.finding import Search
from reviewapp.services.gate import audit_sampling
from reviewapp.services.review import holds

OLDEST_EVERY = 5  # in any order, every fifth item is the oldest, so that none waits for ever
SPARE = 4  # items that must be left for others before anyone holds one ahead
# With no second reviewer, an escalated audit would hold up all of the evidence behind it.
ESCALATION_RETURNS = timedelta(days=1)
# These tell how the model rated a value, which an auditor must not know.
GATE_REASONS = (Reason.LOW_CONFIDENCE, Reason.UNCERTIFIED, Reason.LEFT_EMPTY)
DRAW_ORDER = ("drawn_at", "turn", "id")  # exactly that of an index, or SQLite scans the project
OPEN_BLIND_AUDIT = Q(state=State.REVIEW, is_blind=True)

Run = Callable[[Project], QuerySet[Item]]


class Order(TextChoices):
    OLDEST = "oldest", "Oldest first"
    DOUBTFUL = "doubtful", "Least confident first"
    DUE = "due", "Soonest due first"


@dataclass(frozen=True)
class Filters:
    order: str = ""
    search: str = ""
    field: str = ""
    reason: str = ""
    below: float | None = None  # a confidence, in percent

    @property
    def narrows(self) -> bool:
        return bool(self.search or self.field or self.reason) or self.below is not None

    def condition(self, project: Project) -> Q:
        """Open audits are left out of any filter that would reveal what they hide."""
        passes, entries = Q(), Entry.objects.filter(ASKED, item=OuterRef("pk"))
        if typed := clean_text(self.search):
            search = Search(project, SearchFilters(q=typed), browsed=False)
            passes &= search.or_by_prefixes().condition
        if self.field:
            entries = entries.filter(field__name=self.field)
        if self.reason:
            entries = entries.filter(reasons__icontains=f'"{self.reason}"')
            passes &= ~OPEN_BLIND_AUDIT
        if self.below is not None:
            entries = entries.filter(confidence__lt=self.below / 100)
        if self.below is not None or self.reason in GATE_REASONS:
            passes &= ~Q(state=State.REVIEW, is_audit=True)
        if self.field or self.reason or self.below is not None:
            done = Q(state=State.DONE)
            still_asked = Exists(entries.filter(waiting=True))
            passes &= (done & Exists(entries)) | (~done & still_asked)
        return passes


def waiting(project: Project) -> QuerySet[Item]:
    return project.items.filter(state=State.REVIEW)


def audits(project: Project) -> QuerySet[Item]:
    return audit_sampling.open_audits(project).order_by(*DRAW_ORDER)


def escalated(project: Project) -> QuerySet[Item]:
    return waiting(project).filter(escalated_at__isnull=False).order_by("escalated_at", "id")


def undrawn(project: Project) -> QuerySet[Item]:
    return audit_sampling.undrawn(project).order_by(*DRAW_ORDER)


def drawn(project: Project) -> QuerySet[Item]:
    """Waiting items that were considered for an audit, and not chosen."""
    items = audit_sampling.waiting(project, is_audit=False).filter(drawn_at__isnull=False)
    return items.order_by(*DRAW_ORDER)


def ordinary(project: Project, order: str) -> Iterator[QuerySet[Item]]:
    """Waiting items other than audits, as a series of queries that each use an index."""
    if order == Order.DOUBTFUL:
        yield drawn(project).order_by("confidence", "id")
    elif order == Order.DUE:
        yield drawn(project).filter(due_on__isnull=False).order_by("due_on", "id")
        yield drawn(project).filter(due_on=None)
    else:
        yield drawn(project)
    yield undrawn(project)  # many of these finish by themselves once the audits are answered


def slice_of(runs: Sequence[QuerySet[Item]], start: int, size: int) -> list[Item]:
    """A page of the results of several queries, as if they were one list."""
    items: list[Item] = []
    for run in runs:
        if len(items) < size:
            found = list(run[start : start + size - len(items)])
            start = start - run.count() if start and not found else 0
            items += found
    return items


def figures(project: Project) -> dict[str, Any]:
    firsts = [run(project).values_list("received_at").first() for run in (audits, drawn, undrawn)]
    return {
        "waiting": waiting(project).count(),
        "audits": audits(project).count(),
        "escalated": escalated(project).count(),
        "since": min((first[0] for first in firsts if first), default=None),
    }


def take_next(
    project: Project,
    user: User,
    filters: Filters,
    tab: holds.Tab,
    turn: int = 0,
    skipped: Sequence[int] = (),
) -> int | None:
    """Hold the next item, and release those that the tab has left.

    A tab that keeps an item open gets a second only if there are some to spare.
    """
    if turn % OLDEST_EVERY == OLDEST_EVERY - 1:
        filters = replace(filters, order=Order.OLDEST)
    taken = _take_first(_runs(project, user, filters, skipped, tab.own), user, tab.keep)
    if not (taken or tab.keep) and tab.own is not None:  # their other tab may have been closed
        taken = _take_first(_runs(project, user, filters, skipped, None), user, None)
    holds.release(user, set(tab.release) - {tab.keep, taken})
    return taken


def _take_first(runs: Iterator[QuerySet[Item]], user: User, keep: int | None) -> int | None:
    for run in runs:
        while ids := [
            each for each in run.values_list("pk", flat=True)[: SPARE + 2] if each != keep
        ]:
            if keep and len(ids) <= SPARE:
                return None
            if holds.take(user, ids[:1]):
                return ids[0]
    return None


def _runs(
    project: Project,
    user: User,
    filters: Filters,
    skipped: Sequence[int],
    own: Collection[int] | None,
) -> Iterator[QuerySet[Item]]:
    passed_on = Q(escalated_by=user, escalated_at__gt=timezone.now() - ESCALATION_RETURNS)
    available = holds.free_for(user, own) & ~passed_on
    fresh = available & ~Q(pk__in=skipped) if skipped else available
    if _has_any(audits, project):
        yield audits(project).filter(fresh)
    passes = filters.condition(project)
    if _has_any(escalated, project):
        yield escalated(project).filter(passes, fresh)
    for run in ordinary(project, filters.order):
        yield run.filter(passes, fresh)
    for item_id in skipped:
        yield waiting(project).filter(available, pk=item_id)


def _has_any(run: Run, project: Project) -> bool:
    """These runs are mostly empty, and building a query takes ten times as long as running it."""
    with connection.cursor() as cursor:
        cursor.execute(*_query_for_one(run, project.pk))
        return cursor.fetchone() is not None


@lru_cache(maxsize=1_000)
def _query_for_one(run: Run, project_id: int) -> tuple[str, tuple[Any, ...]]:
    return run(Project(pk=project_id)).values("pk")[:1].query.sql_with_params()
