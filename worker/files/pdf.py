"""Open, draw and cut PDFs. PDFium is not thread-safe, so use this from one thread."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pypdfium2 as pdfium

from reviewapp.schema.limits import UnreadableFile
from worker.files.limits import check_pages, check_pixels
from worker.files.pictures import LONGEST_SIDE, is_picture

LATEST_HEADER = 65_536  # bytes
# A file of one of these kinds may carry a PDF inside it.
_CONTAINERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"Rar!", b"%!PS")


def is_pdf(data: bytes) -> bool:
    """Mail gateways and web servers leave stray bytes before the header, which PDF readers skip."""
    start = data.find(b"%PDF-", 0, LATEST_HEADER)
    return start == 0 or (start > 0 and not data.startswith(_CONTAINERS) and not is_picture(data))


@contextmanager
def open_pdf(data: bytes) -> Iterator[pdfium.PdfDocument]:
    """The document, with PDFium's errors turned into sentences for as long as it is open."""
    try:
        with pdfium.PdfDocument(data[data.find(b"%PDF-") :]) as document:
            check_pages(len(document))
            document.init_forms()
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnreadableFile("This PDF needs a password.") from error
        raise UnreadableFile("This PDF is damaged or cut off.") from error


def load_page(document: pdfium.PdfDocument, index: int) -> pdfium.PdfPage:
    """A page whose form values and stamps have become ordinary content, so they are read."""
    page = document[index]
    if pdfium.raw.FPDFPage_GetAnnotCount(page) > 0:
        pdfium.raw.FPDFPage_Flatten(page, pdfium.raw.FLAT_NORMALDISPLAY)
        page.close()
        page = document[index]
    for image in images(page):
        check_pixels(*image.get_px_size())
    return page


def images(page: pdfium.PdfPage) -> list[pdfium.PdfImage]:
    return list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))


def render(page: pdfium.PdfPage, pixels: float) -> np.ndarray:
    """The page in RGB, at about this many pixels whatever its printed size."""
    width, height = page.get_size()
    scale = min((pixels / (width * height)) ** 0.5, LONGEST_SIDE / max(width, height))
    bitmap = page.render(scale=scale, rev_byteorder=True)
    return bitmap.to_numpy().copy()


def copy_pages(document: pdfium.PdfDocument, pages: list[int]) -> bytes:
    for index in pages:
        load_page(document, index).close()  # A copied page loses the form that held its values.
    with pdfium.PdfDocument.new() as part:
        part.import_pages(document, pages)
        part.save(saved := io.BytesIO())
    return saved.getvalue()
