"""What users stored with version 0.2.0 opens whole. make_0_2_0.py made the archive.

Every migration must pass this. It compares what people entered and were shown, and leaves out
what the app derives from that, such as thresholds and tallies.
"""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest
import urllib3

from reviewapp.services.operations import backups
from tests import settings
from tests.stack.installation import RELEASE_0_2_0
from tests.stack.servers import wait_until

# For each table, the columns that must keep their values. Later migrations may add rows.
KEPT = {
    "user": "username password role is_active",
    "token": "user_id name digest",
    "project": "slug name kind target_error audit_floor amount_limit",
    "project_members": "project_id user_id",
    "field": "project_id name type definition manual_threshold",
    "policychange": "project_id field_id user_id before after",
    "costs": "project_id currency hourly_rate error_cost seconds_per_item keyed",
    "item": "project_id name sha256 source state closure",
    "prediction": "item_id field_id extractor_id predicted",
    "review": "item_id user_id kind seconds note undoes_id",
    "decision": "review_id field_id value previous",
    "extractor": "project_id number weights",
    "webhook": "project_id url secret position",
    "delivery": "webhook_id event_id type status",
}
TOTALS = (
    "items_received", "items_done", "items_untouched", "items_closed", "items_history",
    "items_failed", "values_received", "values_unseen", "values_reviewed", "values_audited",
    "hours_review", "hours_audit", "money_review", "money_by_hand",
)  # fmt: skip


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(RELEASE_0_2_0, tmp_path / "old")
    return tmp_path / "old"


@pytest.mark.skipif(bool(settings.servers), reason="a data folder is the embedded stack's")
def test_a_data_folder_opens_whole(app, old, tmp_path):
    shutil.copytree(old / "data", app.folder)
    check_whole(app, old, tmp_path / "new")


def test_a_backup_restores_whole(app, old, tmp_path):
    app.run("restore", old / "backup")
    check_whole(app, old, tmp_path / "new")


def test_a_later_versions_backup_is_refused(db, old):
    manifest = json.loads((path := old / "backup" / backups.MANIFEST).read_text())
    manifest["schema"].append("9999_later")
    path.write_text(json.dumps(manifest))
    with pytest.raises(backups.Refused, match="A later version"):
        backups.restore(old / "backup")


def check_whole(app, old, new):
    expected = json.loads((old / "expected.json").read_text())
    app.run("backup", new)
    for table, columns in KEPT.items():
        then, now = (rows(folder, table, columns) for folder in (old / "backup", new))
        assert then and {key: now.get(key) for key in then} == then, table
    assert stored_files(new) == stored_files(old / "backup")
    assert app.examine() >= {"database", "files", "counts"}

    app.start_web()
    revoked = {"Authorization": f"Bearer {expected['tokens']['revoked']}"}
    assert urllib3.request("GET", f"{app.url}/api/items/1", headers=revoked).status == 401
    app.token = expected["tokens"]["live"]
    check_replies(app, expected["replies"])
    for path, text in expected["tables"].items():
        then, now = table_in(text), table_in(app.call("GET", f"/projects/{path}").data.decode())
        assert [{name: row[name] for name in then[0]} for row in now] == then, path
    check_work_goes_on(app)
    app.start_part("sweeper", "sweep")
    corrected = "/projects/invoices/items?q=invoice-1.pdf+1,00+total&amount_to=1"
    wait_until(lambda: app.call("GET", corrected).json()["items"], 120)


def check_replies(app, replies):
    def both(path, query=""):
        return replies[path], app.call("GET", f"/projects/{path}{query}").json()

    for slug in ("invoices", "shapes"):
        then, now = both(f"{slug}/items")
        assert list(map(shown, now["items"])) == list(map(shown, then["items"]))
        days = "?from={from}&to={to}".format_map(replies[f"{slug}/report"])
        then, now = both(f"{slug}/report", days)
        assert {name: now[name] for name in TOTALS} == {name: then[name] for name in TOTALS}
    then, now = both("invoices/batches")
    assert [{name: batch[name] for name in then[0]} for batch in now] == then
    then, now = (
        [(change["cursor"], change["kind"], change["item"]["id"]) for change in feed["changes"]]
        for feed in both("invoices/changes?limit=500")
    )
    assert now == then


def check_work_goes_on(app):
    """An audit that waited is answered, and the correction that was owed is in the next batch."""
    ((waiting,),) = app.query("SELECT id FROM reviewapp_item WHERE name = 'invoice-46.pdf'")
    fields = app.call("GET", f"/items/{waiting}").json()["fields"]
    answers = {"fields": {name: field["value"] for name, field in fields.items()}}
    answered = app.call("POST", f"/items/{waiting}/decisions", json=answers).json()
    assert answered.get("state") == "done", answered
    assert app.call("POST", "/projects/invoices/batches").json()["number"] == 3
    owed = app.call("GET", "/projects/invoices/batches/3?corrections=true").data.decode()
    assert [(row["file"], row["total"]) for row in table_in(owed)] == [("invoice-1.pdf", "1.00")]
    assert app.upload("invoices", "new.pdf", b"new").status == 201


def shown(item):
    about = ("id", "file", "state", "error", "pages", "closed", "duplicate_of", "source")
    values = {name: (field["value"], field["answered"]) for name, field in item["fields"].items()}
    return {name: item[name] for name in about} | {"fields": values}


def rows(backup, table, columns):
    """By id. PostgreSQL keeps JSON's meaning, but not its spelling."""
    table = f"reviewapp_{table}"
    names = json.loads((backup / backups.MANIFEST).read_text())["columns"][table]
    return {
        row[0]: [
            json.loads(cell) if str(cell)[:1] in ("{", "[", '"') else cell
            for cell in (row[names.index(name)] for name in columns.split())
        ]
        for row in backups._read_lines(backup / "tables" / f"{table}.jsonl.gz")
    }


def stored_files(backup):
    paths = filter(Path.is_file, backup.glob("files/**/*"))
    return {path.relative_to(backup): path.read_bytes() for path in paths}


def table_in(text):
    return list(csv.DictReader(io.StringIO(text)))
