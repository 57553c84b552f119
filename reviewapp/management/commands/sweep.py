import threading
from contextlib import ExitStack, suppress
from typing import Any

from reviewapp.management.base import AppCommand
from reviewapp.services.common import jobs
from reviewapp.services.operations import sweeper


class Command(AppCommand):
    help = "Recover lost work, refit from answers and route waiting items again, until stopped."

    def handle(self, *args: Any, **options: Any) -> None:
        sweeper.beat()
        with ExitStack() as chores, suppress(KeyboardInterrupt):
            for chore, seconds in sweeper.CHORES.items():
                chores.enter_context(jobs.repeating(chore, seconds))
            threading.Event().wait()
