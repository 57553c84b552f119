import random
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from reviewapp.management.base import AppCommand
from reviewapp.schema.labels import TABLE
from reviewapp.services.common import jobs
from reviewapp.services.common.errors import TooLarge
from reviewapp.services.intake import uploads


class Command(AppCommand):
    help = f"Queue a folder's files. The rows of its {TABLE}, if any, become past decisions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--date-order", choices=["dmy", "mdy"], help=f"of dates in {TABLE}")
        parser.add_argument("--ignore-labels", action="store_true", help=f"do not read {TABLE}")
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        project = self.project(options["project"])
        if not folder.is_dir():
            raise CommandError(f"{folder} is not a folder.")
        known = {}
        if (folder / TABLE).exists() and not options["ignore_labels"]:
            rows = self.labelled_rows(project, folder, options["date_order"])
            known = {row.path: row.answers for row in rows}
        paths = list(uploads.files_under(folder))
        random.shuffle(paths)  # the worker starts at once, and must meet a fair sample first
        counts: Counter[str] = Counter()
        for path in tqdm(paths, unit="file"):
            source, answers = str(path.relative_to(folder)), known.get(path) or None
            try:
                with path.open("rb") as file:
                    _, is_new = uploads.add_file(
                        project, path.name, file, source=source, bulk=True, known_answers=answers
                    )
            except (TooLarge, OSError) as problem:
                self.say(f"{source}: {problem}")
                counts["refused"] += 1
            else:
                counts.update(new=is_new, present=not is_new, labelled=bool(is_new and answers))
        self.stdout.write(
            f"Queued {counts['new']:d} files; {counts['present']:d} were already here."
        )
        if counts["labelled"]:
            self.stdout.write(f"{counts['labelled']:d} have labels, and will not need a review.")
        if not jobs.has_worker(project.kind):
            self.say("No worker is running. They will be read when the app is started.")
        if counts["refused"]:
            raise CommandError(f"{counts['refused']} files were refused.")
