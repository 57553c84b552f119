"""Taking files in: store the bytes, commit a queued row, then prompt a worker."""

import hashlib
import random
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import IntegrityError, transaction

from reviewapp.models import Item, Origin, Project, State, User
from reviewapp.project import locks
from reviewapp.schema.fields import Value
from reviewapp.schema.limits import MAX_FILE_BYTES
from reviewapp.schema.values import clean_text
from reviewapp.services.browsing import index
from reviewapp.services.common import jobs, storage
from reviewapp.services.common.errors import Conflict, Refused, TooLarge
from reviewapp.services.intake import deleted_files, listings, origins

LINK = re.compile(r"https?://[^\s\x00-\x1f]{1,1990}", re.IGNORECASE)


def read_limited(file: IO[bytes]) -> bytes:
    data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(f"This file is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return data


def check_open(project: Project) -> None:
    if not project.is_active:
        raise Conflict(f"{project.name} is switched off, so it takes no new files.")


def add_file(
    project: Project,
    name: str,
    file: IO[bytes],
    *,
    source: str = "",
    source_url: str = "",
    origin: Origin | None = None,
    submitted_by: User | None = None,
    bulk: bool = False,
    known_answers: Mapping[str, Value] | None = None,
    sent_on_purpose: bool = True,
) -> tuple[Item, bool]:
    """The item for these bytes, and whether it is new. Bulk files wait behind single uploads."""
    check_open(project)
    if any(url and not LINK.fullmatch(url) for url in (source_url, origin and origin.url)):
        raise Refused("The source's link must be an http or https address.")
    data = read_limited(file)
    item = Item(
        project=project,
        name=clean_text(name)[-255:] or "unnamed",
        sha256=hashlib.sha256(data).hexdigest(),
        source=clean_text(source)[-1000:],
        source_url=source_url,
        submitted_by=submitted_by,
        turn=1 + random.random() if bulk else 0,
        is_history=known_answers is not None,
        known_answers=known_answers,
    )
    same_bytes = Item.objects.filter(project=project, sha256=item.sha256)
    if existing := same_bytes.first():
        return _also_from(existing, item, origin), False
    deleted_files.check(item, sent_on_purpose=sent_on_purpose)
    storage.write(storage.original_name(item), data)
    try:
        with locks.own_rows():
            item.save()
            if origin:
                origins.record(item, origin)
            else:
                index.update(item, [])
    except IntegrityError:
        return _also_from(same_bytes.get(), item, origin), False
    jobs.wake(project.kind)
    return item, True


def _also_from(existing: Item, copy: Item, origin: Origin | None) -> Item:
    """Note where the copy came from, so that its source gets the results too."""
    sender = copy.submitted_by
    if sender and sender.is_submitter and existing.submitted_by_id != sender.pk:
        # The item is not theirs to see, and a second item could be paid twice.
        raise Conflict("Someone else has already sent this file, so it was not added again.")
    if origin and copy.source and copy.source_url:  # its entry's link may have been corrected
        existing.other_sources.filter(source=copy.source).update(source_url=copy.source_url)
        if copy.source == existing.source and copy.source_url != existing.source_url:
            existing.source_url = copy.source_url
            Item.objects.filter(pk=existing.pk, deleted_at=None).update(source_url=copy.source_url)
    place = {"source": copy.source, "source_url": copy.source_url}
    is_known = place == {"source": existing.source, "source_url": existing.source_url}
    if any(place.values()) and not is_known and not existing.other_sources.filter(**place).exists():
        with transaction.atomic():
            existing.other_sources.create(**place)
            index.refresh([existing.pk])
    if origin:
        origins.record(existing, origin)
    return existing


def retry(item: Item) -> None:
    failed = Item.objects.filter(pk=item.pk, state=State.FAILED)
    if not failed.update(state=State.QUEUED, attempts=0, error="", turn=0):
        raise Conflict("Only a failed item can be tried again.")
    jobs.wake(item.project.kind)


def retry_all(project: Project) -> int:
    """Each keeps its turn, so that a failed backlog does not get ahead of single uploads."""
    failed = project.items.filter(state=State.FAILED)
    if count := failed.update(state=State.QUEUED, attempts=0, error=""):
        jobs.wake(project.kind)
    return count


def files_under(folder: Path) -> Iterator[Path]:
    listed = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    labels = listings.label_files(listed)
    for path in listed:
        if path not in labels and not listings.is_side_file(path):
            yield folder / path


def sample_files(project: Project) -> list[Path]:
    return list(files_under(settings.ASSETS_DIR / "fixtures" / "samples" / project.slug))


def add_samples(project: Project) -> None:
    for path in sample_files(project):
        with path.open("rb") as file, suppress(deleted_files.DeletedBefore):
            add_file(project, path.name, file, source=f"samples/{path.name}")
