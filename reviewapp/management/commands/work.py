import os
from typing import Any

from django.core.management.base import CommandError, CommandParser

from reviewapp.management.base import AppCommand
from reviewapp.management.supervisor import supervise
from reviewapp.services.common import jobs


class Command(AppCommand):
    help = "Run Celery workers, and replace any that stops."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queues", default=",".join(jobs.JOBS), help="default: %(default)s")
        parser.add_argument(
            "--concurrency", type=int, default=1, help="processes, each with models"
        )
        parser.add_argument("--device", help="such as cpu or cuda:1; default: REVIEWAPP_DEVICE")

    def handle(self, *args: Any, queues: str, concurrency: int, **options: Any) -> None:
        names = queues.split(",")
        if not set(names) <= set(jobs.JOBS):
            raise CommandError(f"The queues are {', '.join(jobs.JOBS)}.")
        if concurrency < 1:
            raise CommandError("--concurrency must be at least 1.")
        if options["device"]:
            os.environ["REVIEWAPP_DEVICE"] = options["device"]
        if self.is_supervised:
            run_worker(names)
        else:
            supervise([("work", "--queues", queues)] * concurrency, self.say)


def run_worker(queues: list[str]) -> None:
    if queues == [jobs.TRAINING]:  # training yields the processor to scoring
        os.nice(15)
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("C_FORCE_ROOT", "1")
    from reviewapp.project.celery import app

    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", f"--queues={','.join(queues)}", *alone])
