import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from reviewapp.management.base import AppCommand
from reviewapp.models import Field
from reviewapp.project.children import own_command, scratch_environment
from reviewapp.services.common.engine import load_engine
from reviewapp.services.operations import pilot
from reviewapp.services.operations.pilot_summary import as_text, summarise


class Command(AppCommand):
    help = "Replay a labelled folder from a cold start: what would be saved, and at what error?"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--target-error", type=float, help="for whole items, such as 0.02")
        parser.add_argument("--date-order", choices=["dmy", "mdy"])
        parser.add_argument("--out", type=Path, metavar="FILE", help="for the results, one a line")
        parser.add_argument("--seed", type=int, default=0, help="of the random audit")
        parser.add_argument("--no-retraining", action="store_true")
        parser.add_argument("--seconds-per-value", type=float, default=10, help="to key by hand")
        parser.add_argument("--definition", type=Path, help=argparse.SUPPRESS)
        parser.add_argument("--summary", type=Path, help=argparse.SUPPRESS)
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
        with TemporaryDirectory(prefix="reviewapp-pilot-") as scratch:
            (saved := Path(scratch, "definition.json")).write_text(json.dumps(definition))
            command = own_command("pilot", f"--definition={saved}", *sys.argv[2:])
            status = subprocess.run(command, env=scratch_environment(scratch)).returncode
        sys.exit(status)

    def replay(self, options: dict[str, Any]) -> None:
        project = pilot.create_copy(json.loads(options["definition"].read_bytes()))
        rows = self.labelled_rows(project, options["folder"], options["date_order"])
        pilot.set_aside_unlabelled(project, rows)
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
        fields = project.fields.switched_on()
        optional = fields.filter(need=Field.Need.OPTIONAL).values_list("name", flat=True)
        specs, seconds = [field.spec for field in fields], options["seconds_per_value"]
        summary = summarise(specs, rows, results, project.target_error, seconds, set(optional))
        if options["summary"]:
            options["summary"].write_text(json.dumps(summary))
        self.stdout.write(as_text(summary))
