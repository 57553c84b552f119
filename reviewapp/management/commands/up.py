import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandError, CommandParser

from reviewapp.management.base import SUPERVISED, AppCommand, own_command, own_environment
from reviewapp.management.commands.web import add_address_arguments, listen
from reviewapp.project import variables

SECONDS_TO_STOP = 10


class Command(AppCommand):
    help = "Start the web server, the workers and the sweeper, and keep them running."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        listen(host, port).close()
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        commands: list[tuple[str, ...]] = [
            ("web", "--host", host, "--port", str(port)),
            *scoring_workers(gpus()),
            ("work", "--queues", "training"),
            ("sweep",),
        ]
        children: dict[tuple[str, ...], subprocess.Popen] = {}
        try:
            for command in [*commands, ("fetch_models",)]:
                children[command] = start(command)
            while True:
                time.sleep(1)
                for command in commands:
                    if (status := children[command].poll()) is not None:
                        self.say(f"`{' '.join(command)}` stopped with status {status}; restarting.")
                        children[command] = start(command)
        except KeyboardInterrupt:
            self.say("Stopping.")
        finally:
            stop_all(list(children.values()))


def gpus() -> list[str]:
    if variables.text("DEVICE", "auto") in ("auto", "cpu") and not shutil.which("nvidia-smi"):
        return []
    ask = [sys.executable, "-m", "worker.device"]
    answer = subprocess.run(ask, env=own_environment(), capture_output=True, text=True)
    if answer.returncode:
        raise CommandError(answer.stderr.strip())
    return answer.stdout.split()


def scoring_workers(devices: list[str]) -> list[tuple[str, ...]]:
    worker = ("work", "--queues", "documents,images")
    return [(*worker, "--device", device) for device in devices] or [worker]


def start(command: tuple[str, ...]) -> subprocess.Popen:
    environment = own_environment(**{SUPERVISED: "1"})
    # Celery prints nothing there but its advice on pressing Ctrl-C again.
    output = subprocess.DEVNULL if command[0] == "work" else None
    return subprocess.Popen(
        own_command(*command), env=environment, stdin=subprocess.PIPE, stdout=output
    )


def stop_all(children: list[subprocess.Popen]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for child in children:
        child.terminate()
    deadline = time.monotonic() + SECONDS_TO_STOP
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(0, deadline - time.monotonic()))
        child.kill()
