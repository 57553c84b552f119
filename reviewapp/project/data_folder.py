"""The folder that holds an installation's database, files and secret key."""

import fcntl
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def create(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"Cannot make the data folder {folder}: {error.strerror}. Set REVIEWAPP_DATA_DIR.")
    if not os.access(folder, os.W_OK | os.X_OK):
        sys.exit(f"Cannot write to the data folder {folder}. Set REVIEWAPP_DATA_DIR.")


@contextmanager
def locked(folder: Path, name: str) -> Iterator[None]:
    """Keep other processes out, so that commands can safely start at the same moment."""
    with (folder / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with locked(folder, "secret-key"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
