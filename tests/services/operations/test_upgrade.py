"""What version 0.1.0 stored opens whole. Its backup here is of test_backup's `used` fixture."""

import json
import shutil
from pathlib import Path

import pytest
from django.db.migrations.loader import MigrationLoader

from reviewapp.services.operations import backups, table_dump


@pytest.fixture
def backup(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("backup-0.1.0.tar.gz"), tmp_path / "old")
    return tmp_path / "old"


def cells(folder, table):
    """PostgreSQL keeps JSON's meaning, but not its spelling."""
    return [
        [json.loads(cell) if str(cell)[:1] in ("{", "[", '"') else cell for cell in row]
        for row in backups._read_lines(folder / "tables" / f"{table}.jsonl.gz")
    ]


def test_an_earlier_backup_is_restored_whole_and_brought_up_to_date(app, backup, tmp_path):
    app.run("restore", backup)
    assert app.examine() >= {"database", "files", "counts"}
    app.run("backup", tmp_path / "new")
    columns = json.loads((tmp_path / "new" / backups.MANIFEST).read_text())["columns"]
    first_release = MigrationLoader(None).project_state(("reviewapp", "0001_initial")).apps
    for model in table_dump.tables(first_release):
        table, then = model._meta.db_table, table_dump.column_names(model)
        table_now = table.replace("ledger", "itemfacts")
        if table_now.endswith(("itemfacts", "tally")):  # counted again: see tests of reporting
            assert len(cells(tmp_path / "new", table_now)) >= len(cells(backup, table))
            continue
        then = [name for name in columns[table] if name in then]  # in the backup's order
        same = [name for name in then if name != "tallied_state"]
        kept = [at for at, name in enumerate(columns[table]) if name in same]
        now = [[row[at] for at in kept] for row in cells(tmp_path / "new", table)]
        assert now == [[row[then.index(name)] for name in same] for row in cells(backup, table)]
    found = "SELECT name, state FROM reviewapp_item WHERE search_text LIKE '%cafe “2”%2.10%'"
    assert app.query(found) == [("file-3.png", "done")]
    assert not app.query("SELECT id FROM reviewapp_calibration WHERE last_change != number")


def test_a_later_versions_backup_is_refused(app, backup):
    manifest = json.loads((backup / backups.MANIFEST).read_text())
    manifest["schema"].append("9999_later")
    (backup / backups.MANIFEST).write_text(json.dumps(manifest))
    assert "A later version" in app.run("restore", backup, status=1).stderr
