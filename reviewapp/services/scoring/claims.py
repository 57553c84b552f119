"""Leases on scoring, so that each item gets exactly one result whichever process dies."""

import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.conf import settings
from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone

from reviewapp.models import Item, Project, State
from reviewapp.schema.fields import Kind
from reviewapp.services.common import prepared
from reviewapp.services.common.clock import lease_holds
from reviewapp.services.common.queries import listed

MAX_ATTEMPTS = 3
GAVE_UP = f"The worker stopped {MAX_ATTEMPTS} times while reading this file."


@dataclass(frozen=True)
class Claim:
    token: str
    project_id: int
    ids: list[int]

    @property
    def items(self) -> QuerySet[Item]:
        """Those that are still this claim's to finish."""
        return Item.objects.filter(pk__in=listed(self.ids), state=State.SCORING, claim=self.token)

    def renew(self) -> None:
        self.items.update(claimed_until=timezone.now() + settings.SCORING_LEASE)

    def put_back(self) -> None:
        """Through no fault of the files, so the attempt does not count."""
        self.items.update(state=State.QUEUED, attempts=F("attempts") - 1)

    @contextmanager
    def put_back_on_exit(self) -> Iterator[None]:
        """A worker that is asked to stop exits from wherever it is."""
        try:
            yield
        except SystemExit:
            connection.close()  # it may have been in the middle of a query
            self.put_back()
            raise

    def time_out(self) -> None:
        """A file that was read alone is to blame. It fails now, rather than hang twice more."""
        error = f"Reading this file took over {settings.FILE_SECONDS:g} seconds, and was stopped."
        if len(self.ids) == 1:
            self.items.update(state=State.FAILED, error=error)
        else:
            release(self.items, error)


def next_in_line(kind: Kind, size: int = 1, skip: Collection[int] = ()) -> list[Item]:
    """One project's batch. An item that has been tried goes alone, in case it was the cause."""
    lines = [_queued(pk, size=size) for (pk,) in _projects(kind=kind) if pk not in skip]
    line = min(filter(None, lines), key=lambda items: (items[0].turn, items[0].pk), default=[])
    return line[:1] if any(item.attempts for item in line) else line


@prepared.rows
def _projects(*, kind: Kind) -> QuerySet[Project, tuple[int]]:
    return Project.objects.filter(kind=kind).values_list("pk")


@prepared.objects
def _queued(project_id: int, *, size: int) -> QuerySet[Item]:
    queued = Item.objects.filter(project=project_id, state=State.QUEUED).order_by("turn", "id")
    return queued.only("project_id", "turn", "attempts")[:size]


def take(kind: Kind, size: int = 1, skip: Collection[int] = ()) -> Claim | None:
    while line := next_in_line(kind, size, skip):
        claim = Claim(uuid.uuid4().hex, line[0].project_id, [item.pk for item in line])
        with claim.put_back_on_exit():
            if Item.objects.filter(pk__in=listed(claim.ids), state=State.QUEUED).update(
                state=State.SCORING,
                claim=claim.token,
                attempts=F("attempts") + 1,
                claimed_until=timezone.now() + settings.SCORING_LEASE,
            ):
                return claim
    return None


def release(items: QuerySet[Item], error: str) -> None:
    """Put items back in the queue, or fail those that have had all their attempts."""
    items.filter(attempts__gte=MAX_ATTEMPTS).update(state=State.FAILED, error=error)
    items.update(state=State.QUEUED)


def release_expired() -> None:
    claimed = Item.objects.filter(project__in=Project.objects.all(), state=State.SCORING)
    expired = claimed.exclude(lease_holds("claimed_until", settings.SCORING_LEASE))
    if expired.exists():
        release(expired, GAVE_UP)
