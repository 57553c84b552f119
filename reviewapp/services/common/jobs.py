"""Waking workers, and knowing whether they are healthy. The database is the record of work."""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import OperationalError, connection, transaction
from django.utils import timezone

from reviewapp.models import Heartbeat, Wakeup
from reviewapp.project import locks
from reviewapp.schema.fields import Kind
from reviewapp.services.common.clock import near_now

log = logging.getLogger(__name__)

# Each job is a Celery task and a queue of the same name.
TRAINING = "training"
JOBS = (Kind.DOCUMENTS.value, Kind.IMAGES.value, TRAINING)
SEARCH = "search"  # has a queue of questions, which services.sight reads without Celery
SWEEPING = "sweeping"  # has a heartbeat, but no queue
RESEND_AFTER = timedelta(seconds=10)
HEARTBEAT_SECONDS = 5
SILENT_AFTER = timedelta(seconds=4 * HEARTBEAT_SECONDS)
NOT_RUNNING = "No worker is running."


def wake(job: str) -> None:
    """Tell a worker to look for work, unless a message is already on its way."""
    if not Wakeup.objects.filter(near_now("sent_at", RESEND_AFTER), job=job).exists():
        with locks.own_rows():
            Wakeup.objects.update_or_create(job=job, defaults={"sent_at": timezone.now()})
        transaction.on_commit(lambda: _publish(str(job)))


def _publish(job: str) -> None:
    from reviewapp.project.celery import app

    try:
        app.send_task(job, queue=job)
    except Exception as error:  # whatever went wrong, the sweeper sends it again
        log.warning("Could not reach the broker: %s", error)


def received(job: str) -> None:
    with locks.own_rows():
        Wakeup.objects.filter(job=job).delete()


def beat(job: str, problem: str = "") -> None:
    now = timezone.now()
    report = {"seen_at": now} | ({"problem": problem} if problem else {"healthy_at": now})
    with locks.own_rows():
        Heartbeat.objects.bulk_create(
            [Heartbeat(job=job, **report)],
            update_conflicts=True,
            update_fields=list(report),
            unique_fields=["job"],
        )


def has_worker(job: str) -> bool:
    return Heartbeat.objects.filter(near_now("seen_at", SILENT_AFTER), job=job).exists()


def problem_with(job: str) -> str:
    """Why the job is not being done, or nothing if at least one of its workers is healthy."""
    alive = Heartbeat.objects.filter(near_now("seen_at", SILENT_AFTER), job=job)
    if alive.filter(near_now("healthy_at", SILENT_AFTER)).exists():
        return ""
    return alive.values_list("problem", flat=True).first() or NOT_RUNNING


@contextmanager
def repeating(action: Callable[[], object], seconds: float) -> Iterator[None]:
    """Run an action in a thread, every so often, for as long as the block lasts."""
    finished = threading.Event()

    def repeat() -> None:
        while not finished.wait(seconds):
            _attempt(action)
        connection.close()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


_threads: dict[Hashable, threading.Thread] = {}


def in_background(key: Hashable, action: Callable[[], object]) -> threading.Thread:
    """Run an action in a thread of its own, unless the last one with this key is still running.

    For work that waits on another system, which must hold up nothing else.
    """

    def run() -> None:
        _attempt(action)
        connection.close()

    if key not in _threads or not _threads[key].is_alive():
        _threads[key] = threading.Thread(target=run, daemon=True)
        _threads[key].start()
    return _threads[key]


def _attempt(action: Callable[[], object]) -> None:
    try:
        action()
    except OperationalError as error:
        log.warning("A background step will be tried again. The database said: %s", error)
        connection.close()
    except Exception:
        log.exception("A background step failed, and will be tried again")
        connection.close()
