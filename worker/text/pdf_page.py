"""Read one PDF page: from its text layer where that can be trusted, and by OCR elsewhere."""

import math
import re

import cv2
import numpy as np
import pypdfium2 as pdfium
from rapidfuzz import fuzz

from reviewapp.schema.readings import Box
from reviewapp.schema.values.currencies import CJK
from worker.files import pdf
from worker.text.ocr import page_reader
from worker.text.ocr.detect import find_lines
from worker.text.ocr.recognise import legibility, recognise
from worker.text.pdf_covered import covered_characters
from worker.text.pdf_text import image_box, quarter_turns, read_layer
from worker.text.reading_order import Run, bounds

DRAWN_PIXELS = 2_800_000  # A4 at 170 dpi
SCAN_PIXELS = (4_000_000, 36_000_000)  # A4 at 200 to 600 dpi
STAMP_WORDS = 60  # a layer this short may be only a stamp on a page that is otherwise drawn
SMALLEST_PICTURE = 16  # pixels
SPOT_CHECKS = 3


def read_pdf_page(page: pdfium.PdfPage) -> tuple[np.ndarray, list[Run]]:
    """The page drawn upright, and the text on it."""
    if turns := quarter_turns(page):
        page.set_rotation((page.get_rotation() - 90 * turns) % 360)
    if not _is_scan(page):
        pixels = pdf.render(page, DRAWN_PIXELS)
        covered = covered_characters(page, pixels, DRAWN_PIXELS)
        layer = read_layer(page, pixels.shape[1], pixels.shape[0], covered)
        runs = [run for run in layer.runs if _is_meant_to_show(pixels, run)]
        doubtful = layer.has_holes or _is_loose(runs) or _is_stamp(page, runs)
        if not doubtful and _matches_print(pixels, runs):
            return pixels, runs + _read_rest(page, pixels, runs)
    return page_reader.read_page(pdf.render(page, scan_pixels(page)))


def _is_scan(page: pdfium.PdfPage) -> bool:
    """Whether most text is missing or hidden.

    Scanners hide their own OCR, either as invisible text or under the picture of the page.
    """
    hidden: list[bool] = []
    for part in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT, pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        if part.type == pdfium.raw.FPDF_PAGEOBJ_TEXT:
            mode = pdfium.raw.FPDFTextObj_GetTextRenderMode(part)
            hidden.append(mode == pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        elif _page_share(page, part) > 0.9:
            hidden = [True] * len(hidden)
    return 2 * sum(hidden) >= len(hidden)


def _is_meant_to_show(pixels: np.ndarray, run: Run) -> bool:
    """White on white is not. But CJK fonts are often left out of a PDF, and servers lack them."""
    return bool(np.ptp(_area(pixels, bounds(run))) > 16 or re.search(f"[{CJK}]", _letters(run)))


def _is_loose(runs: list[Run]) -> bool:
    """Whether half of the words are single letters."""
    words = [piece.text for run in runs for piece in run]
    return 2 * sum(len(word) == 1 and word.isalpha() for word in words) >= len(words)


def _is_stamp(page: pdfium.PdfPage, runs: list[Run]) -> bool:
    covered = sum(_page_share(page, image) for image in pdf.images(page))
    return covered > 0.5 and sum(map(len, runs)) < STAMP_WORDS


def _matches_print(pixels: np.ndarray, runs: list[Run]) -> bool:
    """Whether OCR of a few phrases agrees with the layer, which a wrong font map would not."""
    phrases = [run[:3] for run in runs if sum(map(str.isalnum, _letters(run[:3]))) >= 6]
    sample = phrases[len(phrases) // (2 * SPOT_CHECKS) :: len(phrases) // SPOT_CHECKS + 1]
    quads = []
    for left, top, right, bottom in map(bounds, sample):
        margin = 0.15 * (bottom - top)
        left, top, right, bottom = left - margin, top - margin, right + margin, bottom + margin
        quads.append([(left, top), (right, top), (right, bottom), (left, bottom)])
    seen = recognise(pixels, np.reshape(quads, (-1, 4, 2)))
    # What the recogniser cannot read, such as another script, is no evidence against the layer.
    agreed = [
        fuzz.ratio(_letters(printed), _letters(phrase)) >= 75
        for printed, phrase in zip(seen, sample, strict=True)
        if legibility([printed]) >= 0.85
    ]
    return 2 * sum(agreed) >= len(agreed)


def _read_rest(page: pdfium.PdfPage, pixels: np.ndarray, runs: list[Run]) -> list[Run]:
    """Text that the layer lacks, such as a logo, a letterhead or a pasted scan."""
    height, width = pixels.shape[:2]
    # With so little in the layer, the rest may be letters drawn as outlines, anywhere on the page.
    rest = pixels.copy() if sum(map(len, runs)) < STAMP_WORDS else np.full_like(pixels, 255)
    for image in pdf.images(page):
        box = image_box(page, image, width, height)
        if min(box[2] - box[0], box[3] - box[1]) >= SMALLEST_PICTURE:
            _area(rest, box)[:] = _area(pixels, box)
    for run in runs:
        left, top, right, bottom = bounds(run)
        _area(rest, (left - 2, top - 2, right + 2, bottom + 2))[:] = 255
    x, y, across, down = cv2.boundingRect((rest[..., 1] < 224).view(np.uint8))
    if min(across, down) < SMALLEST_PICTURE / 2:
        return []
    x, y = max(x - 16, 0), max(y - 16, 0)
    inked = rest[y : y + down + 32, x : x + across + 32]
    found = recognise(rest, find_lines(inked, enlargement=0.7) + np.array([x, y]))
    return [run for run in found if legibility([run]) >= 0.8 and len(_letters(run)) > 1]


def scan_pixels(page: pdfium.PdfPage) -> float:
    """Enough pixels to keep the detail of the page's largest picture."""
    wanted = 0.0
    for image in pdf.images(page):
        if (share := _page_share(page, image)) > 0.02:
            wanted = max(wanted, math.prod(image.get_px_size()) / share)
    return float(np.clip(wanted, *SCAN_PIXELS))


def _page_share(page: pdfium.PdfPage, image: pdfium.PdfImage) -> float:
    left, top, right, bottom = image_box(page, image, 1, 1)
    return (right - left) * (bottom - top)


def _area(pixels: np.ndarray, box: Box) -> np.ndarray:
    left, top, right, bottom = (max(round(edge), 0) for edge in box)
    left, top = min(left, pixels.shape[1] - 1), min(top, pixels.shape[0] - 1)
    return pixels[top : bottom + 1, left : right + 1]


def _letters(run: Run) -> str:
    return "".join(piece.text for piece in run).casefold()
