import os
import unicodedata
from datetime import UTC, datetime

import pytest

from reviewapp.models import Origin
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import folders
from reviewapp.services.intake.logbooks import setup
from tests.services.intake.logbooks.stand_ins import elog_entry
from tests.services.intake.logbooks.steps import add_logbook, problems, pull, sources


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def test_elog_entries_are_read_and_followed_without_touching_the_folder(elog, folder):
    day = elog_entry(1, "251231_235000_scope.png", "260101_000500_next year.jpg", subject="a: b")
    day += elog_entry(2, "251231_235100_draft.png", more="Draft: ops\n") + elog_entry(3)
    files = {
        "2025/251231a.log": day,
        "2025/251231_235000_scope.png": "1",
        "2025/251231_235000_scope.png.png": "ELOG's thumbnail",
        "2025/251231_235100_draft.png": "2",
        "2026/260101_000500_next year.jpg": "3",
    }
    write(folder, files)
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    logbook = add_logbook(elog, "elog", folder)
    assert (pull(logbook), sources(elog)) == ("", ["demo/1/next year.jpg", "demo/1/scope.png"])
    assert set(Origin.objects.values_list("url", "date", "author", "title")) == {
        ("https://log.test/logs/1", datetime(2026, 3, 2, 9, tzinfo=UTC), "Schicht Süd", "a: b")
    }
    assert before == {path: path.stat().st_mtime_ns for path in folder.rglob("*")}

    half_written = elog_entry(4, "260101_000500_next year.jpg").partition("year")[0]
    write(folder, {"2025/251231a.log": day.replace("Draft: ops\n", "") + half_written})
    pull(logbook)
    assert (sources(elog)[2:], problems(logbook)) == (["demo/2/draft.png"], {})


def test_an_old_elog_has_no_year_folders_and_is_in_latin_1(elog, folder, settings):
    settings.TIME_ZONE = "Europe/Zurich"
    day = elog_entry(7, "990302_100000_Kühlung.gif", date="Tue Mar  2 10:00:00 1999")
    name = os.fsdecode("990302_100000_Kühlung.gif".encode("latin-1"))
    write(folder, {"990302a.log": day.replace("\n", "\r\n").encode("latin-1"), name: "1"})
    logbook = add_logbook(elog, "elog", folder, link="")
    assert setup.test(logbook).is_garbled
    pull(logbook)
    logbook.encoding = "cp1252"
    setup.save(logbook)
    pull(logbook)
    origin = Origin.objects.get()
    assert (origin.author, origin.date) == ("Schicht Süd", datetime(1999, 3, 2, 9, tzinfo=UTC))
    assert setup.test(logbook).attachment.name == "Kühlung.gif"


def test_nothing_outside_the_folder_is_read(elog, folder, tmp_path, settings):
    write(tmp_path, {"private.png": "private", "260303a.log": elog_entry(9, "link.png")})
    write(folder, {"260302a.log": elog_entry(1, "../../private.png", "link.png")})
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    (folder / "260303a.log").symlink_to(tmp_path / "260303a.log")
    write(folder, {"entries.csv": f"file,id\n../../private.png,1\n{tmp_path}/private.png,2\n"})
    logbook, table = add_logbook(elog, "elog", folder), add_logbook(elog, "table", folder)
    assert (pull(logbook), pull(table), sources(elog)) == ("", "", [])
    assert (logbook.attachments.count(), setup.counts(table)["retrying"]) == (2, 2)
    assert "leads out of the folder" in problems(logbook)["link.png"][1]
    with pytest.raises(Refused, match="REVIEWAPP_WATCH_ROOTS"):
        add_logbook(elog, "elog", tmp_path)
    assert "no ELOG files" in pull(add_logbook(elog, "elog", folder.parent))
    settings.WATCH_ROOTS = [tmp_path / "elsewhere"]
    assert "REVIEWAPP_WATCH_ROOTS" in pull(logbook)


def test_a_file_that_is_being_copied_waits(elog, folder, monkeypatch):
    write(folder, {"260302a.log": elog_entry(1, "a.png"), "a.png": "half"})
    monkeypatch.setattr(folders, "QUIET_SECONDS", 3600)
    logbook = add_logbook(elog, "elog", folder)
    assert (pull(logbook), sources(elog), setup.counts(logbook)["waiting"]) == ("", [], 1)


def test_a_table_is_followed_as_it_is_mended_and_grows(elog, folder):
    table = "file,id,date,title\nMärz\\a.png,1,2026-03-02,Beam\ntypo.png,2,2026-03-02,RF\n"
    files = {unicodedata.normalize("NFD", "März/a.png"): "a", "b.png": "b", "unlisted.png": "c"}
    write(folder, files | {"Entries.csv": table + "b.png,3,soon,Late\n"})
    logbook = add_logbook(elog, "table", folder)
    assert pull(logbook).startswith("entries.csv, row 4: “soon” is not a date.")
    assert not logbook.attachments.exists()

    write(folder, {"Entries.csv": table})
    assert (pull(logbook), list(problems(logbook))) == ("", ["typo.png"])
    write(folder, {"Entries.csv": table.replace("typo", "b").replace("03-02,Beam", "03-01,Beam 2")})
    assert (pull(logbook), sources(elog), problems(logbook)) == ("", ["März/a.png", "b.png"], {})
    assert [(each.url, each.date.day, each.title) for each in Origin.objects.all()] == [
        ("https://log.test/logs/1", 1, "Beam 2"),
        ("https://log.test/logs/2", 2, "RF"),
    ]
