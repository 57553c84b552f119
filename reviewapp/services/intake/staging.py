"""Labelled uploads. Their files wait outside the project until an admin says what they are for."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import IO, cast

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from reviewapp.models import LabelledUpload, Project, StagedFile
from reviewapp.schema.fields import DateOrder
from reviewapp.schema.label_sheets import InvalidTable
from reviewapp.schema.labels import TABLE, LabelledFolder, read_labels, table_named
from reviewapp.schema.values import clean_text
from reviewapp.services.common import jobs, storage
from reviewapp.services.common.clock import lease_holds
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.intake import archives, listings, uploads

Use = LabelledUpload.Use
KEPT_UNUSED = timedelta(days=1)
LEASE = timedelta(minutes=1)
MOST_PROBLEMS = 200
STARTED = "These files have been used already. Drop the folder again to start anew."


def begin(project: Project, name: str) -> LabelledUpload:
    uploads.check_open(project)
    return project.labelled_uploads.create(name=clean_text(name)[-255:] or "Labelled files")


def add(upload: LabelledUpload, path: Path, file: IO[bytes]) -> None:
    """A file takes the place of an earlier one with its path."""
    if upload.use or upload.finished_at:
        raise Conflict(STARTED)
    if not path.name or len(path.as_posix().encode()) > 1000:
        raise Refused("This file's name is empty, or too long.")
    if archives.is_archive(path.name):
        raise Refused("A ZIP inside a labelled folder is not opened. Add it on its own.")
    if listings.is_table(path):
        path = path.with_name(TABLE)
    if upload.files.exclude(path=path.as_posix()).count() > archives.MOST_FILES:
        raise archives.too_many_files()
    data = uploads.read_limited(file)
    # The row comes first, so that no stored file is ever without one to have it deleted.
    staged, _ = upload.files.get_or_create(path=path.as_posix())
    try:
        storage.write(stored_name(staged), data)
    except Refused:
        staged.delete()
        raise


def add_archive(project: Project, name: str, archive: archives.Archive) -> LabelledUpload:
    upload = begin(project, name)
    members = archive.tables + archive.files
    note(upload, archive.unpack(members, lambda path, file: add(upload, path, file)))
    return upload


@transaction.atomic
def note(upload: LabelledUpload, problems: Sequence[str]) -> None:
    row = LabelledUpload.objects.filter(pk=upload.pk)
    for earlier in row.values_list("problems", flat=True):
        row.update(problems=[*earlier, *map(clean_text, problems)][:MOST_PROBLEMS])


def stored_name(staged: StagedFile) -> str:
    return f"staged/{staged.pk}"


def content_of(staged: StagedFile) -> bytes:
    try:
        return storage.read(stored_name(staged))
    except FileNotFoundError as error:  # as after restoring a backup, which does not hold these
        raise Refused("The uploaded copy is gone. Drop the folder again.") from error


def tables_of(upload: LabelledUpload) -> list[StagedFile]:
    """Its labels.csv, and the CSV files beside that."""
    by_path = {Path(each.path): each for each in upload.files.filter(path__iendswith=".csv")}
    return [by_path[path] for path in sorted(listings.label_files(by_path))]


def table_of(upload: LabelledUpload) -> StagedFile:
    tables = [each for each in tables_of(upload) if listings.is_table(Path(each.path))]
    if not tables:
        raise Refused(f"No {TABLE} has arrived.")
    if len(tables) > 1:
        raise Refused(f"There is more than one {TABLE}. Drop one labelled folder at a time.")
    return tables[0]


def labels_of(upload: LabelledUpload) -> LabelledFolder:
    """Each row's `path` is that of its staged file."""
    table, project = table_of(upload), upload.project
    folder = Path(table.path).parent
    paths = map(Path, upload.files.values_list("path", flat=True))
    files = {p.relative_to(folder).as_posix(): p for p in paths if p.is_relative_to(folder)}
    specs = [field.spec_with_choices for field in project.fields.all()]
    order = cast(DateOrder, upload.date_order or project.date_order) or None
    tables = {Path(each.path).name: each for each in tables_of(upload)}
    try:
        return read_labels(lambda name: content_of(tables[name]), files, specs, order)
    except InvalidTable as problem:
        raise Refused(str(problem)) from problem


def amend(upload: LabelledUpload, file: IO[bytes] | None, date_order: str) -> None:
    """Mend labels that cannot be read, without sending the other files again. A file that is
    named after one of the project's tables holds its rows; any other replaces labels.csv."""
    if file:
        paths = [Path(each.path) for each in tables_of(upload)] or [Path(TABLE)]
        name = listings.inner_path(file.name).name
        specs = [field.spec for field in upload.project.fields.all()]
        if spec := table_named(name, specs):
            name = next((p.name for p in paths if table_named(p.name, specs) == spec), name)
        add(upload, paths[0].with_name(name if spec else TABLE), file)
    _undecided().filter(pk=upload.pk).update(date_order=date_order)


def choose(upload: LabelledUpload, use: Use) -> None:
    """Start it. A worker runs a pilot, and the sweeper an import."""
    uploads.check_open(upload.project)
    rows = [] if use == Use.WORK else labels_of(upload).rows
    if use != Use.WORK and not any(row.answers for row in rows):
        raise Refused(f"{TABLE} has no labels below its header.")
    tables = tables_of(upload)
    total = len(rows) if use == Use.PILOT else upload.files.count() - len(tables)
    with transaction.atomic():
        if not _undecided().filter(pk=upload.pk).update(use=use, total=total):
            raise Conflict(STARTED)
        if use == Use.HISTORY:
            answers = {row.path.as_posix(): row.answers or None for row in rows}
            files = [
                StagedFile(pk=pk, answers=answers.get(path))
                for pk, path in upload.files.values_list("pk", "path")
            ]
            StagedFile.objects.bulk_update(files, ["answers"], batch_size=200)
        if use == Use.PILOT:
            jobs.wake(jobs.TRAINING)


def _undecided() -> QuerySet[LabelledUpload]:
    return LabelledUpload.objects.filter(use="", finished_at=None)


def claimed() -> QuerySet[LabelledUpload]:
    return LabelledUpload.objects.filter(lease_holds("claimed_until", LEASE))


def waiting(*uses: Use | str) -> QuerySet[LabelledUpload]:
    """Those that no process is working on, oldest first."""
    unfinished = LabelledUpload.objects.filter(use__in=uses, finished_at=None)
    return unfinished.exclude(pk__in=claimed()).order_by("pk")


@transaction.atomic
def claim(*uses: Use) -> LabelledUpload | None:
    if upload := waiting(*uses).select_related("project").first():
        LabelledUpload.objects.filter(pk=upload.pk).update(attempts=F("attempts") + 1)
        renew(upload)
    return upload


def renew(upload: LabelledUpload, **progress: object) -> bool:
    """Keep the claim, and save the progress. False if the upload has been stopped meanwhile."""
    row = LabelledUpload.objects.filter(pk=upload.pk, finished_at=None)
    return bool(row.update(claimed_until=timezone.now() + LEASE, **progress))


def release(upload: LabelledUpload) -> None:
    LabelledUpload.objects.filter(pk=upload.pk).update(claimed_until=None)


def finish(upload: LabelledUpload, **outcome: object) -> None:
    """Save its result or error, and delete its files."""
    row = LabelledUpload.objects.filter(pk=upload.pk, finished_at=None)
    row.update(finished_at=timezone.now(), claimed_until=None, **outcome)
    forget(upload.files.all())


def discard(upload: LabelledUpload) -> None:
    finish(upload)
    upload.delete()


def forget(files: QuerySet[StagedFile]) -> None:
    for _ in storage.several_at_once(default_storage.delete, map(stored_name, list(files))):
        pass
    files.delete()


def delete_unused() -> None:
    for upload in waiting("", Use.PILOT).filter(created_at__lt=timezone.now() - KEPT_UNUSED):
        finish(upload, error="These files were not used within a day, so they were deleted.")
    forget(StagedFile.objects.filter(upload__finished_at__isnull=False))  # left by a crash
