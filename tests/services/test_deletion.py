import io
from pathlib import Path

import pytest
from django.core.files.storage import storages
from django.db import connection

from reviewapp.models import Closure, Count, Item, Outcome, Review, State
from reviewapp.services import deletion
from reviewapp.services.common.errors import Conflict
from reviewapp.services.exporting import batches
from reviewapp.services.intake import uploads
from reviewapp.services.operations import table_dump
from reviewapp.services.projects import status
from reviewapp.services.reporting import report
from reviewapp.services.review import apply_reviews, reviews, triage
from tests.factories import answer
from tests.settings import servers
from tests.steps import audited_bill, bill, csv_rows, failed_file


@pytest.fixture(autouse=True)
def stored(settings, tmp_path, monkeypatch):
    if servers:
        monkeypatch.setattr(storages["default"], "prefix", tmp_path.name)
        place = {"Bucket": storages["default"].bucket, "Prefix": tmp_path.name}
        return lambda: servers.s3.list_objects_v2(**place).get("Contents", [])
    settings.MEDIA_ROOT = tmp_path
    return lambda: [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.django_db(transaction=True)
def test_no_trace_of_the_text_is_left_in_the_databases_files(bills, admin, api, stored):
    item = audited_bill(
        bills, 0.1, vendor="Zebrafish", total="4711.42", name="zebrafish.png",
        file=io.BytesIO(b"zebrafish"), source="zebrafish/1", source_url="https://log.test/zebrafish",
    )  # fmt: skip
    uploads.add_file(bills, "x", io.BytesIO(b"zebrafish"), source="zebrafish/2")
    note = Review(user=admin, kind=Review.Kind.ESCALATE, note="Is it Zebrafish?")
    reviews.record(item, apply_reviews.entries_of(item), {}, note)
    answer(item, admin, vendor="Zebrafish Ltd")
    batches.close(bills, admin)
    reviewed = answer(bill(bills, unsure=True, vendor="Zebrafish"), admin)
    report.build(bills)
    database = Path(connection.settings_dict["NAME"])

    def traces():
        data = b"".join(path.read_bytes() for path in database.parent.glob(f"{database.name}*"))
        if servers:  # PostgreSQL's own files keep dead rows until they are vacuumed
            data = ascii([list(table_dump.read(table)) for table in table_dump.tables()]).encode()
        return [
            text
            for text in (b"zebrafish", b"4711.42", item.sha256.encode())
            if text in data.lower()
        ]

    assert len(traces()) == 3
    for each in (item, reviewed, failed_file(bills, "zebrafish.pdf")):
        assert api.delete(f"/api/items/{each.pk}").status_code == 204
    assert (traces(), stored(), Count.objects.count()) == ([], [], 0)
    assert list(
        Outcome.objects.filter(item=item).values_list("wrong", flat=True).order_by("field")
    ) == [True, False, False]
    assert api.get(f"/api/items/{item.pk}").status_code == 404
    assert [row["status"] for row in csv_rows(api.get("/api/projects/bills/batches/1"))] == [
        "deleted"
    ]


def test_other_items_keep_their_counts(bills, admin):
    first, _ = (answer(bill(bills, unsure=True), admin, vendor="Acme") for _ in range(2))
    deletion.delete(first.pk)
    assert bills.counts.get(topic="value:vendor").count == 1


def test_a_waiting_item_leaves_the_queue_and_can_be_sent_again(bills, admin, site):
    item = bill(bills, unsure=True, file=io.BytesIO(b"once"))
    site.post(f"/items/{item.pk}/delete")
    assert not any(status.count_states(bills).values())
    assert item.name not in site.get("/projects/bills/review").text
    with pytest.raises(Conflict, match="deleted"):
        reviews.submit(item.pk, admin, {"total": "1.00"})
    assert uploads.add_file(bills, "again.png", io.BytesIO(b"once"))[1]


def test_a_part_takes_the_file_that_it_was_cut_from_with_it(bills, admin, stored):
    whole, part, sibling = (bill(bills, unsure=True) for _ in range(3))
    reviews.close(whole.pk, admin, Closure.SPLIT)
    Item.objects.filter(pk__in=[part.pk, sibling.pk]).update(parent=whole)
    uncut = Item.objects.create(project=bills, name="uncut", sha256="0" * 64, parent=whole)
    with pytest.raises(Conflict, match="yet to be cut"):
        deletion.delete(part.pk)
    uncut.delete()
    deletion.delete(part.pk)
    assert list(bills.items.exclude(state=State.DELETED)) == [sibling]
    assert len(stored()) == 2


def test_retention_asks_first_and_spares_what_is_recent_or_waiting(bills, admin, site, clock):
    clock("2026-03-01 12:00")
    bill(bills)
    failed_file(bills)
    waiting, recent = bill(bills, unsure=True), bill(bills, unsure=True)
    clock("2026-03-09 12:00")
    answer(recent, admin)
    form = {"card": "retention", "days": 7}
    assert "would delete 2 of" in site.post("/projects/bills/settings", form).text
    deletion.delete_expired()
    assert not bills.items.filter(state=State.DELETED).exists()
    site.post("/projects/bills/settings", form | {"confirmed": "on"})
    deletion.delete_expired()
    assert set(bills.items.exclude(state=State.DELETED)) == {waiting, recent}


def test_an_item_that_was_moved_and_came_back_leaves_no_copy(bills, receipts, admin, stored):
    item = bill(bills, unsure=True)
    triage.move(item.pk, admin, receipts, revision=0)
    receipts.items.update(state=State.FAILED)
    triage.move(receipts.items.get().pk, admin, bills, revision=0)
    deletion.delete(item.pk)
    assert (stored(), Item.objects.exclude(state=State.DELETED).count()) == ([], 0)
