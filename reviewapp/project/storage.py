"""Local storage on which a file is either whole or absent, even after a crash."""

import errno
import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

# New files stop short of filling the disk, so that reviewers' answers can still be saved.
RESERVE_BYTES = 64 * 2**20
MOST_OPEN = 64


class DurableStorage(FileSystemStorage):
    """Names come from content, so saving under a taken name replaces that file."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        self.save_all({name: b"".join(content.chunks())})
        return name

    def save_all(self, files: Mapping[str, bytes]) -> None:
        waiting = ((Path(self.path(name)), data) for name, data in files.items())
        while batch := dict(islice(waiting, MOST_OPEN)):
            _save_together(batch)


def _save_together(files: Mapping[Path, bytes]) -> None:
    """Each step is taken for every file before the next, so that they share the disk's commits."""
    folders = {path.parent for path in files}
    for folder in folders:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if shutil.disk_usage(min(folders)).free < sum(map(len, files.values())) + RESERVE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    partials = {path: path.with_name(f".partial-{secrets.token_hex(8)}") for path in files}
    try:
        with ExitStack() as closing:
            opened = [closing.enter_context(each.open("xb")) for each in partials.values()]
            for file, data in zip(opened, files.values(), strict=True):
                file.write(data)
                file.flush()
            for file in opened:
                os.fsync(file.fileno())
        for path in files:
            partials[path].replace(path)
            del partials[path]
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)
    for folder in folders:
        descriptor = os.open(folder, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)
