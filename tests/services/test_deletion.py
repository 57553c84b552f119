import io
import re
from html import unescape
from pathlib import Path

import pytest
from django.core.files.storage import storages
from django.db import connection

from reviewapp.models import (
    Closure,
    Count,
    Decision,
    Deletion,
    Entry,
    Item,
    Outcome,
    Prediction,
    Reading,
    Review,
    State,
)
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


def value_of(name, page):
    return unescape(re.search(f'name="{name}" value="([^"]*)"', page)[1])


def corrections_in_next_batch(api):
    number = api.post("/api/projects/bills/batches").json()["number"]
    rows = csv_rows(api.get(f"/api/projects/bills/batches/{number}?corrections=true"))
    return [(int(row["id"]), row["status"], row["total"]) for row in rows]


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
    asking = site.post("/projects/bills/settings", form).text
    assert "would delete 2 of" in asking
    deletion.delete_expired()
    assert not bills.items.filter(state=State.DELETED).exists()
    site.post("/projects/bills/settings", form | {"confirmed": value_of("confirmed", asking)})
    deletion.delete_expired()
    assert set(bills.items.exclude(state=State.DELETED)) == {waiting, recent}


def test_an_item_that_was_moved_and_came_back_leaves_no_copy(bills, receipts, admin, stored):
    item = bill(bills, unsure=True)
    triage.move(item.pk, admin, receipts, revision=0)
    receipts.items.update(state=State.FAILED)
    triage.move(receipts.items.get().pk, admin, bills, revision=0)
    deletion.delete(item.pk)
    assert (stored(), Item.objects.exclude(state=State.DELETED).count()) == ([], 0)


def test_a_confirmation_holds_only_for_the_figures_shown(bills, site, clock):
    for day in (1, 20, 25):
        clock(f"2026-03-{day:02} 12:00")
        bill(bills)
    clock("2026-04-05 12:00")
    asking = site.post("/projects/bills/settings", {"card": "retention", "days": 30}).text
    form = {"card": "retention", "confirmed": value_of("confirmed", asking)}
    assert "would delete 3 of" in site.post("/projects/bills/settings", form | {"days": 1}).text
    bills.items.update(received_at="2026-03-01 12:00Z", finished_at="2026-03-01 12:00Z")
    assert "would delete 3 of" in site.post("/projects/bills/settings", form | {"days": 30}).text
    bills.refresh_from_db()
    assert bills.retention_days is None


def test_the_page_names_what_stays_of_a_split_or_moved_file(bills, receipts, admin, site):
    whole, part, sibling = (bill(bills, unsure=True) for _ in range(3))
    reviews.close(whole.pk, admin, Closure.SPLIT)
    Item.objects.filter(pk__in=[part.pk, sibling.pk]).update(parent=whole)
    triage.move(sibling.pk, admin, receipts, revision=0)
    moved = receipts.items.get()
    for item, staying in (
        (whole, [part, sibling, moved]), (part, [sibling, moved]), (sibling, [part, moved])
    ):  # fmt: skip
        named = re.findall(r'<li><a href="/items/(\d+)', site.get(f"/items/{item.pk}/delete").text)
        assert named == [str(each.pk) for each in staying]


def test_retention_waits_until_a_batch_has_listed_the_correction(bills, admin, api, site, clock):
    clock("2026-03-01 12:00")
    corrected, rejected, split, plain = (bill(bills) for _ in range(4))
    batches.close(bills, admin)
    reviews.submit(corrected.pk, admin, {"total": "7.00"})
    reviews.close(rejected.pk, admin, Closure.DUPLICATE)
    reviews.close(split.pk, admin, Closure.SPLIT)
    Item.objects.filter(pk=failed_file(bills).pk).update(parent=split)  # would take it along
    clock("2026-03-09 12:00")
    deletion.set_retention(bills, 7)
    deletion.delete_expired()
    assert list(bills.items.filter(state=State.DELETED)) == [plain]
    assert "3 items are past this period" in site.get("/projects/bills/settings").text
    assert corrections_in_next_batch(api) == [
        (corrected.pk, "corrected", "7.00"),
        (rejected.pk, "withdrawn", ""),
        (split.pk, "withdrawn", ""),
    ]
    deletion.delete_expired()  # people get time to download the batch
    assert list(bills.items.filter(state=State.DELETED)) == [plain]
    clock("2026-03-17 12:00")
    deletion.delete_expired()
    assert not bills.items.exclude(state=State.DELETED).exists()
    rows = csv_rows(api.get("/api/projects/bills/batches/2?corrections=true"))
    assert (rows[1]["status"], rows[1]["total_before"]) == ("withdrawn and deleted", "")


def test_deleting_by_hand_says_what_is_owed_and_leaves_a_record(bills, admin, api, site):
    corrected, rejected = bill(bills), bill(bills)
    reopened = answer(bill(bills, unsure=True), admin)
    batches.close(bills, admin)
    address = f"/items/{corrected.pk}/delete"
    assert 'name="warning"' not in site.get(address).text
    reviews.submit(corrected.pk, admin, {"total": "7.00"})
    reviews.close(rejected.pk, admin, Closure.DUPLICATE)
    reviews.undo(reopened.reviews.get(), admin)

    warned = site.post(address).text  # from the page that was opened before the correction
    assert "no batch has listed that change" in warned
    assert "was withdrawn after" in api.delete(f"/api/items/{rejected.pk}").json()["detail"]
    assert not Deletion.objects.exists()
    site.post(address, {"warning": value_of("warning", warned)})
    for item in (rejected, reopened):
        assert api.delete(f"/api/items/{item.pk}?force=true").status_code == 204

    assert "It was withdrawn after its batch" in site.get("/projects/bills/export").text
    assert {each.user for each in Deletion.objects.all()} == {admin}
    assert corrections_in_next_batch(api) == [
        (corrected.pk, "corrected and deleted", ""),
        (rejected.pk, "withdrawn and deleted", ""),
        (reopened.pk, "reopened and deleted", ""),
    ]
    assert api.post("/api/projects/bills/batches").status_code == 409  # and only once


def test_a_paid_file_is_recognised_after_it_was_deleted(bills, receipts, admin, api):
    paid = bill(bills, file=io.BytesIO(b"paid"))
    whole, part = bill(bills, unsure=True, file=io.BytesIO(b"whole")), bill(bills)
    reviews.close(whole.pk, admin, Closure.SPLIT)
    Item.objects.filter(pk=part.pk).update(parent=whole)
    batches.close(bills, admin)
    deletion.delete(paid.pk)
    deletion.delete(part.pk)
    for data in (b"paid", b"whole"):
        response = api.post("/api/projects/bills/items", {"file": io.BytesIO(data)})
        assert (response.status_code, "in batch 1" in response.text) == (409, True)
    assert not bills.items.exclude(state=State.DELETED).exists()
    assert uploads.add_file(receipts, "other project", io.BytesIO(b"paid"))[1]


@pytest.mark.django_db(transaction=True)
def test_retention_removes_stored_files_and_rows_and_spares_the_rest(bills, admin, clock, stored):
    clock("2026-03-01 12:00")
    old = answer(bill(bills, unsure=True), admin)
    clock("2026-03-09 12:00")
    recent = answer(bill(bills, unsure=True), admin)
    deletion.set_retention(bills, 7)

    def holdings(item):
        files = sum(item.sha256 in str(each) for each in stored())
        rows = (table.objects.filter(item=item) for table in (Reading, Prediction, Entry))
        return [files, Decision.objects.filter(review__item=item).count(), *map(len, rows)]

    assert holdings(old) == [2, 1, 1, 3, 3]
    deletion.delete_expired()
    assert (holdings(old), holdings(recent)) == ([0] * 5, [2, 1, 1, 3, 3])
