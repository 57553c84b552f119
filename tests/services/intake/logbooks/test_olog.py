import random
from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils import timezone

from reviewapp.models import Logbook, LogbookAttachment, Origin
from reviewapp.services import deletion
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake.logbooks import attachments, pulling, setup
from reviewapp.services.intake.logbooks import olog as reader
from reviewapp.services.operations import removal
from tests.services.intake.logbooks.stand_ins import running_olog
from tests.services.intake.logbooks.steps import add_logbook, problems, pull, sources

THEN = datetime(2025, 3, 2, 10, tzinfo=UTC)


def fetched(olog):
    return [path for path in olog.requests if "/attachment/" in path]


def test_each_image_keeps_its_entry_and_new_entries_follow(elog, olog, api):
    first = olog.add(THEN, "scope.png", "scope.png", "data.csv", title="<b>RF</b> trip\0")
    olog.add(THEN + timedelta(days=1))
    olog.attach(olog.add(THEN + timedelta(days=2)), "again.png", b"file 0")
    olog.add(THEN, "cold.png", logbook="cryo")
    olog.add(THEN - timedelta(days=1), "too early.png")
    logbook = add_logbook(elog, "olog", olog.url, names="operations", since=date(2025, 3, 2))
    assert (pull(logbook), elog.items.count()) == ("", 2)
    assert problems(logbook) == {"data.csv": ("skipped", "")}
    twice = Origin.objects.get(external_id="3").item
    listed = sorted(api.get(f"/api/items/{twice.pk}").json()["origins"], key=lambda o: o["id"])
    assert listed[0] == {
        "kind": "logbook",
        "id": "1",
        "url": "https://log.test/logs/1",
        "date": "2025-03-02T10:00:00+00:00",
        "author": "operator",
        "title": "<b>RF</b> trip",
    }
    assert all(item.turn >= 1 for item in elog.items.all())

    # Olog shows an entry before its attachments have arrived.
    slow = olog.add(timezone.now() - timedelta(minutes=2))
    olog.add(timezone.now() - timedelta(minutes=1), "new.png")
    pull(logbook)
    olog.attach(slow, "late.png")
    pull(logbook)
    assert sorted(elog.items.filter(turn=0).values_list("name", flat=True)) == [
        "late.png",
        "new.png",
    ]
    assert len(fetched(olog)) == 5

    first["title"] = "Mended"
    olog.attach(first, "added later.png")
    began = logbook.cursor["began"] - reader.RELIST_AFTER.total_seconds()
    Logbook.objects.update(cursor=logbook.cursor | {"began": began})
    pull(logbook)
    assert [each.title for each in Origin.objects.filter(external_id="1")] == ["Mended"] * 3


@pytest.mark.parametrize("zone", [None, "America/Los_Angeles", "Asia/Kathmandu", "Europe/Zurich"])
def test_a_log_deeper_than_the_search_limit_is_listed_whole(elog, olog, monkeypatch, zone):
    monkeypatch.setattr(reader, "MOST_IN_A_SEARCH", 24)
    olog.own_zone, olog.largest_page, olog.deepest_offset = zone, 8, 32
    draw, when = random.Random(3), datetime(2025, 10, 25, 20, tzinfo=UTC)  # Zurich's clocks go back
    for _ in range(90):
        when += timedelta(seconds=draw.choice([0, 0.2, 600, 1500]))
        olog.add(when, "a.png")
    pages = reader.Olog(add_logbook(elog, "olog", olog.url)).pages()
    listed = {each.entry_id for page in pages for each in page.attachments}
    assert listed == {str(number) for number in range(1, 91)}


def test_a_backlog_goes_on_where_it_stopped_in_random_order(elog, olog, monkeypatch):
    monkeypatch.setattr(attachments, "PAGE", 5)
    for day in range(24):
        olog.add(THEN + timedelta(days=day), "a.png")
    logbook = add_logbook(elog, "olog", olog.url)
    olog.on_request = lambda path: 503 if len(olog.requests) > 3 else None
    assert (pull(logbook), setup.counts(logbook)["waiting"]) == ("Olog answered HTTP 503.", 15)
    assert not elog.items.exists()  # the first days alone would be no fair sample

    olog.on_request = lambda path: 503 if len(fetched(olog)) > 10 and "attach" in path else None
    olog.requests.clear()
    assert (pull(logbook), elog.items.count()) == ("Olog answered HTTP 503.", 10)
    assert all("start=" in path for path in olog.requests if "search" in path)
    assert setup.counts(logbook)["retrying"] == pulling.MOST_FAILURES_IN_A_ROW

    olog.on_request = lambda path: None
    olog.requests.clear()
    LogbookAttachment.objects.update(due_at=timezone.now())
    assert (pull(logbook), elog.items.count(), len(fetched(olog))) == ("", 24, 14)
    order = [int(each.external_id) for each in Origin.objects.all()]
    assert order != sorted(order)


def test_a_bad_attachment_fails_alone_and_can_be_tried_again(elog, olog, monkeypatch):
    monkeypatch.setattr(reader, "MAX_FILE_BYTES", 2000)
    entry = olog.add(THEN, "gone.png", "fine.png")
    olog.attach(entry, "huge.png", b"x" * 2001)
    data = olog.files.pop("file 0")
    logbook = add_logbook(elog, "olog", olog.url)
    for _ in range(len(pulling.PAUSES) + 1):
        assert problems(logbook).get("gone.png", ["retrying"])[0] == "retrying"
        assert pull(logbook) == ""
        LogbookAttachment.objects.update(due_at=timezone.now())
    assert sources(elog) == ["olog/1/fine.png"]
    assert problems(logbook)["gone.png"] == ("failed", "Olog does not have this file (HTTP 404).")
    assert "over the limit" in problems(logbook)["huge.png"][1]

    olog.files["file 0"], olog.bytes_cut_off = data, 3
    assert setup.try_again(logbook) == 2
    pull(logbook)
    assert problems(logbook)["gone.png"] == ("retrying", "The connection was broken off.")
    olog.bytes_cut_off = 0
    setup.try_again(logbook)
    pull(logbook)
    assert sources(elog) == ["olog/1/fine.png", "olog/1/gone.png"]


def test_an_address_that_stops_being_allowed_fails_nothing_for_good(elog, olog, settings):
    olog.add(THEN, *["a.png"] * 6)
    logbook = add_logbook(elog, "olog", olog.url)

    def forbid(path):
        if "attachment" in path:
            settings.WEBHOOK_NETWORKS = []

    olog.on_request = forbid
    assert "REVIEWAPP_WEBHOOK_NETWORKS" in pull(logbook)
    assert (len(fetched(olog)), setup.counts(logbook)["failed"]) == (1, 0)
    with pytest.raises(Refused, match="REVIEWAPP_WEBHOOK_NETWORKS"):
        add_logbook(elog, "olog", olog.url, names="cryo")


def test_a_password_is_stored_encrypted_and_goes_to_no_other_address(elog, olog):
    olog.authorization = "Basic b3BzOnNlc2FtZQ=="
    assert "Check the user name" in pull(add_logbook(elog, "olog", olog.url, names="cryo"))
    logbook = add_logbook(elog, "olog", olog.url, "sesame", username="ops")
    assert (pull(logbook), "sesame" in logbook.password) == ("", False)
    logbook.location = f"{olog.url}/other"
    with pytest.raises(Refused, match="again"):
        setup.prepare(logbook)


def test_a_mended_link_reaches_old_images_and_a_deleted_one_stays_away(elog, olog, admin):
    olog.add(THEN, "kept.png", "zebrafish.png")
    logbook = add_logbook(elog, "olog", olog.url)
    pull(logbook)
    deletion.delete(elog.items.get(name="zebrafish.png").pk)
    logbook.link = "https://new.test/{id}"
    setup.save(logbook)
    pull(logbook)
    item = elog.items.get(deleted_at=None)
    assert (item.origins.get().url, item.source_url) == ("https://new.test/1",) * 2
    assert not item.other_sources.exists()
    assert "zebrafish" not in str(list(LogbookAttachment.objects.values()))

    removal.remove_project(elog, admin, removal.losses(elog))
    assert not Logbook.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_logbook_that_hangs_holds_up_no_other_and_can_be_paused(elog, olog, monkeypatch):
    monkeypatch.setattr(reader, "TIMEOUT_SECONDS", 600)
    with running_olog() as stuck:
        stuck.add(THEN, "never.png")
        stuck.may_answer.clear()
        olog.add(THEN, "a.png")
        hanging = add_logbook(elog, "olog", stuck.url)
        add_logbook(elog, "olog", olog.url)
        waiting, working = pulling.pull_due()
        working.join(120)
        assert (sources(elog), waiting.is_alive()) == (["olog/1/a.png"], True)
        setup.set_paused(hanging, True)
        stuck.may_answer.set()
        waiting.join(120)
    assert (sources(elog), pulling.pull_due()) == (["olog/1/a.png"], [])
