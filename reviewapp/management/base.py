"""What every command of this app shares."""

import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any, cast

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from reviewapp.models import Field, Project
from reviewapp.project.children import SUPERVISED
from reviewapp.schema.engine import EngineUnavailable
from reviewapp.schema.fields import DateOrder
from reviewapp.schema.label_sheets import InvalidTable
from reviewapp.schema.labels import Labelled, read_labelled_folder
from reviewapp.schema.limits import UnreadableFile
from reviewapp.services.common.errors import Refused
from reviewapp.services.operations import setup


class AppCommand(BaseCommand):
    """Prepares the data folder first, and reports a refusal as one sentence."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--no-color", "--force-color",
    }  # fmt: skip

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.is_supervised = _follow_supervisor()
        try:
            self.prepare()
            return super().execute(*args, **options)
        except (Refused, InvalidTable, UnreadableFile, EngineUnavailable) as problem:
            raise CommandError(str(problem)) from problem
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except KeyboardInterrupt:
            self.say("Stopped.")
            sys.exit(128 + signal.SIGINT)

    def prepare(self) -> None:
        if password := setup.prepare():
            self.say(f"Sign in as {setup.FIRST_ADMIN} with the password {password}")
            self.say("It is shown only now. `reset_password` makes another.")

    def say(self, message: str) -> None:
        """For people. Standard output is kept for results."""
        self.stderr.write(message, style_func=str)

    def project(self, slug: str) -> Project:
        if project := Project.objects.filter(slug=slug, removal=None).first():
            return project
        slugs = ", ".join(Project.objects.values_list("slug", flat=True))
        raise CommandError(f"There is no project “{slug}”. Choose from: {slugs}.")

    def labelled_rows(self, project: Project, folder: Path, order: str | None) -> list[Labelled]:
        specs = [field.spec_with_choices for field in project.fields.all()]
        table = read_labelled_folder(
            folder, specs, cast(DateOrder, order or project.date_order) or None
        )
        for column in table.ignored_columns:
            self.say(f"Ignoring the column “{column}”: this project has no such field.")
        for name in table.ignored_files:
            self.say(f"Ignoring {name}: this project has no such table.")
        for field in project.fields.filter(need=Field.Need.OFF):
            if any(field.name in row.answers for row in table.rows):
                self.say(f"Ignoring the labels of “{field.name}”: this field is switched off.")
        return table.rows


def _follow_supervisor() -> bool:
    """Whether a supervisor started this process. If so, it now stops when the supervisor dies."""

    def stop_when_gone() -> None:
        os.read(0, 1)  # returns when the supervisor's end of the pipe is closed
        os.kill(os.getpid(), signal.SIGTERM)

    if is_supervised := bool(os.environ.pop(SUPERVISED, None)):
        threading.Thread(target=stop_when_gone, daemon=True).start()
    return is_supervised
