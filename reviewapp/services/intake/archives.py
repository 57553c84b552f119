"""Taking in the files of a ZIP. Nothing is unpacked to disk under a name that the ZIP chose."""

import random
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from reviewapp.models import Project
from reviewapp.schema.labels import TABLE
from reviewapp.schema.limits import MAX_FILE_BYTES
from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Refused, TooLarge
from reviewapp.services.intake import uploads

MOST_FILES = 10_000
MOST_BYTES = 2 * 2**30  # unpacked
BULK_FROM = 20
ENCRYPTED = 0x1
DAMAGED = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


@dataclass
class Unpacked:
    added: list[int] = field(default_factory=list)
    present: list[int] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def add_archive(project: Project, file: IO[bytes]) -> Unpacked:
    """Each file becomes an item whose source is its path in the ZIP. A bad one fails alone."""
    try:
        archive = ZipFile(file)
    except DAMAGED as error:
        raise Refused("This is not a ZIP file, or it is cut off.") from error
    listed = [member for member in archive.infolist() if not member.is_dir()]
    members = [member for member in listed if not uploads.is_side_file(_path(member))]
    _check_size(members)
    bulk = len(members) >= BULK_FROM
    if bulk:
        random.shuffle(members)  # the worker starts at once, and must meet a fair sample first
    unpacked = Unpacked()
    for member in members:
        path = _path(member)
        try:
            with _open(archive, member) as content:
                item, is_new = uploads.add_file(
                    project, path.name, content, source=path.as_posix(), bulk=bulk
                )
        except Refused as problem:
            unpacked.problems.append(f"{clean_text(str(path))}: {problem}")
        except DAMAGED:
            unpacked.problems.append(f"{clean_text(str(path))}: This file is damaged in the ZIP.")
        else:
            (unpacked.added if is_new else unpacked.present).append(item.pk)
    if any(_path(member).name.lower() == TABLE for member in listed):
        unpacked.problems.append(f"{TABLE} was not read. The `import` command takes labels.")
    return unpacked


def _path(member: ZipInfo) -> Path:
    parts = member.filename.replace("\\", "/").split("/")
    return Path(*(part for part in parts if part != ".."))


def _check_size(members: list[ZipInfo]) -> None:
    """Stated sizes can be trusted: zipfile reads no further than they say."""
    if not members:
        raise Refused("This ZIP holds no files.")
    if len(members) > MOST_FILES:
        raise TooLarge(f"This ZIP is over the limit of {MOST_FILES:,} files.")
    if sum(each.file_size for each in members if each.file_size <= MAX_FILE_BYTES) > MOST_BYTES:
        raise TooLarge(f"This ZIP unpacks to more than the limit of {MOST_BYTES // 2**30} GB.")


def _open(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.file_size > MAX_FILE_BYTES:
        raise TooLarge(f"This file is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
    if member.flag_bits & ENCRYPTED:
        raise Refused("This file needs the ZIP's password. Unpack it first.")
    # zipfile unpacks the rarer methods with no bound on memory.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Refused("This file is packed by an unusual method. Zip it again with Deflate.")
    if is_archive(member.filename):
        raise Refused("A ZIP inside a ZIP is not opened. Add it on its own.")
    return archive.open(member)
