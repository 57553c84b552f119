"""Starting this app's own commands as child processes."""

import os
import sys
from pathlib import Path

SUPERVISED = "REVIEWAPP_SUPERVISED"  # such a child stops when its standard input is closed


def own_command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "reviewapp", *arguments]


def own_environment(**settings: str) -> dict[str, str]:
    """For a child that must find this same code, from whatever folder it was started in."""
    paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))} | settings


def scratch_environment(data_folder: Path | str) -> dict[str, str]:
    """For a child that must not touch the real data."""
    return own_environment(
        DJANGO_SETTINGS_MODULE="reviewapp.project.settings",
        REVIEWAPP_DATA_DIR=str(data_folder),
        REVIEWAPP_DATABASE_URL="",
        REVIEWAPP_STORAGE_URL="",
        REVIEWAPP_BROKER_URL="memory://localhost/",
        REVIEWAPP_ADMIN_PASSWORD=os.urandom(16).hex(),
    )
