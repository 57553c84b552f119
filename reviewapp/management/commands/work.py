import os
from typing import Any

from django.core.management.base import CommandError, CommandParser

from reviewapp.management.base import AppCommand
from reviewapp.services.common import jobs


class Command(AppCommand):
    help = "Run a Celery worker."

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
        if options["device"]:
            os.environ["REVIEWAPP_DEVICE"] = options["device"]
        # Stop at once rather than finish a long file, which goes back in the queue.
        os.environ["REMAP_SIGTERM"] = "SIGQUIT"
        os.environ.setdefault("C_FORCE_ROOT", "1")
        from reviewapp.project.celery import app

        arguments = ["--quiet", "worker", f"--queues={queues}", f"--concurrency={concurrency}"]
        arguments += ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        if names == [jobs.TRAINING]:
            # Training yields the processor to scoring, and gives its memory back afterwards.
            os.nice(15)
            os.environ.setdefault("OMP_NUM_THREADS", "1")
            arguments.append("--max-tasks-per-child=1")
        jobs.beat(names)
        with jobs.repeating(lambda: jobs.beat(names), jobs.HEARTBEAT_SECONDS):
            app.start(arguments)
