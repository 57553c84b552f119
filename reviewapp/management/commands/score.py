import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from reviewapp.management.base import AppCommand
from reviewapp.models import State
from reviewapp.services.common.engine import load_engine
from reviewapp.services.intake import uploads
from reviewapp.services.scoring import dry_run


class Command(AppCommand):
    help = "Score files or folders, with no server, storing nothing. Prints one result a line."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--date-order", choices=["dmy", "mdy"])
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        project = self.project(options["project"])
        project.date_order = options["date_order"] or project.date_order
        named = []
        for path in paths:
            if path.is_dir():
                named += [(str(each.relative_to(path)), each) for each in uploads.files_under(path)]
            else:
                named.append((path.name, path))
        if not named:
            raise CommandError("There are no files to score there.")
        failed = count = 0
        results = dry_run.score_files(load_engine(), project, named)
        quiet = True if self.stdout.isatty() else None  # None: only where a person is watching
        for result in tqdm(results, total=len(named), unit="file", disable=quiet):
            count += 1
            failed += result["state"] == State.FAILED
            self.stdout.write(json.dumps(result))
            self.stdout.flush()
        if failed:
            raise CommandError(f"{failed} of {count} files failed.")
