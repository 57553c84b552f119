"""Races that a database with real concurrency could lose, on whichever stack is under test."""

import io
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from django.db import connection
from PIL import Image

from reviewapp.models import Item
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import Kind
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import DocumentText, FieldReading
from reviewapp.services.exporting import batches
from reviewapp.services.intake import uploads
from reviewapp.services.operations import integrity
from reviewapp.services.projects import live_versions
from reviewapp.services.scoring import claims, pipeline
from tests.factories import answer, make_document
from worker.images import backbone, reading


def at_once(*actions):
    start = Barrier(len(actions))

    def run(action):
        try:
            start.wait()
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


@pytest.mark.django_db(transaction=True)
def test_copies_of_one_receipt_scored_at_once_are_all_caught(receipts):
    values = {"vendor": "Corner Shop", "date": "2024-03-01", "total": "9.00"}
    raw = {field.name: FieldReading(values.get(field.name), 0.9) for field in receipts.fields.all()}
    result = (Content(DocumentText([], [(1, 1)])), {live_versions.live(receipts): raw})
    for number in range(4):
        uploads.add_file(receipts, "scan.png", io.BytesIO(b"%d" % number))

    def score():
        claim = claims.take(Kind.DOCUMENTS)
        pipeline.store(claim, receipts.pk, {claim.ids[0]: result})

    at_once(*[score] * 4)
    assert Item.objects.filter(state="review").exclude(twin=None).count() == 3


@pytest.mark.django_db(transaction=True)
def test_answers_and_a_closing_batch_at_once_all_count(receipts, admin):
    items = [make_document(receipts, vendor=f"Corner Shop {n}", total="9.00") for n in range(6)]
    answer(items[0], admin)
    answering = [lambda item=item: answer(item, admin, tax="1.00") for item in items]
    at_once(*answering, lambda: batches.close(receipts, admin))
    assert receipts.counts.get(topic="word", key="corner").count == 6
    assert integrity.wrong_counts() == 0


def test_decoding_in_threads_as_on_a_gpu_keeps_each_result_with_its_file(monkeypatch):
    def picture(width):
        Image.new("RGB", (width, 40), (width, 0, 0)).save(saved := io.BytesIO(), "PNG")
        return saved.getvalue()

    monkeypatch.setattr(reading, "device", lambda: "cuda")

    def embed(images):
        assert [image.size for image in images] == [(backbone.SIDE,) * 2] * 34  # all at once
        return np.array([image.getpixel((0, 0)) for image in images])

    monkeypatch.setattr(backbone, "embed", embed)
    widths = range(40, 80)
    results = reading.read_images([picture(w) if w % 7 else b"junk" for w in widths], embed=True)
    found = [None if isinstance(each, UnreadableFile) else each.embedding[0] for each in results]
    assert found == [width if width % 7 else None for width in widths]
