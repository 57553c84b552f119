"""Freeing a SQLite write lock that a frozen process holds, as PostgreSQL does by a timeout.

Only the holder's death frees it. Its transaction is rolled back, and nothing that it acknowledged
is lost. The holder is found in /proc, so this does nothing on systems other than Linux.
"""

import logging
import os
import re
import signal
from collections import Counter
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import connection

log = logging.getLogger(__name__)

LOOKS = 6  # in a row, at each of which the holder has done nothing
SECONDS_BETWEEN_LOOKS = settings.SCORING_LEASE.total_seconds() / LOOKS
WRITE_LOCK_BYTE = 120  # of a database's -shm file (sqlite.org/walformat.html)
LOCK = re.compile(r"^\d+: POSIX +\w+ +WRITE (\d+) \w+:\w+:(\d+) (\d+) (\d+)$", re.MULTILINE)


class Watch:
    def __init__(self) -> None:
        self.idle_looks: Counter[tuple[int, int]] = Counter()  # by process id and processor time

    def look(self) -> None:
        before, self.idle_looks = self.idle_looks, Counter()
        for pid in _holders():
            with suppress(OSError):  # it has just ended
                state, *numbers = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
                if state in "RD":  # waiting for a processor or the disk
                    continue
                seen = (pid, int(numbers[10]) + int(numbers[11]))
                self.idle_looks[seen] = before[seen] + 1
                if before[seen] == LOOKS:
                    _end(pid)


def _end(pid: int) -> None:
    command = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
    if {"reviewapp", "manage.py"} & {Path(word).name for word in command[:3]}:
        log.error("Ending process %s, which is frozen and holds the write lock.", pid)
        os.kill(pid, signal.SIGKILL)
    else:
        log.error("Nothing can be saved while %s (process %s) holds the lock.", command[0], pid)


def _holders() -> set[int]:
    """Asking through the file would not do: closing it drops this process's own locks on it."""
    databases = [settings.BROKER_FILE, connection.settings_dict["NAME"]]
    holders = set()
    for shared in (Path(f"{database}-shm").resolve() for database in databases):
        with suppress(OSError):  # not a SQLite file in use
            inode = shared.stat().st_ino
            for found in LOCK.findall(Path("/proc/locks").read_text()):
                pid, locked, first, last = map(int, found)
                if locked == inode and first <= WRITE_LOCK_BYTE <= last and _has_open(pid, shared):
                    holders.add(pid)
    return holders


def _has_open(pid: int, path: Path) -> bool:
    """A file on another disk can have the same inode number."""
    return any(link.resolve() == path for link in Path(f"/proc/{pid}/fd").iterdir())
