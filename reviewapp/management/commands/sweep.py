import threading
from contextlib import ExitStack, suppress
from typing import Any

from reviewapp.management.base import AppCommand
from reviewapp.services import jobs, sweeping


class Command(AppCommand):
    help = "Recover lost work, refit from answers and route waiting items again, until stopped."

    def handle(self, *args: Any, **options: Any) -> None:
        sweeping.beat()
        with ExitStack() as chores, suppress(KeyboardInterrupt):
            for chore, seconds in sweeping.CHORES.items():
                chores.enter_context(jobs.repeating(chore, seconds))
            threading.Event().wait()
