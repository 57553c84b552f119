"""Pulling from logbooks: list their attachments into the database, then fetch those that wait.

A backlog is listed whole and then fetched in random order, because the worker starts at once and
the first images that it audits must be a fair sample. Each step is saved, so a pull can
stop anywhere.
"""

import io
import random
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.models import Logbook, LogbookAttachment
from reviewapp.schema.values import clean_text
from reviewapp.services.common import jobs
from reviewapp.services.common.clock import lease_holds
from reviewapp.services.common.errors import Refused, StorageFailed
from reviewapp.services.common.http_client import Unreachable
from reviewapp.services.intake import archives, uploads
from reviewapp.services.intake.deleted_files import DeletedBefore
from reviewapp.services.intake.logbooks import attachments
from reviewapp.services.intake.logbooks.attachments import Attachment, Page, Reader
from reviewapp.services.intake.logbooks.elog import Elog
from reviewapp.services.intake.logbooks.olog import Olog
from reviewapp.services.intake.logbooks.table import Table

Status = LogbookAttachment.Status

READERS: dict[str, Callable[[Logbook], Reader]] = {
    Logbook.Kind.OLOG: Olog,
    Logbook.Kind.ELOG: Elog,
    Logbook.Kind.TABLE: Table,
}
LEASE = timedelta(minutes=1)
REST = timedelta(minutes=1)
REST_AFTER_ERROR = timedelta(minutes=5)
TURN_SECONDS = 60  # of fetching; then new entries are looked for again
PAUSES = [timedelta(minutes=minutes) for minutes in (1, 10, 60, 360)]  # after each failed attempt
MOST_FAILURES_IN_A_ROW = 3  # of the server, which is then left alone for a while


class Stopped(Exception):
    """The logbook was paused, changed or removed during the pull."""


def pull_due() -> list[threading.Thread]:
    due = _free().exclude(lease_holds("resting_until", REST_AFTER_ERROR))
    ids = due.values_list("pk", flat=True)
    return [jobs.in_background(("logbook", pk), partial(pull, pk)) for pk in ids]


def _switched_on() -> QuerySet[Logbook]:
    return Logbook.objects.filter(is_paused=False, project__is_active=True)


def _free() -> QuerySet[Logbook]:
    return _switched_on().exclude(lease_holds("claimed_until", LEASE))


@contextmanager
def reading(logbook: Logbook) -> Iterator[Reader]:
    """Raises only Refused."""
    try:
        yield READERS[logbook.kind](logbook)
    except OSError as error:
        name = clean_text(str(error.filename or logbook.location))
        raise Refused(f"{name} cannot be read: {error.strerror}.") from error


def pull(logbook_id: int) -> None:
    claim = uuid.uuid4().hex
    with transaction.atomic():
        if not (logbook := _free().select_related("project").filter(pk=logbook_id).first()):
            return
        row = Logbook.objects.filter(pk=logbook_id)
        row.update(claim=claim, claimed_until=timezone.now() + LEASE)
    claimed = row.filter(claim=claim)

    def renew() -> None:
        claimed.update(claimed_until=timezone.now() + LEASE)

    error, rest = "An unexpected error stopped the pull. See the server's log.", REST_AFTER_ERROR
    try:
        with jobs.repeating(renew, LEASE.total_seconds() / 3), reading(logbook) as reader:
            is_finished = _Pull(logbook, reader, claimed & _switched_on()).run()
        error, rest = "", REST if is_finished else timedelta()
    except (Stopped, attachments.StillChanging):
        error, rest = "", timedelta()
    except Refused as problem:
        error = clean_text(str(problem))
    finally:
        with transaction.atomic():
            claimed.update(
                claim="", claimed_until=None, error=error, resting_until=timezone.now() + rest
            )


class _Pull:
    def __init__(self, logbook: Logbook, reader: Reader, claimed: QuerySet[Logbook]) -> None:
        self.logbook, self.reader, self.claimed = logbook, reader, claimed
        self.rows = LogbookAttachment.objects.filter(logbook=logbook)
        self.failures_in_a_row = 0

    def run(self) -> bool:
        """Whether nothing is left to fetch for now."""
        for page in self.reader.pages():
            self._save(page)
        self.claimed.update(listed_at=timezone.now(), error="")
        deadline = time.monotonic() + TURN_SECONDS
        for status in (Status.WAITING, Status.RETRYING):
            due = self.rows.filter(status=status).exclude(lease_holds("due_at", PAUSES[-1]))
            while rows := list(due.order_by("turn", "id")[: attachments.PAGE]):
                for row in rows:
                    self._fetch(row)
                    if time.monotonic() > deadline:
                        return False
        return True

    def _check_claim(self) -> None:
        if not self.claimed.exists():
            raise Stopped

    @transaction.atomic
    def _save(self, page: Page) -> None:
        self._check_claim()
        if page.starts_anew:
            self.rows.exclude(status=Status.TAKEN).delete()
        since = attachments.earliest(self.logbook)
        listed = {
            each.key: each
            for each in page.attachments
            if not (since and each.date and each.date < since)
        }
        known = dict(self.rows.filter(key__in=listed).values_list("key", "digest"))
        new = {key: each for key, each in listed.items() if known.get(key) != each.digest}
        is_bulk = not self.logbook.listed_at or len(new) >= archives.BULK_FROM
        LogbookAttachment.objects.bulk_create(
            [self._row_for(key, each, is_bulk) for key, each in new.items()],
            update_conflicts=True,
            unique_fields=["logbook", "key"],
            update_fields=["digest", "details", "status", "turn", "attempts", "due_at", "problem"],
        )
        self.claimed.update(cursor=page.cursor)

    def _row_for(self, key: str, attachment: Attachment, is_bulk: bool) -> LogbookAttachment:
        return LogbookAttachment(
            logbook=self.logbook,
            key=key,
            digest=attachment.digest,
            details=attachment.as_json(),
            status=Status.WAITING if attachment.may_be_readable else Status.SKIPPED,
            turn=1 + random.random() if is_bulk else 0,
        )

    def _fetch(self, row: LogbookAttachment) -> None:
        self._check_claim()
        saved = self.rows.filter(pk=row.pk)
        try:
            self._take(Attachment.from_json(row.details or {}), is_bulk=row.turn > 0)
        except StorageFailed:
            raise
        except attachments.StillChanging:
            saved.update(due_at=timezone.now() + REST / 2)
        except (attachments.Unavailable, Unreachable) as problem:
            self._retry_later(row, problem)
        except Refused as problem:
            saved.update(status=Status.FAILED, problem=clean_text(str(problem)))
        else:
            saved.update(status=Status.TAKEN, details=None, problem="")
            self.failures_in_a_row = 0

    def _take(self, attachment: Attachment, is_bulk: bool) -> None:
        file = io.BytesIO(self.reader.read(attachment))
        with suppress(DeletedBefore):
            uploads.add_file(
                self.logbook.project,
                attachment.name,
                file,
                source=attachment.source,
                source_url=attachment.url,
                origin=attachment.origin,
                bulk=is_bulk,
                sent_on_purpose=False,
            )

    def _retry_later(self, row: LogbookAttachment, problem: Refused) -> None:
        pauses = PAUSES[row.attempts :]
        self.rows.filter(pk=row.pk).update(
            status=Status.RETRYING if pauses else Status.FAILED,
            attempts=row.attempts + 1,
            due_at=timezone.now() + (pauses[0] if pauses else timedelta()),
            problem=clean_text(str(problem)),
        )
        self.failures_in_a_row += isinstance(problem, Unreachable)
        if self.failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
            raise problem
