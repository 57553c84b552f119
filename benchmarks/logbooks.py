"""List a backlog of 300,000 attachments and fetch some of it: CPU time and peak memory.

REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.logbooks [ATTACHMENTS]
"""

import os
import resource
import sys
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from unittest.mock import patch

import django

from tests.services.intake.logbooks.stand_ins import elog_entry

ENTRIES_A_DAY, FILES_AN_ENTRY = 25, 2
FETCHED = 500


def write_days(folder: Path, attachments: int) -> None:
    for day in range(attachments // (ENTRIES_A_DAY * FILES_AN_ENTRY)):
        when, entries = datetime(2008, 1, 1, tzinfo=UTC) + timedelta(days=day), []
        for number in range(day * ENTRIES_A_DAY, (day + 1) * ENTRIES_A_DAY):
            names = [f"{when:%y%m%d_%H%M%S}_{number}-{n}.png" for n in range(FILES_AN_ENTRY)]
            entries.append(elog_entry(number + 1, *names, date=format_datetime(when)))
        (year := folder / str(when.year)).mkdir(parents=True, exist_ok=True)
        (year / f"{when:%y%m%d}a.log").write_text("".join(entries))


def main() -> None:
    if "REVIEWAPP_DATA_DIR" not in os.environ:
        raise SystemExit("Set REVIEWAPP_DATA_DIR to a scratch folder.")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.project.settings")
    django.setup()
    from django.conf import settings

    from reviewapp.models import Logbook, LogbookAttachment, Project
    from reviewapp.services.intake import folders
    from reviewapp.services.intake.logbooks import pulling, setup
    from reviewapp.services.operations.setup import prepare

    prepare()
    folder = settings.WATCH_ROOTS[0] / "backlog"
    write_days(folder, int(sys.argv[1]) if sys.argv[1:] else 300_000)
    project = Project.objects.get(slug="elog")
    logbook = Logbook.objects.create(project=project, kind="elog", location=str(folder))

    def pull(label: str) -> None:
        before, began = _peak_megabytes(), time.process_time()
        pulling.pull(logbook.pk)
        seconds = time.process_time() - began
        print(f"{label}: {seconds:.2f} s CPU, peak memory {before} to {_peak_megabytes()} MB")
        print(" ", setup.counts(logbook))

    with patch.object(pulling, "TURN_SECONDS", 0):
        pull("List")
        pull("Look again, with nothing new")
    waiting = logbook.attachments.filter(status=LogbookAttachment.Status.WAITING)
    first = list(waiting.order_by("turn")[:FETCHED])
    for row in first:
        name = (row.details or {})["locator"]
        (folder / f"20{name[:2]}" / name).write_bytes(os.urandom(100_000))
    # Only these files exist, so the others are put off.
    later = datetime.now(UTC) + timedelta(hours=1)
    logbook.attachments.exclude(pk__in=[row.pk for row in first]).update(due_at=later)
    with patch.object(folders, "QUIET_SECONDS", 0), patch.object(pulling, "TURN_SECONDS", 3600):
        pull(f"Fetch {FETCHED} files of 100 kB")


def _peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


if __name__ == "__main__":
    main()
