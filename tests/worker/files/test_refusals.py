import contextlib
import io
import random
import struct
import zipfile
import zlib

import pytest
from PIL import Image

from reviewapp.schema.limits import KIND_NOT_READ, MAX_FILE_BYTES, MAX_PAGES, UnreadableFile
from tests.worker.files.samples import pdf, picture, saved, scanned, typed
from worker.pages import open_image
from worker.text.read import read_text


def half(data):
    return data[: len(data) // 2]


def png_claiming(width, height):
    """Only the header is true, so any attempt to decode gives another message."""
    data = saved(picture())
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def zipped(name):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, pdf(typed))
    return file.getvalue()


def long_tiff():
    dot = Image.new("1", (1, 1))
    return saved(dot, "TIFF", save_all=True, append_images=[dot] * MAX_PAGES)


def pdf_with_a_vast_picture():
    data = pdf(scanned).replace(b"/Height 320", b"/Height 13000")
    return data.replace(b"/Width 480", b"/Width 13000")


CASES = {
    "empty": (lambda: b"", "is empty"),
    "text": (lambda: b"Dear customer,\n", f"a text file, {KIND_NOT_READ}"),
    "postscript": (lambda: saved(picture(), "EPS"), "a PostScript file"),
    "docx": (lambda: zipped("word/document.xml"), "a Word document, .* as a PDF"),
    "xlsx": (lambda: zipped("xl/workbook.xml"), "a spreadsheet"),
    "zipped pdf": (lambda: zipped("bill.pdf"), "a ZIP archive, .* Unpack"),
    "msg": (lambda: b"\xd0\xcf\x11\xe0" + "__substg1.0_".encode("utf-16-le"), "an email"),
    "eml": (lambda: b"From: a@example.com\nSubject: Bill\n\n<html>", "an email"),
    "html": (lambda: b"<html><p>Total", "a web page"),
    "xml": (lambda: '<?xml version="1.0"?><Invoice/>'.encode("utf-16"), "an XML file"),
    "unknown": (lambda: bytes(range(256)), f"{KIND_NOT_READ}. Send a PDF"),
    "cut header": (lambda: saved(picture())[:12], "cut off"),
    "cut jpeg": (lambda: half(saved(picture(), "JPEG")), "cut off"),
    "cut png": (lambda: half(saved(picture())), "cut off"),
    "cut pdf": (lambda: half(pdf(typed)), "cut off"),
    "password": (lambda: pdf(typed, encrypt="secret"), "needs a password"),
    "bytes": (lambda: bytes(MAX_FILE_BYTES + 1), "50 MB"),
    "pdf pages": (lambda: pdf(*[lambda canvas: None] * (MAX_PAGES + 1)), "200 pages"),
    "tiff pages": (long_tiff, "200 pages"),
    "pixels": (lambda: png_claiming(13_000, 12_000), "150 megapixels"),
    "far more pixels": (lambda: png_claiming(90_000, 90_000), "150 megapixels"),
    "pixels in a pdf": (pdf_with_a_vast_picture, "150 megapixels"),
}


@pytest.mark.parametrize("reader", [read_text, open_image])
@pytest.mark.parametrize("case", CASES)
def test_the_cause_is_named(case, reader):
    make, cause = CASES[case]
    with pytest.raises(UnreadableFile, match=cause):
        reader(make())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "HEIF", "AVIF"])
def test_a_damaged_picture_opens_or_is_refused_plainly(kind):
    chance = random.Random(kind)
    whole = saved(picture(size=(64, 48)), kind)
    for _ in range(40):
        data = bytearray(whole[: chance.choice([len(whole), chance.randrange(40, len(whole))])])
        data[chance.randrange(min(len(data), 300))] ^= 1 << chance.randrange(4)
        with contextlib.suppress(UnreadableFile):
            assert open_image(bytes(data))[0].mode == "RGB"
