import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviewapp.services import deletion
from reviewapp.services.common import storage
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import archives, folders, uploads
from tests.steps import bill, csv_rows


def zipped(members, method=zipfile.ZIP_STORED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def sources(project):
    return sorted(project.items.filter(deleted_at=None).values_list("source", flat=True))


def test_each_file_of_a_zip_keeps_its_path_and_a_bad_one_fails_alone(bills, reviewer, client):
    client.force_login(reviewer)
    members = {"März/a.png": b"a", "..\\..\\b.png": b"b", "c/copy.png": b"a", "torn.png": b"whole"}
    members |= {"__MACOSX/._a.png": b"x", "empty/": b"", "inner.zip": b"z", "labels.csv": b"file"}
    upload = SimpleUploadedFile("Scans.ZIP", zipped(members).replace(b"whole", b"broke"))
    answer = client.post("/projects/bills/upload", {"file": upload}).json()
    assert (answer["added"], answer["present"], sources(bills)) == (2, 1, ["März/a.png", "b.png"])
    assert [problem.split()[0] for problem in answer["problems"]] == [
        "torn.png:",
        "inner.zip:",
        "labels.csv:",
    ]


def test_a_zip_past_a_limit_is_refused_before_anything_is_stored(bills, api, monkeypatch):
    def send(data):
        return api.post("/api/projects/bills/archives", {"file": SimpleUploadedFile("a.zip", data)})

    monkeypatch.setattr(archives, "MOST_FILES", 2)
    monkeypatch.setattr(archives, "MOST_BYTES", 1000)
    assert send(zipped({"a": b"1", "b": b"2", "c": b"3"})).status_code == 413
    assert send(zipped({"a": b"0" * 1001}, zipfile.ZIP_DEFLATED)).status_code == 413
    assert "cut off" in send(zipped({"a": b"1"})[:-9]).json()["detail"]
    assert not bills.items.exists()
    assert send(zipped({"a": b"1"})).json()["added"] == [bills.items.get().pk]


def test_the_same_bytes_from_two_entries_can_be_joined_to_both(bills, api):
    item = bill(bills, file=io.BytesIO(b"same"), source="entry-1")
    for source in ("entry-2", "entry-2", "entry-1", ""):
        uploads.add_file(bills, "x.png", io.BytesIO(b"same"), source=source)
    [row] = csv_rows(api.get("/api/projects/bills/export"))
    assert (row["source"], row["other_sources"]) == ("entry-1", "entry-2")
    assert api.get("/api/projects/bills/items?source=entry-2").json()["items"][0]["id"] == item.pk


@pytest.fixture
def folder(bills, settings, tmp_path):
    settings.WATCH_ROOTS = [tmp_path / "inbox"]
    folders.watch(bills, str(tmp_path / "inbox" / "bills"))
    return tmp_path / "inbox" / "bills"


@pytest.fixture
def look_at(monkeypatch):
    """Look into the watched folders, at so many seconds after the start."""
    monkeypatch.setattr(folders, "watchers", {})

    def look(second):
        monkeypatch.setattr(folders, "monotonic", lambda: second)
        folders.take_new_files()

    return look


def test_a_file_is_taken_once_it_stops_changing(bills, folder, look_at):
    (folder / "day").mkdir()
    scan = folder / "day" / "scan.pdf"
    scan.write_bytes(b"half")
    look_at(0)
    scan.write_bytes(b"half and the rest")
    look_at(11)
    look_at(20)
    assert sources(bills) == []
    look_at(21)
    assert sources(bills) == ["day/scan.pdf"]
    assert storage.read(storage.original_name(bills.items.get())) == scan.read_bytes()


def test_a_deleted_item_does_not_come_back_from_the_folder(bills, folder, look_at):
    (folder / "a.png").write_bytes(b"a")
    look_at(0)
    look_at(10)
    deletion.delete(bills.items.get().pk)
    folders.watchers.clear()  # a restart
    look_at(20)
    look_at(30)
    assert sources(bills) == []
    (folder / "paid").mkdir()
    (folder / "a.png").rename(folder / "paid" / "renamed.png")
    look_at(40)
    look_at(50)
    assert sources(bills) == []


def test_links_and_side_files_are_passed_over_and_problems_are_shown(
    bills, folder, look_at, site, tmp_path, monkeypatch
):
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 5)
    (tmp_path / "outside.png").write_bytes(b"mine")
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    for name, data in {
        "a.pdf.part": b"1",
        ".DS_Store": b"2",
        "new.pdf": b"",
        "huge.pdf": b"123456",
    }.items():
        (folder / name).write_bytes(data)
    for second in (0, 10, 20):
        look_at(second)
    assert sources(bills) == []
    assert "huge.pdf: This file is over the limit" in site.get("/projects/bills/settings").text


def test_only_the_operators_roots_can_be_watched_by_one_project_each(bills, receipts, folder):
    with pytest.raises(Refused, match="must be inside"):
        folders.watch(receipts, f"{folder}/../../elsewhere")
    with pytest.raises(Refused, match="overlaps"):
        folders.watch(receipts, str(folder.parent))


def test_a_link_that_loops_is_named_as_the_problem(bills, folder, look_at, site):
    folder.rmdir()
    folder.symlink_to(folder)
    look_at(0)
    assert "leads back to itself" in site.get("/projects/bills/settings").text
    sent = site.post("/projects/bills/settings", {"card": "folder", "path": folder / "scans"})
    assert "leads back to itself" in str(sent.context["cards"]["folder"].errors)
