"""The Celery tasks. Each only has a service look in the database for work.

They run in the worker's main process, with no pool. A pool's child that is killed can leave the
pool's locks held for good, whereas a whole worker is replaced by one that shares nothing with it.
"""

import faulthandler
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import django
from celery.exceptions import WorkerShutdown, WorkerTerminate
from celery.signals import celeryd_after_setup, worker_shutting_down
from django.conf import settings

from reviewapp.project.celery import app

django.setup()

from reviewapp.schema.fields import Kind  # noqa: E402
from reviewapp.services.common import jobs  # noqa: E402
from reviewapp.services.common.engine import load_engine  # noqa: E402
from reviewapp.services.learning import retraining  # noqa: E402
from reviewapp.services.operations import pilot_jobs  # noqa: E402
from reviewapp.services.operations.health import WorkerHealth  # noqa: E402
from reviewapp.services.scoring import image_text, pipeline, self_test  # noqa: E402
from reviewapp.services.scoring.pauses import Pauses  # noqa: E402

# By then, the pipeline has marked the file that hangs as failed.
SCORING_SECONDS = settings.FILE_SECONDS + settings.SCORING_LEASE.total_seconds() + 5
TRAINING_SECONDS = 60 * 60
PILOT_SECONDS = pilot_jobs.MOST_SECONDS + TRAINING_SECONDS  # by then it has stopped itself

engine = load_engine()
pauses = Pauses()
health = WorkerHealth(pauses)
background = ExitStack()


@app.task(name=Kind.DOCUMENTS.value)
def score_documents() -> None:
    _score(Kind.DOCUMENTS)


@app.task(name=Kind.IMAGES.value)
def score_images() -> None:
    _score(Kind.IMAGES)
    with _running(SCORING_SECONDS):
        image_text.read_next(engine)


@app.task(name=jobs.TRAINING)
def train() -> None:
    with _running(PILOT_SECONDS):
        pilot_jobs.run_next()
    with _running(TRAINING_SECONDS):
        retraining.train_waiting(engine)
    if _queues() == [jobs.TRAINING]:
        raise WorkerShutdown(0)  # its successor starts without the memory that training took


def _score(kind: Kind) -> None:
    try:
        with _running(SCORING_SECONDS):
            pipeline.score_waiting(engine, kind, pauses)
    except self_test.GpuFailed:
        health.report(_queues())
        raise WorkerShutdown(1) from None


@contextmanager
def _running(most_seconds: float) -> Iterator[None]:
    """Past the limit, the process prints where it hung and exits, even from inside C code."""
    faulthandler.dump_traceback_later(most_seconds, exit=True, file=sys.__stderr__ or sys.stderr)
    try:
        with health.in_task():
            yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def _queues() -> list[str]:
    return list(app.amqp.queues.consume_from)


@celeryd_after_setup.connect
def start_heartbeat(**details: Any) -> None:
    queues = _queues()
    background.enter_context(jobs.repeating(lambda: health.report(queues), jobs.HEARTBEAT_SECONDS))
    health.report(queues)


@worker_shutting_down.connect
def stop_at_once(**details: Any) -> None:
    """Rather than finish a long file, which goes back in the queue."""
    for stop in (signal.SIGINT, signal.SIGTERM):  # a second signal must not interrupt that
        signal.signal(stop, lambda *ignored: None)
    raise WorkerTerminate(0)
