"""Draws a sheet as a real file."""

import io

import pypdfium2
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from worker.synthetic.marks import plain
from worker.synthetic.sheet import Sheet


def as_pdf(sheet: Sheet) -> bytes:
    output = io.BytesIO()
    canvas = Canvas(output, (sheet.width, sheet.height), invariant=True)
    for page in range(sheet.page + 1):
        for run in sheet.runs:
            if run.page == page:
                canvas.setFont(run.font, run.size)
                canvas.drawString(run.x, sheet.height - run.y - 0.8 * run.size, plain(run.text))
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def as_image(sheet: Sheet) -> Image.Image:
    """The first page, in grey."""
    with pypdfium2.PdfDocument(as_pdf(sheet)) as document:
        return document[0].render(scale=2.6).to_pil().convert("L")


def as_png(image: Image.Image) -> bytes:
    output = io.BytesIO()
    image.quantize(32).save(output, "PNG", optimize=True)
    return output.getvalue()
