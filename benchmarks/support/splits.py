"""The fixed rules that keep evaluation data out of training.

A hash of a name decides, so a split does not depend on row order or on which files are there.
The travel receipts are the exception: they are split by date, as a real project meets them.
"""

import csv
import hashlib
from pathlib import Path

SEED = "reviewapp-1"
Row = dict[str, str]


def share(name: str, purpose: str) -> float:
    """A repeatable number from 0 to 1."""
    digest = hashlib.sha256(f"{SEED}:{purpose}:{name}".encode()).digest()
    return int.from_bytes(digest[:8]) / 2**64


def rows(table: Path) -> list[Row]:
    with table.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def sroie_split(row: Row) -> str:
    """`unseen` (no receipt of the vendor is trained on), `test`, `dev` or `train`."""
    vendor = "".join(filter(str.isalnum, row["vendor"].casefold()))[:10]
    if share(vendor, "vendor") < 0.2:
        return "unseen"
    position = share(row["file"], "receipt")
    return "test" if position < 0.35 else "dev" if position < 0.48 else "train"


def travel_split(position: int) -> str:
    """By a row's place in labels.csv, which is in order of date: `train`, `dev`, then `test`."""
    return "train" if position < 240 else "dev" if position < 325 else "test"


def elog_split(repository: str) -> str:
    """`test` or `train`, by repository, because one repository's images resemble each other."""
    return "test" if share(repository, "repository") < 0.35 else "train"


def outside_split(file: str) -> str:
    """For sets that are never trained on: errors are studied on `dev`, figures come from `test`."""
    return "dev" if share(file, "outside") < 0.4 else "test"
