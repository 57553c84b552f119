from typing import Any

from django.core.management.base import CommandError, CommandParser

from reviewapp.management.base import AppCommand
from reviewapp.services.browsing import repairs
from reviewapp.services.operations import doctor, integrity


class Command(AppCommand):
    help = "Check the database, the broker, the workers, the models and the stored files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--all", action="store_true", help="check every file, and count again from decisions"
        )
        parser.add_argument(
            "--rebuild-counts",
            action="store_true",
            help="count again from decisions, and save",
        )
        parser.add_argument(
            "--rebuild-search", action="store_true", help="have the sweeper index every item again"
        )

    def prepare(self) -> None:
        """Nothing: a database that is broken or behind is a finding."""

    def handle(self, *args: Any, **options: Any) -> None:
        if options["rebuild_counts"]:
            integrity.rebuild_counts()
        if options["rebuild_search"]:
            repairs.start_again()
        failed = 0
        for name, is_well, remark in doctor.examine(thorough=options["all"]):
            failed += not is_well
            self.stdout.write(f"{'ok' if is_well else 'FAILED':<8}{name:<10}{remark}")
            self.stdout.flush()
        if failed:
            raise CommandError(f"{failed} of the checks failed.")
