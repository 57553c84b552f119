"""Drawing an HTML file as a PDF, which is then read like any other."""

import re
import subprocess
import sys
from pathlib import Path

import webencodings

from reviewapp.schema.limits import MAX_PAGES, UnreadableFile
from worker.files import pdf
from worker.files.limits import check_bytes

PRINTER = Path(__file__).with_name("html_printer.py")
MOST_TAGS = 100_000
MOST_UNDRAWN = 0.05  # of the characters; an emoji or two do not matter
_START = re.compile(
    rb"(?is)\s*(?:<\?.*?>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|meta|title|link|style"
    rb"|script|body|div|table|center|section|main|header|span|font|img|pre|br|h[1-6]|[pab])[\s>/]"
)
_CHARSET = re.compile(rb"""(?i)<meta[^>]{0,200}charset\s*=\s*["']?([\w-]+)""")
UNDRAWN = "\N{REPLACEMENT CHARACTER}"


def is_html(data: bytes) -> bool:
    head = data[:65_536].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # also as UTF-16
    return bool(_START.match(head)) and not pdf.is_pdf(data)


def to_pdf(data: bytes) -> bytes:
    """In a process of its own, which a page that takes too much time or memory merely ends."""
    check_bytes(data)
    if data.count(b"<") > MOST_TAGS:
        raise UnreadableFile(f"This web page is over the limit of {MOST_TAGS:,} tags.")
    declared = _CHARSET.search(data, 0, 65_536)
    encoding = declared and webencodings.lookup(declared[1].decode())
    html = webencodings.decode(data, encoding or "utf-8")[0].replace(UNDRAWN, "?")
    command = [sys.executable, "-P", str(PRINTER), str(MAX_PAGES + 1)]
    printed = subprocess.run(command, input=html.encode(), capture_output=True)
    if b"ImportError" in printed.stderr or b"ModuleNotFoundError" in printed.stderr:
        raise ImportError(printed.stderr.decode(errors="replace"))  # no fault of this file
    if printed.returncode:
        raise UnreadableFile(
            "This web page is too large or complex to draw. Print it as a PDF, and send that."
        )
    _check_text(printed.stdout)
    return printed.stdout


def _check_text(printed: bytes) -> None:
    with pdf.open_pdf(printed) as document:
        text = "".join("".join(page.get_textpage().get_text_range().split()) for page in document)
        if not text and not any(map(pdf.images, document)):
            raise UnreadableFile(
                "This web page shows nothing without its scripts or linked files, which are not "
                "used. Print it as a PDF, and send that."
            )
    if text.count(UNDRAWN) > MOST_UNDRAWN * len(text):
        raise UnreadableFile(
            "The server has no font for this page's language. The operator can install one, "
            "such as Noto, and you can then try again."
        )
