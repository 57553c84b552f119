import os
from typing import Any

from django.core.management.base import CommandError, CommandParser
from threadpoolctl import threadpool_limits

from reviewapp.management.base import AppCommand
from reviewapp.management.supervisor import Arguments, supervise
from reviewapp.services.common import jobs
from reviewapp.services.common.engine import load_engine
from reviewapp.services.sight import serving

QUEUES = (*jobs.JOBS, jobs.SEARCH)


class Command(AppCommand):
    help = "Run workers, and replace any that stops."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queues", default=",".join(QUEUES), help="default: %(default)s")
        parser.add_argument(
            "--concurrency", type=int, default=1, help="processes, each with models"
        )
        parser.add_argument("--device", help="such as cpu or cuda:1; default: REVIEWAPP_DEVICE")

    def handle(self, *args: Any, queues: str, concurrency: int, **options: Any) -> None:
        names = queues.split(",")
        if not set(names) <= set(QUEUES):
            raise CommandError(f"The queues are {', '.join(QUEUES)}.")
        if concurrency < 1:
            raise CommandError("--concurrency must be at least 1.")
        if options["device"]:
            os.environ["REVIEWAPP_DEVICE"] = options["device"]
        if not self.is_supervised:
            supervise(processes(names, concurrency), self.say)
        elif names == [jobs.SEARCH]:
            # On a busy machine, BLAS threads spend longer waiting for each other than working.
            threadpool_limits(1)
            serving.serve(load_engine())
        else:
            run_worker(names)


def processes(queues: list[str], concurrency: int) -> list[Arguments]:
    """Search gets a process of its own, so that it never waits for a file or a training."""
    others = ",".join(queue for queue in queues if queue != jobs.SEARCH)
    if not others:
        return [("work", "--queues", jobs.SEARCH)] * concurrency
    search = [("work", "--queues", jobs.SEARCH)] if jobs.SEARCH in queues else []
    return [*[("work", "--queues", others)] * concurrency, *search]


def run_worker(queues: list[str]) -> None:
    if queues == [jobs.TRAINING]:  # training yields the processor to scoring
        os.nice(15)
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("C_FORCE_ROOT", "1")
    from reviewapp.project.celery import app

    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", f"--queues={','.join(queues)}", *alone])
