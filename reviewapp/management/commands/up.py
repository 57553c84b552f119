import shutil
import subprocess
import sys
from typing import Any

from django.core.management.base import CommandError, CommandParser

from reviewapp.management.base import AppCommand
from reviewapp.management.commands.web import add_address_arguments, listen
from reviewapp.management.supervisor import Arguments, supervise
from reviewapp.project import variables
from reviewapp.project.children import own_environment


class Command(AppCommand):
    help = "Start the web server, the workers and the sweeper, and keep them running."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        listen(host, port).close()
        commands: list[Arguments] = [
            ("web", "--host", host, "--port", str(port)),
            *scoring_workers(gpus()),
            ("work", "--queues", "training"),
            ("work", "--queues", "search"),
            ("sweep",),
        ]
        supervise(commands, self.say, once=[("fetch_models",)])


def gpus() -> list[str]:
    if variables.text("DEVICE", "auto") in ("auto", "cpu") and not shutil.which("nvidia-smi"):
        return []
    ask = [sys.executable, "-m", "worker.device"]
    answer = subprocess.run(ask, env=own_environment(), capture_output=True, text=True)
    if answer.returncode:
        raise CommandError(answer.stderr.strip())
    sys.stderr.write(answer.stderr)  # why a GPU gets no worker
    return answer.stdout.split()


def scoring_workers(devices: list[str]) -> list[Arguments]:
    worker = ("work", "--queues", "documents,images")
    return [(*worker, "--device", device) for device in devices] or [worker]
