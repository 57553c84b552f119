"""A program that reads HTML in UTF-8 and writes a PDF. Its argument is the last page to write.

PlutoPrint runs no scripts, and asks `Fonts` for whatever the page links to.
"""

import resource
import sys
from pathlib import Path

import plutoprint
from font_roboto import font_files

CPU_SECONDS = 20
MEMORY_BYTES = 2**30
FONTS = {"font:regular": font_files["Roboto"], "font:bold": font_files["RobotoBold"]}
# One shipped font gives the same page on every server, even one with no fonts of its own.
# PlutoPrint would centre the text of a centred table, which browsers do not.
STYLE = """
@font-face { font-family: Shipped; src: url(font:regular) }
@font-face { font-family: Shipped; src: url(font:bold); font-weight: bold }
@page { size: A4 !important; margin: 12mm !important }
* { font-family: Shipped !important; font-variant-ligatures: none !important }
pre { font-family: monospace, Shipped !important; white-space: pre-wrap !important }
html, body { height: auto !important; overflow: visible !important }
table:not([style*="text-align"]) { text-align: start !important }
"""


class Fonts(plutoprint.ResourceFetcher):
    """Gives the shipped fonts, and an empty file for every other address."""

    def fetch_url(self, url: str) -> plutoprint.ResourceData:
        return plutoprint.ResourceData(Path(FONTS[url]).read_bytes() if url in FONTS else b"")


def main(last_page: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if sys.platform == "linux":  # macOS refuses this limit
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    book = plutoprint.Book(media=plutoprint.MEDIA_TYPE_SCREEN)
    book.custom_resource_fetcher = Fonts()
    book.load_data(sys.stdin.buffer.read(), "text/html", "utf-8", user_style=STYLE)
    book.write_to_pdf_stream(sys.stdout.buffer, page_end=last_page)


if __name__ == "__main__":
    main(int(sys.argv[1]))
