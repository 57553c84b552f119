"""Small generated pages, and checks on what is read from them."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

LINES = ("Harbour Bakery", "Date 2024-03-15", "Total 27.80")
WORDS = " ".join(LINES).split()
LETTER = (*LINES, "Please pay within thirty days", "Thank you for shopping with us")
LETTER_WORDS = " ".join(LETTER).split()


def picture(lines=LINES, size=(320, 200), font_size=26):
    page = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(page)
    font = ImageFont.load_default(font_size)
    for row, line in enumerate(lines):
        draw.text((20, 20 + row * font_size * 1.7), line, "black", font)
    return page


def saved(page, kind="PNG", **options):
    page.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def pdf(*painters, size=(240, 160), **options):
    """One page for each painter, a function that draws on a canvas."""
    canvas = Canvas(file := io.BytesIO(), pagesize=size, **options)
    for paint in painters:
        paint(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def typed(canvas, lines=LETTER, invisible=False, top=140):
    text = canvas.beginText(20, top)
    text.setFont("Helvetica", 11, leading=18)
    text.setTextRenderMode(3 if invisible else 0)
    text.textLines(list(lines))
    canvas.drawText(text)


def scanned(canvas, lines=LINES):
    canvas.drawImage(ImageReader(picture(lines, (480, 320))), 0, 0, 240, 160)


def words(text, page=None):
    return [word.text for word in text.words if page in (None, word.page)]


def shown(preview):
    page = Image.open(io.BytesIO(preview.data))
    assert Image.MIME[page.format] == preview.content_type == "image/jpeg"
    assert page.size == (preview.width, preview.height)
    return page


def assert_boxes_cover_the_ink(text, preview):
    """Each box holds ink, and nearly all of the preview's ink is in a box."""
    ink = np.asarray(shown(preview).convert("L")) < 110
    boxed = np.zeros_like(ink)
    for word in text.words:
        left, top, right, bottom = np.rint(np.multiply(word.box, ink.shape[::-1] * 2)).astype(int)
        assert ink[top:bottom, left:right].mean() > 0.03, word
        boxed[top:bottom, left:right] = True
    assert boxed[ink].mean() > 0.9
