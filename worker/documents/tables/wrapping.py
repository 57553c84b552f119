"""Which printed rows belong together, where a table's cells wrap."""

from collections.abc import Callable
from itertools import pairwise

from worker.documents.tables.rows import Row, distance

# In line heights, from the middle of one row to the middle of the next.
WRAPPED = 1.7
CLEAR_STEP = 0.25


def wrapped_rows(
    rows: list[Row],
    anchors: list[Row],
    is_free: Callable[[Row], bool],
    starts_above: Callable[[Row], bool],
    widest: float = WRAPPED,
) -> list[list[Row]]:
    """For each anchor (the row with the amount), all the rows of its entry, from the top.

    A row between two anchors goes to the one that it is closer to, and on even spacing to the
    upper one, unless `starts_above` says that the lower one's entry begins above it.
    """
    taken = set(anchors)

    def reach(anchor: Row, step: int) -> list[Row]:
        found, last = [], anchor
        while 0 <= last.index + step < len(rows):
            row = rows[last.index + step]
            if row in taken or abs(distance(last, row)) > widest or not is_free(row):
                break
            found.append(last := row)
        return found[::step]

    above = [reach(anchor, -1) for anchor in anchors]
    below = [reach(anchor, 1) for anchor in anchors]
    for at, (upper, lower) in enumerate(pairwise(anchors)):
        if (between := below[at]) and between == above[at + 1]:
            gaps = [distance(a, b) for a, b in pairwise([upper, *between, lower])]
            if max(gaps) - min(gaps) > CLEAR_STEP and max(gaps) > 1.1:
                cut = gaps.index(max(gaps))
            else:
                cut = 0 if starts_above(lower) else len(between)
            below[at], above[at + 1] = between[:cut], between[cut:]
    return [
        [*before, anchor, *after]
        for before, anchor, after in zip(above, anchors, below, strict=True)
    ]
