import io
import json
import stat
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from threading import Event

import numpy as np
import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import Group
from django.core import serializers
from django.core.files.storage import default_storage
from django.db import connection
from django.test import Client

from reviewapp.models import Count, Heartbeat, Item, Reading, Review, User, Wakeup
from reviewapp.services import deletion
from reviewapp.services.accounts import tokens
from reviewapp.services.common import storage
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import batches
from reviewapp.services.intake import uploads
from reviewapp.services.learning import policy, refitting
from reviewapp.services.operations import backups, integrity, table_dump
from reviewapp.services.reporting import tallying
from reviewapp.services.review import reviews
from tests.factories import answer, make_document, make_image
from tests.services.browsing.searches import found
from tests.stack.installation import Installation
from tests.stack.servers import wait_until


@pytest.fixture
def used(receipts, elog, admin, reviewer):
    """An installation with something of every kind in it."""
    tokens.create(admin)
    policy.change(receipts, admin, {"amount_limit": Decimal("1234.50")})
    for number in range(4):
        item = make_document(receipts, vendor=f"Café “{number}” \\ 株", total=f"{number}.10")
        answer(item, reviewer, tax=None)
    reviews.undo(Review.objects.latest("id"), reviewer)
    answer(make_image(elog, {"Plot": np.linspace(0.2, 0.9, 100)}), reviewer)
    batches.close(receipts, admin)
    deletion.delete(Item.objects.earliest("id").pk)
    uploads.add_file(receipts, "queued.pdf", io.BytesIO(b"\x00\xff"), known_answers={"tax": None})
    refitting.refit(receipts.pk)
    tallying.catch_up()


def everything():
    """Read through Django's own serialiser, so as not to trust the backup's way of reading."""
    objects = [row for table in table_dump.tables() for row in table.objects.order_by("pk")]
    names = [stored.name for stored in integrity.stored_files(Item.objects.all())]
    return serializers.serialize("python", objects), {name: storage.read(name) for name in names}


def lose_everything():
    for stored in integrity.stored_files(Item.objects.all()):
        default_storage.delete(stored.name)
    table_dump.empty(table_dump.tables())


def test_a_restore_gives_back_every_row_and_file(used, receipts, tmp_path):
    before = everything()
    backups.write(tmp_path)
    with pytest.raises(Refused, match="in use"):
        backups.restore(tmp_path)
    lose_everything()
    backups.restore(tmp_path)
    assert everything() == before
    assert len(found(receipts, q="cafe 2,10")) == 1
    assert make_document(receipts).pk == Item.objects.latest("id").pk


def test_a_backup_holds_the_tables_of_every_app_but_no_session(used, site, tmp_path):
    Group.objects.create(name="payables").user_set.add(User.objects.get(username="admin"))
    Client().post("/sign-in", {"username": "reviewer", "password": "wrong"})
    saved = backups.write(tmp_path).rows
    left_out = {Heartbeat._meta.db_table, Wakeup._meta.db_table, "django_session"}
    assert set(connection.introspection.django_table_names()) - set(saved) == left_out
    lose_everything()
    backups.restore(tmp_path)
    assert User.objects.get(groups__name="payables").username == "admin"
    assert AccessAttempt.objects.get().username == "reviewer"


@pytest.mark.parametrize("damaged", ["tables/reviewapp_entry*", "files/items/*/*/" + "?" * 64])
def test_a_damaged_backup_restores_nothing(used, tmp_path, damaged):
    backups.write(tmp_path)
    lose_everything()
    path = next(tmp_path.glob(damaged))
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(Refused, match="damaged"):
        backups.restore(tmp_path)
    assert not Item.objects.exists()


def test_an_item_deleted_during_a_backup_stays_deleted(used, tmp_path, monkeypatch):
    item, listed = Item.objects.filter(state="done").earliest("id"), backups._listed
    with monkeypatch.context() as patch:
        patch.setattr(backups, "_listed", lambda at: deletion.delete(item.pk) or listed(at))
        assert backups.write(tmp_path).missing == []
    lose_everything()
    backups.restore(tmp_path)
    assert Item.objects.get(pk=item.pk).state == "deleted"
    assert integrity.wrong_counts() == 0


def test_damage_to_files_and_counts_is_found_and_counts_are_rebuilt(used):
    def faults():
        return list(
            filter(None, map(integrity.fault_of, integrity.stored_files(Item.objects.all())))
        )

    assert (faults(), integrity.wrong_counts()) == ([], 0)
    item = Item.objects.filter(state="done").earliest("id")
    storage.write(storage.original_name(item), b"other bytes")
    default_storage.delete(storage.preview_name(item, 0))
    assert [fault.split()[-1] for fault in faults()] == ["changed", "missing"]

    taught = list(Reading.objects.order_by("pk").values_list("counted"))
    Count.objects.filter(pk=Count.objects.earliest("id").pk).update(count=99)
    Count.objects.latest("id").delete()
    assert integrity.wrong_counts() == 2
    integrity.rebuild_counts()
    assert integrity.wrong_counts() == 0
    assert list(Reading.objects.order_by("pk").values_list("counted")) == taught


def test_a_backup_of_a_busy_sqlite_installation_restores_into_this_stack(app, tmp_path):
    source, stop = Installation(tmp_path / "source"), Event()
    source.environment["REVIEWAPP_ENGINE"] = "tests.stack.accidents"
    app.token = source.token

    def keep_busy():
        for number in range(2_000):
            item = source.upload("receipts", f"{number}.pdf", b"%d" % number).json()
            answers = {"fields": {"vendor": f"Shop {number}", "tax": None}}
            source.call("POST", f"/items/{max(item['id'] - 5, 1)}/decisions", json=answers)
            if stop.wait(0.1):
                return

    try:
        source.start_web()
        source.start_part("worker", "work", "--queues", "documents")
        with ThreadPoolExecutor() as pool:
            busy = pool.submit(keep_busy)
            try:
                wait_until(lambda: len(source.query("SELECT id FROM reviewapp_review")) > 5)
                source.run("backup", tmp_path / "busy")
            finally:
                stop.set()
            busy.result()
    finally:
        source.stop()
    app.run("restore", tmp_path / "busy")
    assert app.examine() >= {"database", "files", "counts", "search"}

    app.run("backup", tmp_path / "again")
    assert contents(tmp_path / "again") == contents(tmp_path / "busy")
    app.start_web()
    assert app.upload("receipts", "new.pdf", b"new").status == 201
    made = [*(tmp_path / "busy").rglob("*"), *source.folder.rglob("*"), source.folder]
    assert [path for path in made if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)] == []


def contents(folder):
    """PostgreSQL keeps JSON's meaning, but not its spelling."""

    def meaning(cell):
        return json.loads(cell) if isinstance(cell, str) and cell[:1] in ("{", "[", '"') else cell

    tables = {
        path.name: [list(map(meaning, row)) for row in backups._read_lines(path)]
        for path in folder.glob("tables/*")
    }
    return tables, {path.name: path.read_bytes() for path in folder.glob("files/*/*/*/*")}
