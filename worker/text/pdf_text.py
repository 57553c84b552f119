"""The words of a PDF page's text layer, placed on a drawing of that page."""

import ctypes
import math
import statistics
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium

from reviewapp.schema.readings import Box
from worker.text.reading_order import Piece, Run, bounds, clean

WORD_GAP, RUN_GAP = 0.17, 0.9  # in line heights
OVERPRINT_SHIFT = 0.2  # in line heights
MOST_TWINS = 200  # earlier prints of a word that are compared with it
MOST_NAMELESS = 0.05


@dataclass(frozen=True, slots=True)
class TextLayer:
    runs: list[Run]
    has_holes: bool  # its fonts do not say what some letters or digits are


def quarter_turns(page: pdfium.PdfPage) -> int:
    """How far clockwise from upright most of the text is drawn."""
    text = page.get_textpage()
    count = text.count_chars()
    turns = [
        round(_angle(page, text, i) / 90) % 4
        for i in range(0, count, count // 100 + 1)
        if not pdfium.raw.FPDFText_IsGenerated(text, i)
    ]
    return statistics.mode(turns or [0])


def read_layer(page: pdfium.PdfPage, width: int, height: int, covered: set[int]) -> TextLayer:
    """`covered` has the positions of characters that cannot be seen."""
    text = page.get_textpage()
    count = text.count_chars()
    characters = [chr(min(pdfium.raw.FPDFText_GetUnicode(text, i), 0x10FFFF)) for i in range(count)]
    printed = [
        index for index in range(count) if not characters[index].isspace() and index not in covered
    ]
    if not printed:
        return TextLayer([], False)
    boxes = to_pixels(page, [text.get_charbox(i, loose=True) for i in printed], width, height)
    words: list[list[Piece]] = []
    slanted: list[bool] = []
    for index, box in zip(printed, boxes, strict=True):
        if not (0 <= box[0] + box[2] <= 2 * width and 0 <= box[1] + box[3] <= 2 * height):
            continue  # outside the crop box
        # PDFium marks a hyphen at the end of a line with U+0002.
        letter = Piece(characters[index].replace("\x02", "-").replace("\xad", "-"), box)
        joined = bool(words) and not characters[index - 1].isspace()
        if joined and (
            _follows(words[-1], box, WORD_GAP) or (slanted[-1] and _is_slanted(page, text, index))
        ):
            words[-1].append(letter)
        else:
            words.append([letter])
            slanted.append(_is_slanted(page, text, index))
    return TextLayer(_runs(words, slanted), _has_holes(words))


def image_box(page: pdfium.PdfPage, image: pdfium.PdfImage, width: int, height: int) -> Box:
    """Where an embedded picture is drawn."""
    return to_pixels(page, [object_bounds(image)], width, height)[0]


def object_bounds(part: pdfium.PdfObject) -> Box:
    """In the page's points, also for an object inside a form."""
    box, parent = part.get_bounds(), part.container
    while parent is not None:
        box, parent = parent.get_matrix().on_rect(*box), parent.container
    return box


def to_pixels(page: pdfium.PdfPage, boxes: list[Box], width: int, height: int) -> list[Box]:
    """From PDF points to pixels, through the page's crop box and rotation."""
    points = []
    for corner in ((0, 0), (width, 0), (0, height)):
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.raw.FPDF_DeviceToPage(page, 0, 0, width, height, 0, *corner, x, y)
        points.append((x.value, y.value))
    origin, right, down = np.array(points)
    matrix = np.linalg.inv([(right - origin) / width, (down - origin) / height])
    corners = (np.reshape(boxes, (-1, 2, 2)) - origin) @ matrix
    return list(map(tuple, np.hstack([corners.min(axis=1), corners.max(axis=1)]).tolist()))


def _has_holes(words: list[list[Piece]]) -> bool:
    """A few nameless characters are bullets and icons, unless they stand inside a number."""
    nameless = total = 0
    for word in words:
        text = "".join(letter.text for letter in word)
        missing = sum(unicodedata.category(c) in ("Cc", "Co", "Cn") or c == "\ufffd" for c in text)
        if missing and any(map(str.isdigit, text)):
            return True
        nameless, total = nameless + missing, total + len(text)
    return nameless > MOST_NAMELESS * total


def _is_slanted(page: pdfium.PdfPage, text: pdfium.PdfTextPage, index: int) -> bool:
    """Whether a character runs off the level, as margin notes and stamps do."""
    return abs((_angle(page, text, index) + 180) % 360 - 180) > 25


def _angle(page: pdfium.PdfPage, text: pdfium.PdfTextPage, index: int) -> float:
    return math.degrees(pdfium.raw.FPDFText_GetCharAngle(text, index)) + page.get_rotation()


def _follows(before: list[Piece], box: Box, most_gap: float) -> bool:
    """Whether a box carries on from the last piece, on the same line."""
    left, top, right, bottom = before[-1].box
    low, high = sorted((bottom - top, box[3] - box[1]))
    size = min(high, 2 * low)
    level = abs(top + bottom - box[1] - box[3]) < size
    return level and box[0] > left - most_gap * size and box[0] - right < most_gap * size


def _is_overprint(box: Box, earlier: Box) -> bool:
    """Bold type and shadows are made by printing a word again, slightly moved."""
    most = OVERPRINT_SHIFT * (box[3] - box[1])
    return abs(box[1] - earlier[1]) < most and abs(box[0] - earlier[0]) < most


def _touches(box: Box, other: Box) -> bool:
    """Whether the gap between two words, in any direction, is no more than a space."""
    gap = max(box[0] - other[2], other[0] - box[2], box[1] - other[3], other[1] - box[3])
    return gap < RUN_GAP * min(max(b[2] - b[0], b[3] - b[1]) for b in (box, other))


def _runs(words: list[list[Piece]], slanted: list[bool]) -> list[Run]:
    """A note up the margin stays in one run, so that its figures join none of the page's rows."""
    runs: list[Run] = []
    was_slanted = False
    seen: dict[str, list[Box]] = defaultdict(list)
    for letters, is_slanted in zip(words, slanted, strict=True):
        word = Piece(clean("".join(letter.text for letter in letters)), bounds(letters))
        if not word.text or any(
            _is_overprint(word.box, box) for box in seen[word.text][-MOST_TWINS:]
        ):
            continue
        seen[word.text].append(word.box)
        if was_slanted or is_slanted:
            is_joined = was_slanted and is_slanted and _touches(runs[-1][-1].box, word.box)
        else:
            is_joined = bool(runs) and _follows(runs[-1], word.box, RUN_GAP)
        if is_joined:
            runs[-1].append(word)
        else:
            runs.append([word])
        was_slanted = is_slanted
    return runs
