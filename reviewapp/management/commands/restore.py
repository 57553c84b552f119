from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from reviewapp.management.base import AppCommand
from reviewapp.services.operations import backups, migrating


class Command(AppCommand):
    help = "Fill an unused installation from a backup, on either kind of database and storage."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)

    def prepare(self) -> None:
        """With no first admin: the accounts come from the backup."""
        migrating.migrate()

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        self.stdout.write(f"Restored {backups.restore(folder).summary}.")
