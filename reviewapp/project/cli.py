"""The one entry point behind ./run, manage.py and the installed command."""

import gc
import os
import sys
from pathlib import Path

from reviewapp.project.version import VERSION

PACKAGE_PARENT = Path(__file__).resolve().parents[2]
# A few tests at a time to each process, since the slow ones stand together.
IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--maxschedchunk=2"]


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in (["--version"], ["version"]):
        return print(VERSION)
    if arguments[:1] == ["test"]:
        os.chdir(PACKAGE_PARENT)
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        os.execv(sys.executable, [sys.executable, "-m", "pytest", *IN_PARALLEL, *arguments[1:]])
    if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
        arguments.insert(0, "up")
    os.umask(0o077)  # the database, stored files and backups are for their owner alone
    gc.set_threshold(20_000)  # nearly all objects are freed by reference count
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.project.settings")

    from django.core.management import execute_from_command_line

    execute_from_command_line(["reviewapp", *arguments])
