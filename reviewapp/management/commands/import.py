import io
import random
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from reviewapp.management.base import AppCommand
from reviewapp.schema.labels import TABLE
from reviewapp.services.common import jobs
from reviewapp.services.common.errors import Refused, StorageFailed
from reviewapp.services.intake import listings, uploads
from reviewapp.services.intake.entry_tables import Entries
from reviewapp.services.review import history


class Command(AppCommand):
    help = f"Queue a folder's files. The rows of its {TABLE}, if any, become past decisions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument(
            "--date-order", choices=["dmy", "mdy"], help="of dates in the CSV files"
        )
        parser.add_argument("--ignore-labels", action="store_true", help=f"do not read {TABLE}")
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        project = self.project(options["project"])
        uploads.check_open(project)
        if not folder.is_dir():
            raise CommandError(f"{folder} is not a folder.")
        listed = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
        known = {}
        if not options["ignore_labels"]:
            if (folder / TABLE).exists():
                rows = self.labelled_rows(project, folder, options["date_order"])
                known = {row.path.relative_to(folder): row.answers for row in rows}
            for table in filter(listings.is_table, listed):
                if table != Path(TABLE):
                    self.say(f"{table} is not read: only {folder / TABLE} is.")
        for sentence in listings.hidden_files(path for path in listed if path not in known):
            self.say(sentence)
        tables = set(filter(listings.is_entry_table, listed))
        project.date_order = options["date_order"] or project.date_order  # for this run only
        entries = Entries(project, {each: partial(io.FileIO, folder / each) for each in tables})
        for sentence in entries.missing_from(listed):
            self.say(sentence)
        files = set(listed) - listings.label_files(listed) - tables
        paths = [path for path in files if path in known or not listings.is_side_file(path)]
        random.shuffle(paths)  # the worker starts at once, and must meet a fair sample first
        counts: Counter[str] = Counter()
        refused = 0
        for path in tqdm(paths, unit="file"):
            try:
                with (folder / path).open("rb") as file:
                    outcomes, problems = history.import_file(
                        project, path, file, known.get(path), entries
                    )
                counts.update(outcomes)
            except StorageFailed:
                raise
            except (Refused, OSError) as refusal:
                problems = [str(refusal)]
            for problem in problems:
                self.say(f"{path}: {problem}")
            refused += len(problems)
        self.stdout.write("\n".join(history.summary(counts)))
        if not jobs.has_worker(project.kind):
            self.say("No worker is running. They will be read when the app is started.")
        if refused:
            raise CommandError(f"{refused} files were refused, or their labels were.")
