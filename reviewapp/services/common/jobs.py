"""Prompting workers, and knowing whether any are alive. The database is the record of work."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import OperationalError, connection, transaction
from django.utils import timezone

from reviewapp.models import Heartbeat, Prompt
from reviewapp.schema.fields import Kind

log = logging.getLogger(__name__)

# Each job is a Celery task and a queue of the same name.
TRAINING = "training"
JOBS = (Kind.DOCUMENTS.value, Kind.IMAGES.value, TRAINING)
SWEEPING = "sweeping"  # has a heartbeat, but no queue
RESEND_AFTER = timedelta(seconds=10)
HEARTBEAT_SECONDS = 5


def prompt(job: str) -> None:
    """Tell a worker to look for work, unless a message is already on its way."""
    now = timezone.now()
    if not Prompt.objects.filter(job=job, sent_at__gt=now - RESEND_AFTER).exists():
        Prompt.objects.update_or_create(job=job, defaults={"sent_at": now})
        transaction.on_commit(lambda: _publish(str(job)))


def _publish(job: str) -> None:
    from reviewapp.project.celery import app

    try:
        app.send_task(job, queue=job)
    except Exception as error:  # whatever went wrong, the sweeper sends it again
        log.warning("Could not reach the broker: %s", error)


def received(job: str) -> None:
    Prompt.objects.filter(job=job).delete()


def beat(jobs: Iterable[str]) -> None:
    beats = [Heartbeat(job=job, seen_at=timezone.now()) for job in jobs]
    Heartbeat.objects.bulk_create(
        beats, update_conflicts=True, update_fields=["seen_at"], unique_fields=["job"]
    )


def has_worker(job: str) -> bool:
    since = timezone.now() - timedelta(seconds=4 * HEARTBEAT_SECONDS)
    return Heartbeat.objects.filter(job=job, seen_at__gt=since).exists()


@contextmanager
def repeating(action: Callable[[], object], seconds: float) -> Iterator[None]:
    """Run an action in a thread, every so often, for as long as the block lasts."""
    finished = threading.Event()

    def repeat() -> None:
        while not finished.wait(seconds):
            try:
                action()
            except OperationalError as error:
                log.warning("A background step will be tried again. The database said: %s", error)
                connection.close()
            except Exception:
                log.exception("A background step failed, and will be tried again")
                connection.close()
        connection.close()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
