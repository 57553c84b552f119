"""The picture of an image item, and the parts that reviewers split from a file."""

import io
import math
from collections.abc import Iterator

from PIL import Image, TiffImagePlugin

from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import Box, Preview
from worker.files import pdf, pictures, web_pages
from worker.files.limits import check_bytes
from worker.text.read import read_pages


def open_image(data: bytes) -> tuple[Image.Image, Preview]:
    """The first page in RGB, no larger than its preview. Raises UnreadableFile."""
    check_bytes(data)
    if pdf.is_pdf(data):
        with pdf.open_pdf(data) as document:
            page = Image.fromarray(pdf.render(pdf.load_page(document, 0), pictures.PREVIEW_PIXELS))
    else:
        with pictures.open_picture(data) as (file, frames):
            page = pictures.decode(file, frames[0], pictures.PREVIEW_PIXELS)
    return page, pictures.preview(page)


def extract_part(data: bytes, pages: list[int], box: Box | None) -> tuple[bytes, str]:
    """A new file and its suffix: these pages (from 0), or a box on the preview of one of them."""
    check_bytes(data)
    data = web_pages.to_pdf(data) if web_pages.is_html(data) else data
    count = _count_pages(data)
    if not pages or not all(0 <= page < count for page in pages):
        raise UnreadableFile(f"Choose pages from 1 to {count}.")
    if box is not None:
        if len(pages) != 1:
            raise UnreadableFile("A box belongs to one page.")
        # Reading is repeatable, so it turns the page just as it did for the preview.
        [(pixels, _)] = read_pages(data, pages)
        return _jpeg(_crop(Image.fromarray(pixels), box))
    if pdf.is_pdf(data):
        with pdf.open_pdf(data) as document:
            return pdf.copy_pages(document, pages), ".pdf"
    with pictures.open_picture(data) as (file, frames):
        chosen = (pictures.decode(file, frames[page]) for page in pages)
        return _jpeg(next(chosen)) if len(pages) == 1 else _tiff(chosen)


def _count_pages(data: bytes) -> int:
    if pdf.is_pdf(data):
        with pdf.open_pdf(data) as document:
            return len(document)
    with pictures.open_picture(data) as (_, frames):
        return len(frames)


def _crop(page: Image.Image, box: Box) -> Image.Image:
    if all(map(math.isfinite, box)):
        left, top, right, bottom = (
            round(min(max(edge, 0), 1) * side)
            for edge, side in zip(box, page.size * 2, strict=True)
        )
        if left < right and top < bottom:
            return page.crop((left, top, right, bottom))
    raise UnreadableFile("This box holds none of the page.")


def _jpeg(page: Image.Image) -> tuple[bytes, str]:
    page.save(saved := io.BytesIO(), "JPEG", quality=95, subsampling=0, comment=b"")
    return saved.getvalue(), ".jpg"


def _tiff(pages: Iterator[Image.Image]) -> tuple[bytes, str]:
    saved = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(saved) as writer:
        for page in pages:
            page.info.clear()
            if not any(page.convert("L").histogram()[1:255]):  # only black and white
                page.convert("1").save(writer, "TIFF", compression="group4")
            else:
                page.save(writer, "TIFF", compression="jpeg", quality=90)
            writer.newFrame()
    return saved.getvalue(), ".tiff"
