"""Names the kind of a file that is not read, so that its owner knows what to send instead."""

import io
import re
import zipfile
from contextlib import suppress

from reviewapp.schema.limits import KIND_NOT_READ

_AS_PDF = "Save or print it as a PDF, and send that."
_E_INVOICES = "Send a PDF, or to a project for documents an e-invoice in UBL or CII."
_UNPACK = "Unpack it, and send the files in it."
_WORD, _SHEET, _SLIDES = "a Word document", "a spreadsheet", "a presentation"
_MAIL = "an email", "Upload it again as an .eml or .msg file, to have its documents read."
_IN_ZIP = {
    "word/": _WORD, "xl/": _SHEET, "ppt/": _SLIDES, "content.xml": "an OpenDocument file",
    "Index/": "a Pages, Numbers or Keynote file", "FixedDoc": "an XPS document",
}  # fmt: skip
_IN_OLD_OFFICE = {
    "__substg1.0_": _MAIL, "WordDocument": (_WORD, _AS_PDF), "Workbook": (_SHEET, _AS_PDF),
}  # fmt: skip
_BY_START = (
    (rb"PK\x03\x04", "a ZIP archive", _UNPACK),
    (rb"Rar!|7z\xbc\xaf|\x1f\x8b|BZh|\xfd7zXZ", "an archive", _UNPACK),
    (rb"\xd0\xcf\x11\xe0", "an Office document", _AS_PDF),
    (rb"{\\rtf", "an RTF document", _AS_PDF),
    (rb"%!PS|\xc5\xd0\xd3\xc6", "a PostScript file", _AS_PDF),
    (rb"(?is)\s*<.{0,2000}?(?<=<)(?:!doctype html|html|body)\b", "a web page", _AS_PDF),
    (rb"(?is)\s*<.{0,2000}?(?<=<)svg\b", "an SVG drawing", "Export it as a PNG, and send that."),
    (rb"\s*<[?\w!]", "an XML file", _E_INVOICES),
    (rb"(?ims)(?=[\w-]+: |From ).*^(?:MIME-Version|Subject|Received): ", *_MAIL),
    (
        rb"(?s)8BPS|.{4}jP  |\xff\x0a|.{4}JXL ",
        "a Photoshop, JPEG 2000 or JPEG XL picture",
        "Export it as a JPEG or PNG, and send that.",
    ),
    (
        rb"(?s)ID3|OggS|fLaC|RIFF.{4}(?:WAVE|AVI )|.{4}ftyp(?:isom|mp4|qt|M4)|\x1aE\xdf\xa3",
        "a sound or video file",
        "Send a still picture instead.",
    ),
    (rb"[^\x00-\x08\x0e-\x1f]*\Z", "a text file", _AS_PDF),
)


def refusal(data: bytes) -> str | None:
    """None if the kind is not known."""
    if (found := _kind(data)) is None:
        return None
    return f"This is {found[0]}, {KIND_NOT_READ}. {found[1]}"


def _kind(data: bytes) -> tuple[str, str] | None:
    if data.startswith(b"PK"):
        with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
            names = zipfile.ZipFile(io.BytesIO(data)).namelist()
            for start, kind in _IN_ZIP.items():
                if any(name.startswith(start) for name in names):
                    return kind, _AS_PDF
    if data.startswith(b"\xd0\xcf"):
        for stream, found in _IN_OLD_OFFICE.items():
            if stream.encode("utf-16-le") in data:
                return found
    head = data[:8192].removeprefix(b"\xef\xbb\xbf")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "replace").encode()
    return next(
        ((kind, advice) for start, kind, advice in _BY_START if re.match(start, head)), None
    )
