"""Where a value is on the page, as the screen's script takes it."""

from typing import Any


def place_of(words: list[list[Any]], positions: list[int]) -> str:
    """The page of the first of these words, and the box around those that are on it."""
    if not positions:
        return ""
    page = words[positions[0]][1]
    left, top, right, bottom = zip(
        *(words[each][2] for each in positions if words[each][1] == page), strict=True
    )
    return f"{page} {min(left):.4f} {min(top):.4f} {max(right):.4f} {max(bottom):.4f}"
