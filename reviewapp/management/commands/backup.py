from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from reviewapp.management.base import AppCommand
from reviewapp.services.operations import backups


class Command(AppCommand):
    help = "Copy the database and the stored files into a new folder. The app can keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        try:
            manifest = backups.write(folder)
        except OSError as error:
            raise CommandError(f"The backup is not complete: {error}") from error
        self.stdout.write(f"Saved {manifest.summary} in {folder}.")
        for name in manifest.missing:
            self.say(f"Missing from storage: {name}")
        if manifest.missing:
            raise CommandError("The backup holds everything else, and can be restored.")
