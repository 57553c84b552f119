import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from reviewapp.management.base import AppCommand, own_command, own_environment
from reviewapp.schema.fields import FieldSpec
from reviewapp.schema.labels import Labelled
from reviewapp.services.common.engine import load_engine
from reviewapp.services.exporting.results import Result
from reviewapp.services.operations import pilot


class Command(AppCommand):
    help = "Replay a labelled folder from a cold start: what would be saved, and at what error?"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--target-error", type=float, help="for every field, such as 0.02")
        parser.add_argument("--date-order", choices=["dmy", "mdy"])
        parser.add_argument("--out", type=Path, metavar="FILE", help="for the results, one a line")
        parser.add_argument("--seed", type=int, default=0, help="of the random audit")
        parser.add_argument("--no-retraining", action="store_true")
        parser.add_argument("--seconds-per-value", type=float, default=10, help="to key by hand")
        parser.add_argument("--definition", type=json.loads, help=argparse.SUPPRESS)
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["definition"]:
            self.replay(options)
        else:
            self.start_in_scratch_folder(options)

    def start_in_scratch_folder(self, options: dict[str, Any]) -> None:
        """A process of its own, with its own settings, cannot touch the real data."""
        definition = pilot.definition_of(self.project(options["project"]))
        if options["date_order"]:
            definition["policy"]["date_order"] = options["date_order"]
        if options["target_error"] is not None:
            definition["policy"]["target_error"] = options["target_error"]
            for field in definition["fields"]:
                field["policy"]["target_error"] = None
        command = own_command("pilot", f"--definition={json.dumps(definition)}", *sys.argv[2:])
        with TemporaryDirectory(prefix="reviewapp-pilot-") as scratch:
            environment = own_environment(
                REVIEWAPP_DATA_DIR=scratch,
                REVIEWAPP_DATABASE_URL="",
                REVIEWAPP_STORAGE_URL="",
                REVIEWAPP_BROKER_URL="memory://localhost/",
                REVIEWAPP_ADMIN_PASSWORD=os.urandom(16).hex(),
            )
            status = subprocess.run(command, env=environment).returncode
        sys.exit(status)

    def replay(self, options: dict[str, Any]) -> None:
        project = pilot.create_copy(options["definition"])
        rows = self.labelled_rows(project, options["folder"], options["date_order"])
        try:
            out = (options["out"] or Path(os.devnull)).open("w", encoding="utf-8")
        except OSError as error:
            raise CommandError(f"Cannot write {options['out']}: {error.strerror}.") from error
        engine, retrain = load_engine(), not options["no_retraining"]
        replayed = pilot.replay(engine, project, rows, seed=options["seed"], retrain=retrain)
        results = []
        with out:
            for result in tqdm(replayed, total=len(rows), unit="file", disable=None):
                results.append(result)
                print(json.dumps(result), file=out, flush=True)
        specs = [field.spec for field in project.fields.all()]
        self.stdout.write(f"Target: {project.target_error:.1%} wrong among values accepted unseen.")
        for title, start in (("All files", 0), ("Second half", len(rows) // 2)):
            lines = summary(specs, rows[start:], results[start:], options["seconds_per_value"])
            self.stdout.write("\n".join(["", title, *lines]))
        self.stdout.write(
            "\nLabels count as blind audits. Answers to pre-filled values count for less,"
            "\nso live reviewing needs about a third more of them to get this far."
        )


def summary(
    specs: list[FieldSpec], rows: list[Labelled], results: list[Result], seconds_per_value: float
) -> list[str]:
    by_field, items = pilot.tally(specs, rows, results)
    total = sum(by_field.values(), Counter[str]())
    lines = [f"{'labelled':>29}{'read right':>16}{'accepted unseen':>18}{'of them wrong':>16}"]
    for name, counts in [*by_field.items(), ("all values", total)]:
        lines.append(
            f"{name:<20}{counts['labelled']:>9}{share(counts['right'], counts['labelled']):>16}"
            f"{share(counts['unseen'], counts['labelled']):>18}"
            f"{share(counts['unseen_wrong'], counts['unseen']):>16}"
        )
    hours = total["unseen"] * seconds_per_value / 3600
    return [
        *lines,
        f"Files: {items['all']}; failed: {items['failed']}; "
        f"touched by nobody: {share(items['untouched'], items['all'])}, "
        f"of them with a wrong value: {share(items['untouched_wrong'], items['untouched'])}.",
        f"Keying spared by skipping review: {hours:.1f} hours at {seconds_per_value:g} s a value.",
    ]


def share(part: int, whole: int) -> str:
    return f"{part} ({part / whole:.1%})" if whole else "-"
