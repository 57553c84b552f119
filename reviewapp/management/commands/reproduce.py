import os
from importlib import import_module
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from platformdirs import user_cache_path

from reviewapp.management.base import AppCommand
from reviewapp.schema.architectures import choices_for
from reviewapp.schema.fields import Kind

PACKAGE = "worker.reproduction"
SHARED = ("folder", "cache", "seed", "epochs")
OWN = {
    "ner": ("tagger", "dataset", "seeds", "sentences", "vectors", "bert", "published"),
    "ensemble": ("model", "members", "side", "plots_to"),
}


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


class Command(BaseCommand):
    help = "Run the experiments of the two source papers. A stopped run goes on where it was."
    requires_system_checks: list[str] = []
    suppressed_base_arguments = AppCommand.suppressed_base_arguments

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("experiment", choices=OWN)
        parser.add_argument("folder", type=Path, help="holds wnut17/ and gmb/, or elog/")
        parser.add_argument(
            "--out", type=Path, metavar="FILE", help="for the figures, as JSON Lines"
        )
        parser.add_argument("--cache", type=Path, default=user_cache_path("reviewapp"))
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--epochs", type=count)
        add = parser.add_argument_group("ner").add_argument
        add("--tagger", action="append", help="cnn, cnn-char, bilstm, bilstm-char, bert")
        add("--dataset", action="append", choices=["wnut17", "gmb"])
        add("--seeds", type=count, help="how many runs to average")
        add("--sentences", type=count, help="train on only so many")
        add(
            "--vectors",
            type=Path,
            help="300-wide word vectors as text, `random`, or `bert` (the default)",
        )
        add("--bert", help="another model's name on the Hugging Face hub, or its folder")
        add("--published", action="store_true", help="the thesis's own settings; needs a GPU")
        add = parser.add_argument_group("ensemble").add_argument
        add("--model", action="append", choices=choices_for(Kind.IMAGES))
        add("--members", type=count)
        add("--side", type=count, help="of the square that images are scaled to, in pixels")
        add("--plots", dest="plots_to", type=Path, metavar="FOLDER", help="for the SVG figures")

    def handle(self, *args: Any, experiment: str, out: Path | None, **options: Any) -> None:
        others = [name for key in OWN.keys() - {experiment} for name in OWN[key] if options[name]]
        if others:
            raise CommandError(f"--{others[0].removesuffix('_to')} is not for {experiment}.")
        if not options["folder"].is_dir():
            raise CommandError(f"{options['folder']} is not a folder.")
        chosen = {name: options[name] for name in (*SHARED, *OWN[experiment])}
        try:
            with (out or Path(os.devnull)).open("w", encoding="utf-8") as rows:
                report = import_module(f"{PACKAGE}.report").Report(self.stdout, rows)
                import_module(f"{PACKAGE}.{experiment}").reproduce(report=report, **chosen)
        except (OSError, ValueError) as problem:
            raise CommandError(str(problem)) from problem
