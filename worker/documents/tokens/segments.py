"""How the words lie on the pages: segments of a row, and blocks of segments."""

from dataclasses import dataclass
from itertools import groupby
from statistics import median

import numpy as np

from reviewapp.schema.readings import Box, DocumentText

JOIN_GAP = 0.8
BLOCK_GAP = 1.6


@dataclass(slots=True, eq=False)
class Segment:
    """Words side by side with no wide gap. Lengths are in the page's usual line height."""

    words: list[int]
    text: str
    box: Box
    page: int
    row: int
    left: "Segment | None" = None
    right: "Segment | None" = None
    above: "Segment | None" = None
    below: "Segment | None" = None
    place_in_block: int = 0
    ends_block: bool = True


def word_boxes(text: DocumentText) -> list[Box]:
    """Boxes in line heights, so that neither resolution nor paper size matters."""
    boxes: list[Box] = []
    for page, group in groupby(text.words, lambda word: word.page):
        words = list(group)
        width, height = text.page_sizes[page]
        down = 1 / max(median(word.box[3] - word.box[1] for word in words), 1e-4)
        across = down * width / height
        boxes += [
            (w.box[0] * across, w.box[1] * down, w.box[2] * across, w.box[3] * down) for w in words
        ]
    return boxes


def union(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def arrange(text: DocumentText, boxes: list[Box]) -> list[Segment]:
    """Segments block by block, so that an address is in one piece beside another column."""
    ordered = []
    for _, group in groupby(_segments(text, boxes), lambda segment: segment.page):
        page = list(group)
        _link_vertically(page)
        ordered += _by_block(page)
    return ordered


def _segments(text: DocumentText, boxes: list[Box]) -> list[Segment]:
    segments: list[Segment] = []
    for index, (word, box) in enumerate(zip(text.words, boxes, strict=True)):
        if word.code_field:  # not printed
            continue
        last = segments[-1] if segments else None
        if last and last.page == word.page:
            before = boxes[index - 1]
            height = (box[3] - box[1] + before[3] - before[1]) / 2
            offset = abs(box[1] + box[3] - before[1] - before[3]) / 2
            in_row = box[0] > last.box[0] and offset < 0.6 * height
            is_near = in_row and box[0] - before[2] < JOIN_GAP * height
            if is_near or word.line == text.words[index - 1].line:
                last.words.append(index)
                last.text += " " + word.text
                last.box = union([last.box, box])
                continue
            if in_row:
                last.right = Segment([index], word.text, box, word.page, last.row, left=last)
                segments.append(last.right)
                continue
        segments.append(Segment([index], word.text, box, word.page, last.row + 1 if last else 0))
    return segments


def _link_vertically(page: list[Segment]) -> None:
    left, _, right, _ = np.array([segment.box for segment in page]).T
    rows = np.array([segment.row for segment in page])
    for segment in page:
        overlap = np.minimum(right, segment.box[2]) - np.maximum(left, segment.box[0])
        # The nearest row wins, and in that row the widest overlap.
        distance = np.where(overlap > 0, abs(rows - segment.row) - overlap / 1e4, np.inf)
        above = np.where(rows < segment.row, distance, np.inf)
        below = np.where(rows > segment.row, distance, np.inf)
        segment.above = page[above.argmin()] if above.min() < np.inf else None
        segment.below = page[below.argmin()] if below.min() < np.inf else None


def _by_block(page: list[Segment]) -> list[Segment]:
    ordered = []
    for segment in page:
        if segment.place_in_block:
            continue
        ordered.append(segment)
        while (below := segment.below) and below.above is segment:
            if below.box[1] - segment.box[3] > BLOCK_GAP:
                break
            segment.ends_block, below.place_in_block = False, segment.place_in_block + 1
            ordered.append(segment := below)
    return ordered
