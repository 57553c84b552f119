import io
import random
import tempfile
from datetime import date, datetime
from decimal import Decimal

import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from reviewapp.services.common import spreadsheets, xlsx


def read_back(*sheets):
    return load_workbook(io.BytesIO(b"".join(spreadsheets.workbook(sheets))))


def test_another_reader_finds_the_values_and_their_formats():
    formats = [None, '0.0 "s"', "yyyy-mm-dd", *[None] * 27]
    headings = [xlsx.Heading(f"=h{at}", 12, each) for at, each in enumerate(formats)]
    row = ["007", Decimal("-1.50"), date(2026, 3, 2), date(1899, 1, 1), True, 0, *[""] * 23, 0.25]
    sheet = read_back(xlsx.Sheet("a/b&c", headings, [row]))["a_b&c"]
    expected = ["007", -1.5, datetime(2026, 3, 2), "1899-01-01", True, 0, *[None] * 23, 0.25]
    assert [cell.value for cell in sheet[2]] == expected
    assert [sheet[at].number_format for at in ("B2", "C2")] == formats[1:3]
    assert (sheet["A1"].data_type, sheet["A1"].font.b, sheet.freeze_panes) == ("s", True, "A2")


def test_any_text_comes_back_as_it_was():
    chance = random.Random(0)
    pieces = [*"<>&\"' =\n\r\t\x01\ufffeé東😀", "_x0041_", "]]>"]
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(300)]
    texts += ["<r><t>markup</t></r>", "{=1+1}", "https://example.com", "1e5"]
    sheet = read_back(xlsx.Sheet("a", [xlsx.Heading("a", 9)], ([each] for each in texts))).active
    assert [unescape(cell.value) for cell in sheet["A"][1:]] == texts


def test_rows_that_do_not_fit_continue_on_another_sheet(monkeypatch):
    monkeypatch.setattr(xlsx, "ROWS_PER_SHEET", 2)
    headings = [xlsx.Heading("n", 9)]
    book = read_back(xlsx.Sheet("a", headings, [[1], [2], [3], [4]]), xlsx.Sheet("A", headings, []))
    assert {sheet.title: [cell.value for cell in sheet["A"]] for sheet in book} == {
        "a": ["n", 1, 2],
        "a 2": ["n", 3, 4],
        "A 3": ["n"],
    }


def test_columns_may_share_a_heading_or_have_none():
    headings = [xlsx.Heading(title, 9) for title in ("a", "a", "", "b")]
    sheet = read_back(xlsx.Sheet("a", headings, [[1, "=2", 3, "x" * 40_000]])).active
    assert list(sheet.values) == [("a", "a", None, "b"), (1, "=2", 3, "x" * xlsx.LONGEST_TEXT)]
    assert sheet["B2"].data_type == "s"


def test_a_failed_export_leaves_no_rows_on_disk(monkeypatch, tmp_path):
    def rows():
        yield from (["first"], ["second"])
        raise ConnectionError

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(ConnectionError):
        read_back(xlsx.Sheet("a", [xlsx.Heading("a", 9)], rows()))
    assert not list(tmp_path.iterdir())
