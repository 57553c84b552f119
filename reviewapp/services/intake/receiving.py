"""From what was sent to items: one for a file, and one for each document of an e-mail or ZIP."""

import io
import random
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from reviewapp.models import Item, Project, User
from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Refused, StorageFailed
from reviewapp.services.intake import archives, entry_tables, listings, origins, uploads
from reviewapp.services.intake.mail import documents


@dataclass
class Received:
    added: list[int] = field(default_factory=list)
    present: list[int] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # a sentence for each file left out

    def note(self, item: Item, is_new: bool) -> None:
        if is_new or item.pk not in self.added + self.present:
            (self.added if is_new else self.present).append(item.pk)


def add(project: Project, name: str, file: IO[bytes], **options: Any) -> Received:
    """A file or an e-mail. Raises Refused if it gives no item. The options are `add_file`'s."""
    uploads.check_open(project)
    data = uploads.read_limited(file)
    if documents.is_message(name, data):
        return add_message(project, data, **options | {"source": options.get("source") or name})
    received = Received()
    received.note(*uploads.add_file(project, name, io.BytesIO(data), **options))
    return received


def add_message(project: Project, data: bytes, **options: Any) -> Received:
    contents = documents.open_message(project, data)
    received, refusals = Received(problems=contents.problems), []
    for document in contents.documents:
        try:
            received.note(*add_document(project, document, **options))
        except StorageFailed:
            raise
        except Refused as problem:
            refusals.append(problem)
            received.problems.append(f"{document.name}: {problem}")
    if len(refusals) == len(contents.documents):
        raise refusals[0]
    return received


def add_document(
    project: Project, document: documents.Document, **options: Any
) -> tuple[Item, bool]:
    sent_in = [heading.origin() for heading in document.headings]
    own = sent_in[0] if sent_in else None
    file = io.BytesIO(document.data)
    item, is_new = uploads.add_file(project, document.name, file, origin=own, **options)
    for origin in sent_in[1:]:
        origins.record(item, origin)
    return item, is_new


def add_archive(
    project: Project, archive: archives.Archive, submitted_by: User | None = None
) -> Received:
    """Each item's source is its path in the ZIP."""
    uploads.check_open(project)
    files = [each for each in archive.files if not listings.is_entry_table(each[0])]
    entries, received = _entries_in(project, archive), Received()
    if bulk := len(files) >= archives.BULK_FROM:
        random.shuffle(files)  # the worker starts at once, and must meet a fair sample first

    def take(path: Path, content: IO[bytes]) -> None:
        source = path.as_posix()
        place = {"source": source, "source_url": entries.link_of(path)}
        one = add(project, path.name, content, **place, submitted_by=submitted_by, bulk=bulk)
        entries.record(path, one.added + one.present)
        received.added += one.added
        received.present += one.present
        received.problems += [f"{clean_text(source)}: {problem}" for problem in one.problems]

    refused = archive.unpack(files, take)
    received.problems += refused + entries.missing_from(path for path, _ in files)
    labels = [path for path, _ in archive.tables if not listings.is_entry_table(path)]
    received.problems += [f"{path}: {archives.TABLE_NOT_READ}" for path in labels]
    return received


def _entries_in(project: Project, archive: archives.Archive) -> entry_tables.Entries:
    tables: dict[Path, entry_tables.Opener] = {}

    def keep(path: Path, content: IO[bytes]) -> None:
        tables[path] = partial(io.BytesIO, content.read())

    members = [each for each in archive.files + archive.tables if listings.is_entry_table(each[0])]
    archive.unpack(members, keep)
    if unread := [path for path, _ in members if path not in tables]:
        raise Refused(f"{clean_text(unread[0].as_posix())} cannot be unpacked from this ZIP.")
    return entry_tables.Entries(project, tables)
