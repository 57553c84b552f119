"""Reading a logbook's files from its folder, and from nowhere else."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import folders, uploads
from reviewapp.services.intake.logbooks.attachments import StillChanging, Unavailable


def folder_at(location: str) -> Path:
    folder = folders.allowed(location)
    try:
        os.scandir(folder).close()
    except OSError as error:
        raise Refused(f"The server cannot read the folder {folder}: {error.strerror}.") from error
    return folder


def find(folder: Path, paths: Iterable[Path]) -> Path:
    """The first of these that is a file."""
    for path in paths:
        if (folder / path).is_file():
            if not Path(os.path.realpath(folder / path)).is_relative_to(folder):
                raise Refused(f"{clean_text(path.name)} is a link that leads out of the folder.")
            return folder / path
    raise Unavailable("This file is not in the folder.")


def stamp(path: Path) -> str:
    """Changes when the file does."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def is_changing(path: Path) -> bool:
    return abs(time.time() - path.stat().st_mtime) < folders.QUIET_SECONDS


def read_attachment(folder: Path, paths: Iterable[Path]) -> bytes:
    try:
        path = find(folder, paths)
        with path.open("rb") as file:
            data = uploads.read_limited(file)
        if is_changing(path):
            raise StillChanging("This file is still being written.")
    except OSError as error:
        raise Unavailable(f"This file cannot be read: {error.strerror}.") from error
    if not data:
        raise Unavailable("This file is empty.")
    return data
