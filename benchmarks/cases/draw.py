"""Draws a made-up file for each kind of awkward document, for `benchmarks.cases` to read.

python -m benchmarks.cases.draw FOLDER [--font DejaVuSerif.ttf]

The layouts and wordings share nothing with the generator that trains the tagger.
"""

import argparse
import io
import json
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import zxingcpp
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

Case = dict[str, Any]
LEFT, RIGHT = 50, 545


class Page:
    def __init__(self, case: Case, size: tuple[int, int]) -> None:
        self.case, self.file = case, io.BytesIO()
        self.canvas = Canvas(self.file, pagesize=size, invariant=True)

    def write(self, x: float, y: float, text: str, size: float = 9, align: str = "left") -> None:
        canvas = self.canvas
        canvas.setFont(self.case.get("font", "plain"), size)
        draw = {"left": canvas.drawString, "right": canvas.drawRightString}
        put = draw.get(align, canvas.drawCentredString)
        if old := self.case.get("covered", {}).get(text):
            put(x, y, old)
            width = canvas.stringWidth(old)
            canvas.setFillGray(1)
            canvas.rect(x - 1 - width * (align == "right"), y - 2, width + 2, size + 2, 0, 1)
            canvas.setFillGray(0)
        for shift in (0, 0.25, 0.5) if self.case.get("overprinted") else (0,):
            put(x + shift, y, text)


def invoice(case: Case, is_letter: bool) -> bytes:
    """A letter with a centred head and a strip of totals, or a form with its head on the right."""
    page = Page(case, (595, 842))
    name, *address = case["from"].split("|")
    details = [pair.split("=") for pair in case["details"].split("|")]
    totals = [pair.split("=") for pair in case["totals"].split("|")]
    if is_letter:
        page.write(297, 790, name, 14, "centre")
        page.write(297, 775, " · ".join(address), 8, "centre")
    else:
        page.write(RIGHT, 790, name, 12, "right")
        for row, line in enumerate(address):
            page.write(RIGHT, 776 - 11 * row, line, 8, "right")
    for row, line in enumerate(case["to"].split("|")):
        page.write(LEFT, 715 - 12 * row, line)
    page.write(LEFT, 630, case["title"], 13)
    for place, (caption, value) in enumerate(details):
        if is_letter:
            page.write(LEFT, 608 - 13 * place, f"{caption}: {value}")
        else:
            page.write(LEFT + 495 / len(details) * place, 605, caption, 7)
            page.write(LEFT + 495 / len(details) * place, 593, value)
    page.canvas.line(LEFT, 535, RIGHT, 535)
    goods, price = case["goods"].split("=")
    page.write(LEFT, 520, f"1. {goods}")
    page.write(RIGHT, 520, price, align="right")
    page.canvas.line(LEFT, 510, RIGHT, 510)
    for place, (caption, value) in enumerate(totals):
        if is_letter:
            x = RIGHT - 125 * (len(totals) - 1 - place)
            page.write(x, 480, caption, 8, "right")
            page.write(x, 467, value, align="right")
        else:
            page.write(440, 490 - 15 * place, caption, align="right")
            page.write(RIGHT, 490 - 15 * place, value, align="right")
    for row, line in enumerate(case.get("notes", "").split("|")):
        page.write(LEFT, 390 - 12 * row, line)
    page.write(297, 40, case.get("footer", ""), 7, "centre")
    if "code" in case:
        code = zxingcpp.create_barcode(case["code"], zxingcpp.BarcodeFormat.QRCode).to_image(
            scale=4
        )
        page.canvas.drawImage(ImageReader(Image.fromarray(np.array(code))), 410, 180, 130, 130)
    page.canvas.translate(370, 670)
    page.canvas.rotate(12)
    page.canvas.setFillColorRGB(0.7, 0.1, 0.1)
    for row, line in enumerate(case.get("stamp", "").split("|")):
        page.write(0, -16 * row, line, 14)
    page.canvas.save()
    return bytes(case.get("stray_bytes", 0)) + page.file.getvalue()


def till_roll(case: Case) -> bytes:
    lines = case["roll"].split("|")
    page = Page(case, (220, 13 * len(lines) + 30))
    for row, line in enumerate(lines):
        y = 13 * (len(lines) - row)
        if "=" in line:
            page.write(12, y, line.split("=")[0])
            page.write(208, y, line.split("=")[1], align="right")
        else:
            page.write(110, y, line, 9 if row else 12, "centre")
    page.canvas.save()
    return page.file.getvalue()


def scanned(data: bytes) -> bytes:
    picture = pdfium.PdfDocument(data)[0].render(scale=2.5, grayscale=True).to_pil()
    picture.save(file := io.BytesIO(), "JPEG", quality=70)
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--font", default="/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf")
    arguments = parser.parse_args()
    pdfmetrics.registerFont(TTFont("plain", arguments.font))
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiKakuGo-W5"))
    arguments.folder.mkdir(parents=True, exist_ok=True)
    cases = tomllib.loads(Path(__file__).with_name("cases.toml").read_text("utf-8"))
    wanted = {}
    for number, (name, own) in enumerate(cases.items()):
        base = cases.get(own.get("like"), {})
        case, fields = base | own, base.get("wanted", {}) | own.get("wanted", {})
        data = till_roll(case) if "roll" in case else invoice(case, number % 2 == 0)
        is_scan = "roll" in case or case.get("scan")
        file = f"{name}.jpg" if is_scan else f"{name}.pdf"
        (arguments.folder / file).write_bytes(scanned(data) if is_scan else data)
        wanted[file] = {
            "project": "receipts" if "roll" in case else "invoices",
            "fields": {"flagged": True}
            if case.get("flagged")
            else {n: v or None for n, v in fields.items()},
        }
    (arguments.folder / "wanted.json").write_text(json.dumps(wanted, indent=1))


if __name__ == "__main__":
    main()
