import os
import secrets
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from reviewapp.management.commands import up
from reviewapp.project.children import own_command, own_environment
from reviewapp.services.common import jobs
from reviewapp.services.common.engine import load_engine
from reviewapp.services.operations import demo, setup

MARKER = "simulated"  # settings.IS_DEMO looks for this file


class Command(up.Command):
    help = "Start everything on a separate data folder, and fill it with generated files."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--items", type=int, default=120, help="for each project")
        parser.add_argument("--data-dir", type=Path, help="default: beside the real one")

    def execute(self, *args: Any, **options: Any) -> str | None:
        """Start again in the demo's folder, before anything opens the real database."""
        real = settings.DATA_DIR
        if os.environ.get("REVIEWAPP_DEMO_DIR") == str(real):
            return super().execute(*args, **options)
        folder = (options["data_dir"] or real.with_name(f"{real.name}-demo")).resolve()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if any(folder.iterdir()) and not (folder / MARKER).exists():
                raise CommandError(f"{folder} holds other data. Name a new one with --data-dir.")
            (folder / MARKER).touch()
        except OSError as error:
            raise CommandError(f"Cannot use {folder}: {error.strerror}. Try --data-dir.") from error
        password = settings.ADMIN_PASSWORD or secrets.token_urlsafe(12)
        if not settings.ADMIN_PASSWORD:
            self.say(f"Sign in as {setup.FIRST_ADMIN} with the password {password}")
        environment = own_environment(
            REVIEWAPP_DEMO_DIR=str(folder),
            REVIEWAPP_DATA_DIR=str(folder),
            REVIEWAPP_DATABASE_URL="",
            REVIEWAPP_STORAGE_URL="",
            REVIEWAPP_BROKER_URL="",
            REVIEWAPP_ADMIN_PASSWORD=password,
        )
        os.execve(sys.executable, own_command(*sys.argv[1:]), environment)

    def handle(self, *args: Any, **options: Any) -> None:
        demo.prepare(settings.ADMIN_PASSWORD)
        self.say(f"The demo's data is in {settings.DATA_DIR}. Its pages fill as files are read.")
        simulation = demo.Simulation(load_engine(), options["items"])
        with jobs.repeating(simulation.step, 1):
            super().handle(*args, **options)
