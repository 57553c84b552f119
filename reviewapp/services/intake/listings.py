"""Telling the files of a folder or ZIP from what lies beside them, and saying what is left out."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath

from reviewapp.schema.labels import ENTRIES, SOURCES, TABLE
from reviewapp.schema.values import clean_text

# What operating systems leave beside people's files. Nobody misses these.
LITTER = ("thumbs.db", "desktop.ini", ".ds_store", "__macosx")
ENTRIES_NOT_READ = (
    "This table of entries was not read. Send its folder as a ZIP, or add the folder on the "
    "Logbooks page."
)
SIDE_FILES = (*LITTER, TABLE, SOURCES)
UNSAFE_IN_A_NAME = re.compile(r'[\\/:*?"<>|]')


def inner_path(name: str) -> Path:
    """A path that someone else chose, made relative and unable to lead out of its folder."""
    parts = name.replace("\0", "").replace("\\", "/").split("/")
    return Path(*(part for part in parts if part != ".."))


def safe_name(name: str) -> str:
    return UNSAFE_IN_A_NAME.sub("_", name)


def is_side_file(relative: PurePath) -> bool:
    return any(part.startswith(".") or part.lower() in SIDE_FILES for part in relative.parts)


def is_table(relative: PurePath) -> bool:
    return relative.name.lower() == TABLE and not is_side_file(relative.parent)


def is_entry_table(relative: PurePath) -> bool:
    return relative.name.lower() == ENTRIES and not is_side_file(relative.parent)


def label_files(paths: Collection[Path]) -> set[Path]:
    """Each labels.csv among these, and the CSV files beside it, which hold the rows of tables."""
    tables = set(filter(is_table, paths))
    folders = {path.parent for path in tables}
    beside = (path for path in paths if path.suffix.lower() == ".csv" and path.parent in folders)
    return tables | {path for path in beside if not is_side_file(path)}


def hidden_files(paths: Iterable[PurePath]) -> list[str]:
    """A sentence for each hidden file or folder among these paths."""
    counts: Counter[PurePath] = Counter()
    for path in paths:
        is_litter = path.name.startswith("._") or any(p.lower() in LITTER for p in path.parts)
        dotted = [at for at, part in enumerate(path.parts, 1) if part.startswith(".")]
        if dotted and not is_litter:
            counts[PurePath(*path.parts[: dotted[0]])] += 1
    return [
        f"{clean_text(top.as_posix())}: Its name starts with a dot, which means hidden, so "
        f"{count:,} {'file was' if count == 1 else 'files were'} left out."
        for top, count in counts.items()
    ]
