"""From a file's bytes to its words and its upright pages."""

from collections.abc import Iterator, Sequence
from itertools import chain, count

import cv2
import numpy as np
from PIL import Image

from reviewapp.schema.readings import Box, DocumentText, Preview, Word
from worker.device import threads
from worker.files import pdf, pictures
from worker.files.limits import check_bytes
from worker.text import reading_order
from worker.text.ocr import page_reader
from worker.text.ocr.second_look import look_again
from worker.text.payment_codes import find_payments
from worker.text.pdf_page import read_pdf_page

if threads():
    cv2.setNumThreads(threads())

PREVIEW_LINE_HEIGHT = 28  # pixels that keep a line legible when a reviewer zooms in


def read_text(data: bytes, *, previews: bool = True) -> tuple[DocumentText, list[Preview]]:
    """Every word in reading order, and one preview for each page. Raises UnreadableFile."""
    words: list[Word] = []
    sizes, shown = [], []
    line_numbers = count()
    for number, (pixels, runs) in enumerate(read_pages(data)):
        height, width = pixels.shape[:2]
        sizes.append((width, height))
        printed = []
        for run in chain.from_iterable(reading_order.rows(runs)):
            line = next(line_numbers)
            printed += [
                Word(word.text, number, _share(word.box, width, height), line, round(word.score, 4))
                for word in run
            ]
        words += look_again(pixels, printed)
        for values, box in find_payments(pixels):
            line, place = next(line_numbers), _share(box, width, height)
            words += [Word(v, number, place, line, code_field=name) for name, v in values.items()]
        if previews:
            shown.append(_preview(pixels, runs))
    return DocumentText(words, sizes), shown


def read_pages(
    data: bytes, numbers: Sequence[int] | None = None
) -> Iterator[tuple[np.ndarray, list[reading_order.Run]]]:
    """Each page upright with its text, decoded one at a time."""
    check_bytes(data)
    if pdf.is_pdf(data):
        with pdf.open_pdf(data) as document:
            for number in numbers or range(len(document)):
                page = pdf.load_page(document, number)
                yield read_pdf_page(page)
                page.close()
    else:
        with pictures.open_picture(data) as (file, frames):
            for number in numbers or range(len(frames)):
                yield page_reader.read_page(np.asarray(pictures.decode(file, frames[number])))


def _share(box: Box, width: int, height: int) -> Box:
    left, top, right, bottom = (
        round(min(max(edge / side, 0.0), 1.0), 5)
        for edge, side in zip(box, (width, height) * 2, strict=True)
    )
    return left, top, right, bottom


def _preview(pixels: np.ndarray, runs: list[reading_order.Run]) -> Preview:
    """Larger than usual where the print is small for its page."""
    heights = [run[0].box[3] - run[0].box[1] for run in runs]
    scale = PREVIEW_LINE_HEIGHT / max(float(np.median(heights)), 1) if heights else 0
    legible = pixels.shape[0] * pixels.shape[1] * scale**2
    return pictures.preview(Image.fromarray(pixels), max(legible, pictures.PREVIEW_PIXELS))
