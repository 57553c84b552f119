"""Which items wait, and in what order people get them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db.models import Exists, Func, OuterRef, Q, QuerySet, TextChoices, Value
from django.utils import timezone

from reviewapp.models import Entry, Item, Project, State, User
from reviewapp.models.predictions import ASKED
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values import clean_text
from reviewapp.services.browsing.filters import SearchFilters
from reviewapp.services.browsing.finding import Search
from reviewapp.services.common import prepared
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
FirstFree = Callable[[datetime], list[tuple[int]]]  # the first ids of a run that can be held then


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
        if not self.narrows:
            return Q()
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


def least_confident(project: Project) -> QuerySet[Item]:
    return drawn(project).order_by("confidence", "id")


def soonest_due(project: Project) -> QuerySet[Item]:
    return drawn(project).filter(due_on__isnull=False).order_by("due_on", "id")


def never_due(project: Project) -> QuerySet[Item]:
    return drawn(project).filter(due_on=None)


def ordinary(order: str) -> list[Run]:
    """Waiting items other than audits, as a series of queries that each use an index."""
    by_order: dict[str, list[Run]] = {
        Order.DOUBTFUL: [least_confident],
        Order.DUE: [soonest_due, never_due],
    }
    # Many undrawn items finish by themselves once the audits are answered.
    return [*by_order.get(order, [drawn]), undrawn]


def every_item(project: Project) -> QuerySet[Item]:
    return project.items.filter(deleted_at=None).order_by("-received_at")


def finished(project: Project) -> QuerySet[Item]:
    return every_item(project).filter(state=State.DONE)


def failed(project: Project) -> QuerySet[Item]:
    return every_item(project).filter(state=State.FAILED)


def slice_of(project: Project, runs: Sequence[Run], passes: Q, start: int, size: int) -> list[Item]:
    """A page of the results of several queries, as if they were one list."""
    items: list[Item] = []
    for run in runs:
        if len(items) < size:
            end = start + size - len(items)
            found = _slice(run=run, project_id=project.pk, passes=passes, start=start, end=end)
            start = start - run(project).filter(passes).count() if start and not found else 0
            items += found
    return items


@prepared.objects
def _slice(*, run: Run, project_id: int, passes: Q, start: int, end: int) -> QuerySet[Item]:
    return run(Project(pk=project_id)).filter(passes)[start:end]


def figures(project: Project) -> dict[str, Any]:
    counted = {"waiting": waiting, "audits": audits, "escalated": escalated}
    counts = {name: _count(run=run, project_id=project.pk)[0][0] for name, run in counted.items()}
    firsts = (_first_arrival(run=run, project_id=project.pk) for run in (audits, drawn, undrawn))
    return counts | {"since": min((first[0][0] for first in firsts if first), default=None)}


@prepared.rows
def _count(*, run: Run, project_id: int) -> QuerySet[Item, Any]:
    return run(Project(pk=project_id)).order_by().values_list(Func(Value(1), function="COUNT"))


@prepared.rows
def _first_arrival(*, run: Run, project_id: int) -> QuerySet[Item, Any]:
    return run(Project(pk=project_id)).values_list("received_at")[:1]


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


def held_item(project: Project, item_id: int) -> Item:
    (item,) = _with_reading(item_id)
    item.project = project
    return item


@prepared.objects
def _with_reading(item_id: int) -> QuerySet[Item]:
    return Item.objects.filter(pk=item_id).select_related("reading")


def _take_first(runs: Iterator[FirstFree], user: User, keep: int | None) -> int | None:
    for first_free in runs:
        while ids := [each for (each,) in first_free(timezone.now()) if each != keep]:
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
) -> Iterator[FirstFree]:
    def of(run: Run, passes: Q, but: Sequence[int], only: int | None = None) -> FirstFree:
        fixed: dict[str, Any] = {"run": run, "project_id": project.pk, "passes": passes}
        return partial(_first_free, user.pk, own, but, only, **fixed)

    yield of(audits, Q(), skipped)
    passes = filters.condition(project)
    for run in (escalated, *ordinary(filters.order)):
        yield of(run, passes, skipped)
    for item_id in skipped:
        yield of(waiting, Q(), (), item_id)


@prepared.rows
def _first_free(
    user_id: int,
    own: Collection[int] | None,
    but: Sequence[int],
    only: int | None,
    now: datetime,
    *,
    run: Run,
    project_id: int,
    passes: Q,
) -> QuerySet[Item, tuple[int]]:
    passed_on = Q(escalated_by=user_id, escalated_at__gt=now - ESCALATION_RETURNS)
    items = run(Project(pk=project_id)).filter(
        passes, holds.free_for(user_id, now, own), ~passed_on
    )
    items = items.exclude(pk__in=but) if only is None else items.filter(pk=only)
    return items.values_list("pk")[: SPARE + 2]
