"""Running commands as child processes, and replacing any that stops."""

import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from reviewapp.project.children import SUPERVISED, own_command, own_environment

SECONDS_TO_STOP = 10
LONGEST_DELAY = 30  # seconds before a restart
STEADY_AFTER = 60  # seconds of running, after which earlier failures are forgotten

Arguments = tuple[str, ...]


class Child:
    def __init__(self, arguments: Arguments) -> None:
        self.arguments = arguments
        self.failures = 0  # in a row
        self.restart_at: float | None = None
        self.start()

    def start(self) -> None:
        self.started_at, self.restart_at = time.monotonic(), None
        self.process = subprocess.Popen(
            own_command(*self.arguments),
            env=own_environment(**{SUPERVISED: "1"}),
            stdin=subprocess.PIPE,
            # Celery prints nothing there but its advice on pressing Ctrl-C again.
            stdout=subprocess.DEVNULL if self.arguments[0] == "work" else None,
        )

    def keep_running(self, say: Callable[[str], None]) -> None:
        if (status := self.process.poll()) is None:
            return
        now = time.monotonic()
        if self.restart_at is None:
            if status == 0 or now - self.started_at > STEADY_AFTER:
                self.failures = 0
            delay = min(2**self.failures - 1, LONGEST_DELAY)
            self.restart_at = now + delay
            if status != 0:  # a worker stops with 0 to give its memory back
                self.failures += 1
                name, when = " ".join(self.arguments), f" in {delay} s" if delay else ""
                say(f"`{name}` stopped with status {status}; restarting{when}.")
        if now >= self.restart_at:
            self.start()


def supervise(
    commands: Sequence[Arguments], say: Callable[[str], None], once: Sequence[Arguments] = ()
) -> None:
    """Until Ctrl-C or SIGTERM. The commands in `once` are not restarted."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    children: list[Child] = []
    try:
        for arguments in [*commands, *once]:
            children.append(Child(arguments))
        while True:
            time.sleep(0.5)
            for child in children[: len(commands)]:
                child.keep_running(say)
    except KeyboardInterrupt:
        say("Stopping.")
    finally:
        _stop_all([child.process for child in children])


def _stop_all(processes: list[subprocess.Popen]) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *ignored: None)
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + SECONDS_TO_STOP
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        process.kill()
