"""Watched folders. Files are taken once they stop changing, and are never moved or removed."""

import hashlib
import os
import random
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from django.conf import settings
from django.utils import timezone

from reviewapp.models import Project, TakenFile, WatchedFolder
from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Refused, StorageFailed
from reviewapp.services.intake import archives, listings, receiving
from reviewapp.services.intake.deleted_files import DeletedBefore

QUIET_SECONDS = 10
TURN_SECONDS = 20
REST_FACTOR = 10  # a huge folder is listed less often, so that listing takes a tenth of the time
MOST_PROBLEMS = 20
UNFINISHED = (".tmp", ".part", ".partial", ".crdownload", ".filepart", "~")


def suggested_path(project: Project) -> Path:
    return Path(settings.WATCH_ROOTS[0], project.slug) if settings.WATCH_ROOTS else Path()


def watch(project: Project, path: str) -> None:
    """An empty path stops the watching."""
    if not path:
        WatchedFolder.objects.filter(project=project).delete()
        return
    folder = allowed(path)
    for other in WatchedFolder.objects.exclude(project=project):
        if folder.is_relative_to(other.path) or Path(other.path).is_relative_to(folder):
            raise Refused(f"This overlaps the folder of “{other.project}”, which is {other.path}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refused(f"This folder cannot be made: {error.strerror}.") from error
    fresh: dict[str, object] = {"path": str(folder), "looked_at": None, "problems": []}
    WatchedFolder.objects.update_or_create(project=project, defaults=fresh)


def allowed(path: str) -> Path:
    # Unlike Path.resolve, realpath does not raise for a link that loops.
    folder = Path(os.path.realpath(path))
    roots = [Path(os.path.realpath(root)) for root in settings.WATCH_ROOTS]
    if not any(folder.is_relative_to(root) for root in roots):
        raise Refused(
            f"The folder must be inside {' or '.join(map(str, roots))}. "
            "The operator can allow others in REVIEWAPP_WATCH_ROOTS."
        )
    if any(map(os.path.islink, (folder, *folder.parents))):
        raise Refused("This path has a link that leads back to itself.")
    return folder


@dataclass
class Watcher:
    """One folder's files that have not been taken. A restart merely begins their wait again."""

    first_seen: dict[str, float] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    next_look: float = 0

    def look(self, watched: WatchedFolder) -> None:
        began = monotonic()
        if began < self.next_look:
            return
        problems: list[str] = []
        try:
            folder = allowed(watched.path)
        except Refused as problem:
            problems.append(str(problem))
        else:
            taken = TakenFile.objects.filter(project=watched.project_id)
            known = set(taken.values_list("stamp", flat=True))
            new = {stamp: path for stamp, path in _listed(folder, problems) if stamp not in known}
            self.next_look = began + REST_FACTOR * (monotonic() - began)
            self.first_seen = {stamp: self.first_seen.get(stamp, began) for stamp in new}
            self.refused = {stamp: why for stamp, why in self.refused.items() if stamp in new}
            problems += self._take_quiet(watched.project, folder, new, began)
            problems += self.refused.values()
        WatchedFolder.objects.filter(pk=watched.pk).update(
            looked_at=timezone.now(), problems=list(map(clean_text, problems[:MOST_PROBLEMS]))
        )

    def _take_quiet(
        self, project: Project, folder: Path, new: dict[str, Path], now: float
    ) -> list[str]:
        """Returns the problems that may pass by themselves; those files are tried again."""
        quiet = [
            stamp
            for stamp, since in self.first_seen.items()
            if now - since >= QUIET_SECONDS and stamp not in self.refused
        ]
        if bulk := len(quiet) >= archives.BULK_FROM:
            random.shuffle(quiet)
        passing, deadline = [], monotonic() + TURN_SECONDS
        for stamp in quiet:
            path, source = new[stamp], new[stamp].relative_to(folder).as_posix()
            try:
                _take(project, path, source, stamp, bulk)
            except (OSError, StorageFailed) as error:
                passing.append(f"{source}: {getattr(error, 'strerror', error)}")
            except Refused as problem:
                self.refused[stamp] = f"{source}: {problem}"
            if monotonic() > deadline:
                self.next_look = 0
                break
        return passing


def _take(project: Project, path: Path, source: str, stamp: str, bulk: bool) -> None:
    with path.open("rb") as file:
        if _stamp(str(path), os.fstat(file.fileno())) != stamp:
            return  # it has begun to change again
        if archives.is_archive(path.name):
            raise Refused("Unpack this ZIP into the folder, or upload it.")
        with suppress(DeletedBefore):  # moving or touching its original must not bring it back
            received = receiving.add(
                project, path.name, file, source=source, bulk=bulk, sent_on_purpose=False
            )
            if received.problems:  # the rest of the e-mail has been taken
                raise Refused(" ".join(received.problems))
    TakenFile.objects.bulk_create([TakenFile(project=project, stamp=stamp)], ignore_conflicts=True)


def _stamp(path: str, status: os.stat_result) -> str:
    return hashlib.sha256(ascii((path, status.st_size, status.st_mtime_ns)).encode()).hexdigest()[
        :32
    ]


def _listed(folder: Path, problems: list[str]) -> Iterator[tuple[str, Path]]:
    """Links are passed over: one could lead out of the folder. Empty files may yet be filled."""

    def note(error: OSError) -> None:
        problems.append(f"{error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = [name for name in folders if not listings.is_side_file(Path(name))]
        labels = listings.label_files(list(map(Path, names)))
        for name in sorted(names):
            path = Path(parent, name)
            if Path(name) in labels:
                problems.append(f"{path.relative_to(folder)}: {archives.TABLE_NOT_READ}")
                continue
            if listings.is_entry_table(Path(name)):
                problems.append(f"{path.relative_to(folder)}: {listings.ENTRIES_NOT_READ}")
                continue
            if listings.is_side_file(Path(name)) or name.lower().endswith(UNFINISHED):
                continue
            with suppress(OSError):  # it has just gone
                status = path.lstat()
                if stat.S_ISREG(status.st_mode) and status.st_size:
                    yield _stamp(str(path), status), path


watchers: dict[tuple[int, str], Watcher] = {}


def take_new_files() -> None:
    for watched in WatchedFolder.objects.filter(project__is_active=True).select_related("project"):
        watchers.setdefault((watched.pk, watched.path), Watcher()).look(watched)
