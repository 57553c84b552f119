"""Nothing lost and nothing scored twice."""

import io
from datetime import timedelta

import pytest
from django.utils import timezone

from reviewapp.models import Item, Prediction, Wakeup
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import Kind
from reviewapp.schema.limits import MAX_FILE_BYTES
from reviewapp.schema.readings import DocumentText
from reviewapp.services.common import storage
from reviewapp.services.common.errors import TooLarge
from reviewapp.services.intake import uploads
from reviewapp.services.projects import live_versions
from reviewapp.services.scoring import claims, pipeline
from tests.stack import accidents
from worker import engine


def add(project, data, name="a.pdf", **options):
    return uploads.add_file(project, name, io.BytesIO(data), **options)[0]


def expire_leases():
    Item.objects.update(claimed_until=timezone.now() - timedelta(seconds=1))
    claims.release_expired()


def test_the_same_bytes_are_one_item_kept_byte_for_byte(receipts):
    first = add(receipts, b"\x00\xffsame", name="a\x00b\u202e.pdf")
    assert add(receipts, b"\x00\xffsame", name="other.pdf") == first
    assert (first.name, storage.read(storage.original_name(first))) == ("a b .pdf", b"\x00\xffsame")


def test_a_file_past_the_limit_is_refused(receipts):
    with pytest.raises(TooLarge, match="50 MB"):
        add(receipts, bytes(MAX_FILE_BYTES + 1))
    assert not Item.objects.exists()


def test_many_uploads_send_one_wakeup(receipts, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks() as messages:
        for number in range(5):
            add(receipts, b"%d" % number)
    assert len(messages) == Wakeup.objects.count() == 1


def test_a_single_upload_goes_ahead_of_a_bulk_import(receipts, invoices):
    add(receipts, b"bulk", bulk=True)
    single = add(invoices, b"single")
    assert claims.take(Kind.DOCUMENTS).ids == [single.pk]


def test_a_frozen_worker_that_wakes_late_stores_nothing(receipts):
    item = add(receipts, b"a")
    raw = accidents.predict(None, [field.spec for field in receipts.fields.all()], None)
    scored = {item.pk: (Content(DocumentText([], [(1, 1)])), {live_versions.live(receipts): raw})}
    frozen = claims.take(Kind.DOCUMENTS)
    assert claims.take(Kind.DOCUMENTS) is None
    expire_leases()
    second = claims.take(Kind.DOCUMENTS)
    pipeline.store(frozen, receipts.pk, scored)
    assert not Prediction.objects.exists()
    for _ in range(2):
        pipeline.store(second, receipts.pk, scored)
    assert Prediction.objects.count() == receipts.fields.count()


def test_a_file_that_kills_the_worker_fails_alone_and_can_be_retried(elog):
    killer, innocent = add(elog, b"a"), add(elog, b"b")
    assert claims.take(Kind.IMAGES, 8).ids == [killer.pk, innocent.pk]
    for _ in range(claims.MAX_ATTEMPTS - 1):
        expire_leases()
        assert claims.take(Kind.IMAGES, 8).ids == [killer.pk]
    expire_leases()
    assert list(Item.objects.order_by("id").values_list("state", flat=True)) == ["failed", "queued"]
    uploads.retry(killer)
    assert Item.objects.get(pk=killer.pk).state == "queued"


def test_a_bad_file_fails_with_its_cause(receipts):
    item = add(receipts, b"")
    pipeline.score_waiting(engine, Kind.DOCUMENTS)
    item.refresh_from_db()
    assert (item.state, item.error) == ("failed", "This file is empty.")
