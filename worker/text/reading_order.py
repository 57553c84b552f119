"""Put pieces of text into reading order."""

import unicodedata
from dataclasses import dataclass
from itertools import groupby

from reviewapp.schema.readings import Box


@dataclass(frozen=True, slots=True)
class Piece:
    """A word, with its box in the pixels of the upright page."""

    text: str
    box: Box
    score: float = 1.0


# Words printed side by side, with no wide gap between them.
Run = list[Piece]


def clean(text: str) -> str:
    """Ligatures and wide forms as plain letters, without NUL or other invisible characters."""
    # Fractions and raised digits stay as they are: "8½" is not 81/2, nor a footnoted "50¹" 501.
    parts = groupby(text.replace("´", "'"), lambda c: unicodedata.category(c) == "No")
    plain = "".join(
        unicodedata.normalize("NFC" if raised else "NFKC", "".join(part)) for raised, part in parts
    )
    return "".join(c for c in plain if unicodedata.category(c)[0] not in "CZ" and c != "\ufffd")


def bounds(pieces: list[Piece]) -> Box:
    lefts, tops, rights, bottoms = zip(*(piece.box for piece in pieces), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def rows(runs: list[Run]) -> list[list[Run]]:
    """Rows from top to bottom, each from left to right.

    A run is compared with the end of each row to its left, so a row may slope or bend.
    """
    found: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run[0].box[0]):
        offset, row = min(
            ((_offset(row[-1][-1].box, run[0].box), row) for row in found),
            key=lambda pair: pair[0],
            default=(1.0, []),
        )
        if offset < 0.5:
            row.append(run)
        else:
            found.append([run])
    return sorted(found, key=lambda row: sum(_middle(bounds(run)) for run in row) / len(row))


def _middle(box: Box) -> float:
    return (box[1] + box[3]) / 2


def _offset(before: Box, after: Box) -> float:
    """How far out of line two neighbours are, in line heights."""
    low, high = sorted((before[3] - before[1], after[3] - after[1]))
    distance = abs(_middle(before) - _middle(after)) / max(min((low + high) / 2, 1.3 * low), 1e-6)
    overlapping = before[2] - after[0] > high
    return distance + (0.3 if overlapping else 0)
