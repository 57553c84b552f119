"""Finds text that was painted over, as PDF editors do with a white patch to change a value."""

import ctypes

import cv2
import numpy as np
import pypdfium2 as pdfium

from reviewapp.schema.readings import Box
from worker.files import pdf
from worker.text.pdf_text import object_bounds, to_pixels

MOST_DRAWINGS = 4
LEAST_CHANGE = 12  # grey levels
_TEXT, _PATH, _IMAGE = (
    pdfium.raw.FPDF_PAGEOBJ_TEXT,
    pdfium.raw.FPDF_PAGEOBJ_PATH,
    pdfium.raw.FPDF_PAGEOBJ_IMAGE,
)


def covered_characters(page: pdfium.PdfPage, pixels: np.ndarray, size: float) -> set[int]:
    """Positions in the page's text. `pixels` is the page as drawn by `pdf.render(page, size)`.

    What lies over text may be a frame, a highlight or a watermark. So the page is drawn again
    without that text, and a character is covered if that changes nothing where it stands.
    """
    covered: set[int] = set()
    for group in _apart(_under_something(page))[:MOST_DRAWINGS]:
        text = page.get_textpage()
        addresses = {_address(part.raw) for part in group}
        own = [
            index
            for index in range(text.count_chars())
            if _address(pdfium.raw.FPDFText_GetTextObject(text, index)) in addresses
        ]
        if not own:
            continue
        boxes = to_pixels(
            page, [text.get_charbox(i) for i in own], pixels.shape[1], pixels.shape[0]
        )
        for part in group:
            pdfium.raw.FPDFPageObj_SetIsActive(part, False)
        changed = cv2.absdiff(pixels, pdf.render(page, size))
        for part in group:
            pdfium.raw.FPDFPageObj_SetIsActive(part, True)
        covered.update(i for i, box in zip(own, boxes, strict=True) if not _shows(changed, box))
    return covered


def _address(handle: ctypes.c_void_p) -> int | None:
    return ctypes.cast(handle, ctypes.c_void_p).value


def _shows(changed: np.ndarray, box: Box) -> bool:
    """A tail that sticks out from under a patch does not make its letter legible."""
    left, top, right, bottom = (max(int(edge), 0) for edge in box)
    middle = (top + bottom) // 2
    halves = (
        changed[top : middle + 2, left : right + 1],
        changed[middle : bottom + 2, left : right + 1],
    )
    return all(half.max(initial=0) > LEAST_CHANGE for half in halves)


def _under_something(page: pdfium.PdfPage) -> list[tuple[pdfium.PdfObject, Box]]:
    """The pieces of text that a filled shape or a picture is later drawn over."""
    texts: list[tuple[pdfium.PdfObject, Box]] = []
    covers = []
    for part in page.get_objects([_TEXT, _PATH, _IMAGE]):
        if part.type == _TEXT:
            texts.append((part, object_bounds(part)))
        elif texts and (part.type == _IMAGE or _is_filled(part)):
            covers.append((*object_bounds(part), len(texts)))
    if not covers:
        return []
    left, bottom, right, top, drawn_before = np.array(covers).T

    def is_under(number: int, box: Box) -> bool:
        across = np.minimum(right, box[2]) - np.maximum(left, box[0])
        down = np.minimum(top, box[3]) - np.maximum(bottom, box[1])
        return bool(((drawn_before > number) & (across > 2) & (down > (box[3] - box[1]) / 2)).any())

    return [(part, box) for number, (part, box) in enumerate(texts) if is_under(number, box)]


def _is_filled(path: pdfium.PdfObject) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    pdfium.raw.FPDFPath_GetDrawMode(path, fill, stroke)
    return fill.value != pdfium.raw.FPDF_FILLMODE_NONE


def _apart(texts: list[tuple[pdfium.PdfObject, Box]]) -> list[list[pdfium.PdfObject]]:
    """Groups in which no two pieces overlap, so that a change belongs to one piece."""
    if not texts:
        return []
    left, bottom, right, top = np.array([box for _, box in texts]).T
    levels = np.full(len(texts), -1)
    for number, (_, box) in enumerate(texts):
        overlaps = (
            (left < box[2] - 1) & (right > box[0] + 1) & (bottom < box[3] - 1) & (top > box[1] + 1)
        )
        levels[number] = levels[overlaps].max(initial=-1) + 1
    return [
        [texts[i][0] for i in np.flatnonzero(levels == level)] for level in range(levels.max() + 1)
    ]
