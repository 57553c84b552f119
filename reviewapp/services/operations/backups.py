"""A backup is a folder: the tables as they stood at one moment, their files, and a manifest."""

import base64
import gzip
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.utils import timezone

from reviewapp.models import Item, Project, State, User
from reviewapp.project.snapshot import snapshot
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.services import deletion
from reviewapp.services.common import storage
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.operations import integrity, migrating, table_dump

MANIFEST = "manifest.json"  # written last, so a folder without it is no backup
FILE_LIST = "files.jsonl.gz"


@dataclass
class Manifest:
    made_at: str
    schema: list[str]  # this app's migrations
    other_schemas: dict[str, list[str]] = field(default_factory=dict)  # by app
    rows: dict[str, int] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)
    files: int = 0
    deleted: list[int] = field(default_factory=list)  # items, while their files were being copied
    missing: list[str] = field(default_factory=list)

    @property
    def schemas(self) -> dict[str, list[str]]:
        return {"reviewapp": self.schema} | self.other_schemas

    @property
    def summary(self) -> str:
        return f"{self.rows[Item._meta.db_table]:,} items and {self.files:,} files"


def write(folder: Path) -> Manifest:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise Refused(f"{folder} is not empty. Name a new folder for each backup.")
    schemas = migrating.applied()
    manifest = Manifest(timezone.now().isoformat(), schemas.pop("reviewapp"), schemas)
    (folder / "tables").mkdir()
    with snapshot():
        for table in table_dump.tables():
            count = _write_lines(_path_of(table, folder), table_dump.read(table))
            manifest.rows[table._meta.db_table] = count
            manifest.columns[table._meta.db_table] = table_dump.column_names(table)
        _write_lines(folder / FILE_LIST, integrity.stored_files(Item.objects.all()))
    # A stored file never changes, so these can follow at leisure.
    for stored, is_copied in storage.several_at_once(partial(_copy_out, folder), _listed(folder)):
        if is_copied:
            manifest.files += 1
        elif integrity.was_deleted(stored):
            manifest.deleted.append(stored.item_id)
        elif stored.is_needed:
            manifest.missing.append(stored.name)
    os.sync()
    with (folder / MANIFEST).open("w") as file:
        json.dump(asdict(manifest), file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    return manifest


def _listed(folder: Path) -> Iterator[integrity.Stored]:
    return (integrity.Stored(*line) for line in _read_lines(folder / FILE_LIST))


def _copy_out(folder: Path, stored: integrity.Stored) -> bool:
    try:
        data = storage.read(stored.name)
    except FileNotFoundError:
        return False
    target = folder / "files" / stored.name
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(data)
    return True


def _copy_in(folder: Path, stored: integrity.Stored) -> bool:
    if not (path := folder / "files" / stored.name).exists():
        return False
    if not stored.matches(data := path.read_bytes()):
        raise ValueError(f"{path} has changed.")
    storage.write(stored.name, data, synced=False)
    return True


def restore(folder: Path) -> Manifest:
    """The rows go in last and all at once, so a restore that fails can simply be run again."""
    try:
        manifest = Manifest(**json.loads((folder / MANIFEST).read_text()))
    except (OSError, ValueError, TypeError) as error:
        raise Refused(f"{folder} is not a finished backup: it has no {MANIFEST}.") from error
    known = migrating.applied()
    if any(set(names) - set(known.get(app, ())) for app, names in manifest.schemas.items()):
        raise Refused("A later version made this backup. Upgrade, and then restore it.")
    _check_unused()
    try:
        _restore_files(folder, manifest)
        with migrating.migrated_back_to(manifest.schemas) as registry:
            saved = [t for t in table_dump.tables(registry) if t._meta.db_table in manifest.rows]
            _restore_rows(folder, manifest, saved)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise Refused(f"This backup is damaged, and nothing was restored: {error}") from error
    Item.objects.filter(pk__in=manifest.deleted, state=State.SCORING).update(state=State.QUEUED)
    for item_id in manifest.deleted:
        with suppress(Conflict):
            deletion.delete(item_id, force=True)
    return manifest


def _restore_files(folder: Path, manifest: Manifest) -> None:
    copies = storage.several_at_once(partial(_copy_in, folder), _listed(folder))
    count = sum(is_copied for _, is_copied in copies)
    if count != manifest.files:
        raise ValueError(f"{manifest.files - count} of its files are missing.")
    os.sync()


@transaction.atomic
def _restore_rows(folder: Path, manifest: Manifest, tables: list[table_dump.Table]) -> None:
    _check_unused()
    table_dump.empty(tables)
    for table in tables:
        names = manifest.columns[table._meta.db_table]
        count = table_dump.insert(table, names, _read_lines(_path_of(table, folder)))
        if count != manifest.rows[table._meta.db_table]:
            raise ValueError(f"{_path_of(table, folder)} is incomplete.")
    table_dump.continue_ids(tables)
    ContentType.objects.clear_cache()  # their ids are now the backup's


def _check_unused() -> None:
    own_projects = Project.objects.exclude(slug__in=BUILTIN_PROJECTS)
    if Item.objects.exists() or own_projects.exists() or User.objects.count() > 1:
        raise Refused("This installation is in use. Restore into a new data folder or database.")


def _path_of(table: table_dump.Table, folder: Path) -> Path:
    return folder / "tables" / f"{table._meta.db_table}.jsonl.gz"


def _write_lines(path: Path, lines: Iterator[tuple[Any, ...]]) -> int:
    count, encode = 0, json.JSONEncoder(default=_as_text).encode
    with gzip.open(path, "wt", compresslevel=1) as file:
        for line in lines:
            file.write(encode(line) + "\n")
            count += 1
    return count


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _read_lines(path: Path) -> Iterator[list[Any]]:
    with gzip.open(path, "rt") as file:
        yield from map(json.loads, file)
