"""The narrower locks on PostgreSQL: what may overlap, and races that they must not lose."""

import io
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Event

import pytest
from django.db import connection, transaction

from reviewapp.models import Closure, Item, Vendor
from reviewapp.project import locks
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import Kind
from reviewapp.schema.readings import DocumentText, FieldReading
from reviewapp.services.exporting import change_feed
from reviewapp.services.intake import uploads
from reviewapp.services.learning import refitting
from reviewapp.services.operations import integrity
from reviewapp.services.projects import live_versions
from reviewapp.services.reporting import tallying
from reviewapp.services.review import reviews
from reviewapp.services.scoring import claims, pipeline, routing
from tests import settings
from tests.factories import answer, make_document, make_image
from tests.stack.servers import wait_until
from tests.stack.test_at_once import at_once

pytestmark = [
    pytest.mark.skipif(not settings.servers, reason="needs TEST_STACK=servers"),
    pytest.mark.django_db(transaction=True),
]
RECEIPT = {"vendor": "Corner Shop", "date": "2024-03-01", "total": "9.00"}


def closing_connection(action):
    try:
        return action()
    finally:
        connection.close()


@contextmanager
def left_open(begin, action=lambda: None):
    """Another thread stops before its commit. Yields a function that starts further threads."""
    begun, may_end = Event(), Event()

    def hold():
        with begin():
            action()
            begun.set()
            while not may_end.wait(1):
                connection.cursor().execute("SELECT 1")  # or PostgreSQL ends it as stalled

    with ThreadPoolExecutor(4) as pool:
        holder = pool.submit(closing_connection, hold)
        try:
            wait_until(lambda: begun.is_set() or (holder.done() and holder.result()))
            yield partial(pool.submit, closing_connection)
        finally:
            may_end.set()
        holder.result()


def wait_for_waiters(count):
    def waiters():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()[0]

    wait_until(lambda: waiters() == count, 50)


def scoring(project, values):
    """Upload and claim a document. Returns what stores its result."""
    item, _ = uploads.add_file(project, "scan.png", io.BytesIO(random.randbytes(16)))
    raw = {field.name: FieldReading(values.get(field.name), 0.9) for field in project.fields.all()}
    result = (Content(DocumentText([], [(1, 1)])), {live_versions.live(project): raw})
    return partial(pipeline.store, claims.take(Kind.DOCUMENTS), project.pk, {item.pk: result})


def test_an_open_answer_holds_up_only_its_project_and_plain_transactions(
    receipts, invoices, elog, admin
):
    first, second = (make_document(receipts, total=f"{n}.00") for n in (1, 2))
    with left_open(partial(locks.project, receipts.pk), partial(answer, first, admin)) as start:
        assert answer(make_document(invoices, **RECEIPT), admin).state == "done"
        assert answer(make_image(elog), admin).state == "done"
        assert uploads.add_file(receipts, "next.png", io.BytesIO(b"next"))[1]
        wait_until(lambda: tallying.catch_up(0.3) or Item.objects.get(pk=second.pk).tallied_state)
        start(partial(answer, second, admin))
        wait_for_waiters(1)
        plain = start(transaction.atomic(lambda: Item.objects.get(pk=first.pk).state))
        wait_for_waiters(2)
    assert plain.result() == "done"
    assert integrity.wrong_counts() == 0


def test_a_copy_in_another_project_waits_for_the_first_and_is_caught(receipts, invoices):
    first, second = scoring(receipts, RECEIPT), scoring(invoices, RECEIPT)
    with left_open(partial(locks.project, receipts.pk), first) as start:
        stored = start(second)
        wait_for_waiters(1)
    stored.result()
    assert invoices.items.get().twin == receipts.items.get()


def test_an_answer_that_reaches_into_another_project_waits_for_everyone(receipts, invoices, admin):
    original, copy = (make_document(each, **RECEIPT) for each in (receipts, invoices))
    assert copy.twin == original
    with left_open(partial(locks.project, invoices.pk)) as start:
        closed = start(partial(reviews.close, original.pk, admin, Closure.WRONG_KIND))
        wait_for_waiters(1)
    assert closed.result().reviews.count() == 1
    assert Item.objects.get(pk=copy.pk).twin is None


def test_every_busy_path_at_once_loses_and_doubles_nothing(receipts, invoices, admin):
    projects, heard = (receipts, invoices), []
    for project in projects:
        for number in range(8):
            make_document(project, **RECEIPT | {"total": f"{number}.50"})
        refitting.recertify(project.pk)
    waiting = list(Item.objects.order_by("pk"))
    storing = [scoring(each, RECEIPT) for each in projects * 4]

    def answer_some(items):
        for item in items:
            answer(item, admin, total="7.00")  # so that each becomes a copy of the others

    def follow_feed():
        for _ in range(5):
            new = change_feed.after(receipts, heard[-1].position if heard else 0)
            heard.extend(new)

    at_once(
        *storing,
        *(partial(answer_some, waiting[start::4]) for start in range(4)),
        *(partial(routing.reroute, each, 60) for each in projects * 2),
        tallying.catch_up,
        follow_feed,
    )
    follow_feed()
    assert sorted(each.item_id for each in heard) == sorted(each.pk for each in waiting[:8])
    assert Item.objects.filter(state="review", twin=None).count() == 1
    assert Item.objects.filter(state="review").count() == len(storing)
    assert Vendor.objects.count() == len(projects)
    assert tallying.catch_up(60) and integrity.wrong_counts() == 0
