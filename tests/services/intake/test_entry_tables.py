import io
import random
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from reviewapp.models import LabelledUpload, Origin, Project
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import archives, entry_tables, receiving, staging
from reviewapp.services.review import history
from tests.services.intake.test_files_in import zipped

TABLE = (
    "file,id,link,date,author,title\n"
    'a.png,7,https://log.test/7,2026-03-02 14:30,ops,"RF trip, again"\n'
    "a.png,8,https://log.test/8,2026-03-13 00:00,ops,Süd\n"
)


def read(text, date_order=""):
    data = text if isinstance(text, bytes) else text.encode()
    rows = entry_tables.read(Project(date_order=date_order), lambda: io.BytesIO(data))
    return [(name, o.external_id, o.url, o.date, o.author, o.title) for name, o in rows]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffExport;;;;;\r\n;;;;;\r\nFile name;Entry ID;URL;Date;Author;Subject\r\n"
        "./a.png;7.0;https://log.test/7;02.03.2026 14:30;ops;RF trip, again\r\n;;;;;\r\n"
        "a.png;8;https://log.test/8;13.03.2026;ops;Süd\r\n;9;;;ops;No attachment",
        TABLE.replace("2026-03-02 14:30", "3/2/26 2:30 PM").replace("2026-03-13 00:00", "3/13/26"),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(saved):
    assert read(saved) == read(TABLE)
    assert read(TABLE)[0][3] == datetime(2026, 3, 2, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("file,date\na.png,02/03/2026 10:00", "row 2.*day-first or month-first"),
        ("file,date\na.png,2026-03-02 25:00", "row 2.*time of day"),
        ("file,id\na.png,1.23457E+15", "row 2: a spreadsheet has replaced"),
        ("file,link\na.png,javascript:alert(1)", "row 2.*http"),
        ("name,size\na.png,3", "needs a header"),
        (TABLE.encode("latin-1"), "CSV UTF-8"),
    ],
)
def test_a_faulty_table_names_its_fault(saved, cause):
    with pytest.raises(Refused, match=cause):
        read(saved)


def test_the_projects_date_order_settles_a_table_that_shows_none():
    assert read("file,date\na.png,02/03/2026", "dmy")[0][3].month == 3


def test_any_moment_is_read_back_from_its_usual_spellings():
    draw = random.Random(1)
    for _ in range(200):
        zone = timezone(timedelta(minutes=15 * draw.randint(-48, 56)))
        moment = datetime.fromtimestamp(draw.randrange(10**8, 2 * 10**9), zone)
        utc = moment.astimezone(UTC)
        spellings = [moment.isoformat(), str(moment), format_datetime(moment), utc.ctime()]
        spellings += [f"{utc:%Y-%m-%dT%H:%M:%S}.000Z", f"{utc:%d %b %Y, %I:%M:%S %p}"]
        assert {entry_tables.parse_moment(text) for text in spellings} == {moment}


def entries(project):
    origins = Origin.objects.filter(item__project=project)
    return list(origins.values_list("item__name", "item__source_url", "external_id"))


EXPECTED = [("a.png", "https://log.test/7", "7"), ("a.png", "https://log.test/7", "8")]


def test_import_reads_the_table(elog, tmp_path, capsys):
    (tmp_path / "entries.csv").write_text(TABLE + "gone.png,9\n")
    for name in ("a.png", "unlisted.png"):
        (tmp_path / name).write_text(name)
    for _ in range(2):
        call_command("import", tmp_path, project="elog")
    assert (entries(elog), elog.items.count()) == (EXPECTED, 2)
    assert "gone.png: entries.csv lists this file" in capsys.readouterr().err


def unzip(project, data):
    return receiving.add_archive(project, archives.Archive(io.BytesIO(data)))


def test_a_zip_is_read_with_its_table(elog):
    data = zipped({"export/entries.csv": TABLE, "export/a.png": "a"})
    assert unzip(elog, data).problems == []
    assert (entries(elog), elog.items.count()) == (EXPECTED, 1)
    with pytest.raises(Refused, match="needs a header"):
        unzip(elog, zipped({"entries.csv": "x", "b.png": "b"}))
    assert elog.items.count() == 1


def test_a_labelled_upload_is_read_with_its_table(elog):
    data = zipped({"x/entries.csv": TABLE, "x/labels.csv": "file,labels\n", "x/a.png": "a"})
    upload = staging.add_archive(elog, "x.zip", archives.Archive(io.BytesIO(data)))
    staging.choose(upload, LabelledUpload.Use.WORK)
    upload.refresh_from_db()
    history.import_staged()
    assert entries(elog) == EXPECTED


def test_a_table_that_arrives_alone_is_not_made_an_item(elog, site):
    answer = site.post("/projects/elog/upload", {"file": SimpleUploadedFile("entries.csv", b"x")})
    assert ("as a ZIP" in answer.json()["detail"], elog.items.count()) == (True, 0)
