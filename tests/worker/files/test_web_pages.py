import base64
import socket

import pypdfium2
import pytest

from reviewapp.schema.limits import UnreadableFile
from tests.worker.files.samples import picture, saved
from worker.files import web_pages
from worker.pages import extract_part


def drawn(html):
    assert web_pages.is_html(html)
    return pypdfium2.PdfDocument(web_pages.to_pdf(html))[0]


def words(html):
    return drawn(html).get_textpage().get_text_range().split()


def test_nothing_is_fetched_or_run_and_hidden_text_stays_hidden(tmp_path):
    (local := tmp_path / "private.png").write_bytes(saved(picture()))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        svg = f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{url}" width="9"/></svg>'
        page = drawn(
            f"""<link rel=stylesheet href="{url}"><style>@import url({url});
            body {{background: url({url})}}</style><script>document.write("ran")</script>
            <p style="display:none">hidden</p><img src="{url}" alt="Tea"><img src="file://{local}">
            <iframe src="{url}"></iframe>{svg}
            <img src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">
            <p>Total 9.00""".encode()
        )
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert page.get_textpage().get_text_range().split() == ["Tea", "Total", "9.00"]
    assert not list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


@pytest.mark.parametrize(
    "html",
    [
        '<meta content="text/html; charset=latin1"><p>Büro €5'.encode("cp1252"),
        "<meta charset=windows-1252><p>Büro €5".encode("utf-8-sig"),
        "<html><p>Büro €5".encode("utf-16"),
        "<!-- saved --><pre>Büro €5</pre>".encode(),
    ],
)  # fmt: skip
def test_text_is_drawn_on_a_server_with_no_fonts(html, tmp_path, monkeypatch):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    assert words(html) == ["Büro", "€5"]


@pytest.mark.parametrize(
    ("cause", "html"),
    [
        ("shows nothing", b"<html><script>document.write('9.00')</script>"),
        ("200 pages", b"<div style='height:300000px'>a</div>b"),
        ("100,000 tags", b"<p>" * 100_001),
        ("no font", "<p>\U00010ef0\U00010ef1".encode()),
    ],
    ids=range(4),
)
def test_the_cause_is_named(cause, html):
    with pytest.raises(UnreadableFile, match=cause):
        drawn(html)


def test_a_page_can_be_split_off():
    part, suffix = extract_part(b"<p style='page-break-after:always'>one<p>two", [1], None)
    assert (pypdfium2.PdfDocument(part)[0].get_textpage().get_text_range(), suffix) == (
        "two",
        ".pdf",
    )


def test_xml_and_a_pdf_after_a_web_servers_warning_are_not_web_pages():
    for data in (b"<?xml version='1.0'?><Invoice/>", b"<br />Warning\n%PDF-1.7", b"<svg>"):
        assert not web_pages.is_html(data)
