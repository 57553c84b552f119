"""Items with chosen raw scores, put through the real intake, scoring and review services."""

import io
import itertools

import numpy as np
from PIL import Image, ImageDraw

from reviewapp.models import Item, User
from reviewapp.schema.arithmetic import with_arithmetic
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import Kind
from reviewapp.schema.readings import (
    CellReading,
    DocumentText,
    FieldReading,
    Preview,
    RowReading,
    Word,
)
from reviewapp.services.common import storage
from reviewapp.services.intake import uploads
from reviewapp.services.projects import live_versions
from reviewapp.services.review import confirmations, reviews
from reviewapp.services.scoring import claims, pipeline
from worker import engine

PASSWORD = "a long test password"
serial = itertools.count(1)


def make_user(name, role="reviewer", projects=()):
    user = User.objects.create_user(name, password=PASSWORD, role=role)
    user.projects.set(projects)
    return user


def make_document(project, *, sure=0.99, ocr=1.0, readings=None, intake_options=None, **values):
    """A scored one-page document that prints each value on a line of its own.

    `sure` is the model's confidence, or a dict of it by field. `readings` holds further
    FieldReading attributes by field. A field with no value is read as absent. A table's value
    is its rows.
    """
    words, raw = [], {}
    for line, field in enumerate(project.fields.all()):
        value = values.get(field.name)
        confidence = sure.get(field.name, 0.99) if isinstance(sure, dict) else sure
        if field.is_table:
            rows = [_row(field, row, confidence, words) for row in value or ()]
            table = FieldReading(
                None, confidence, rows=rows, **(readings or {}).get(field.name, {})
            )
            raw[field.name] = with_arithmetic(field.spec, table, values)
            continue
        start, top = len(words), 0.05 + line * 0.08
        for column, text in enumerate((value or "").split()):
            words.append(
                Word(text, 0, (0.1 + column * 0.2, top, 0.28 + column * 0.2, top + 0.04), line, ocr)
            )
        positions = list(range(start, len(words)))
        extra = (readings or {}).get(field.name, {})
        signals = dict.fromkeys(("value_probability", "margin"), confidence)
        reading = {"words": positions, "word_confidences": [confidence] * len(positions)}
        reading |= {"signals": signals} | extra
        raw[field.name] = FieldReading(**{"value": value, "model_confidence": confidence} | reading)
    content = Content(DocumentText(words, [(400, 500)]), previews=[_preview(words)])
    return _store(project, content, raw, intake_options)


def _row(field, row, confidence, words):
    """Prints the row's cells, by adding them to `words`."""
    cells, top = {}, 0.6 + len(words) % 90 * 0.004
    for at, column in enumerate(field.spec.columns):
        text = row.get(column.name)
        cells[column.name] = CellReading(text, confidence, [len(words)] if text else [])
        if text:
            box = (0.05 + at * 0.22, top, 0.25 + at * 0.22, top + 0.015)
            words.append(Word(text, 0, box, 100 + len(words)))
    return RowReading(cells)


def make_image(project, scores=None, intake_options=None):
    """A scored image. `scores` gives a label one score or all 100; other labels get a clear no."""
    raw = {
        field.name: np.broadcast_to((scores or {}).get(field.name, 0.01), 100)
        for field in project.fields.all()
    }
    content = Content(DocumentText([], [(400, 500)]), np.ones(8), [_preview([])])
    return _store(project, content, raw, intake_options)


def make_embedded(project, embedding):
    """An image that the project's real heads score."""
    content = Content(DocumentText([], [(400, 500)]), embedding, [_preview([])])
    return _store(project, content, None, None)


def answer(item, user, *, blind=False, seconds=5, **changes):
    """Confirm every waiting value, apart from `changes`."""
    waiting = {entry.field.name: entry.value for entry in item.entries.filter(waiting=True)}
    return reviews.submit(
        item.pk,
        user,
        waiting | changes,
        seconds=seconds,
        saw_predictions=not blind,
        confirmed=confirmations.EVERYTHING,
    )


def accept_by_hand(project, threshold=0.9):
    """Accept values whose raw score reaches the threshold, and draw no audits."""
    score = "model" if project.has_documents else "ensemble"
    project.fields.update(manual_threshold=threshold, manual_score=score)
    type(project).objects.filter(pk=project.pk).update(audit_floor=1e-12)


def _preview(words):
    page, data = Image.new("L", (400, 500), "white"), io.BytesIO()
    for word in words:
        ImageDraw.Draw(page).text((word.box[0] * 400, word.box[1] * 500), word.text, font_size=15)
    page.save(data, "PNG", compress_level=1)
    return Preview(data.getvalue(), "image/png", 400, 500)


def _store(project, content, raw, intake_options):
    number = next(serial)
    options = {"name": f"file-{number}.png", "file": io.BytesIO(b"%d" % number)}
    item, _ = uploads.add_file(project, **options | (intake_options or {}))
    storage.write(storage.preview_name(item, 0), content.previews[0].data)
    claim = claims.take(Kind(project.kind))
    specs = [field.spec for field in project.fields.all()]
    by_extractor = {
        each: raw or engine.predict(content, specs, storage.weights(each.weights))
        for each in live_versions.running(project)
    }
    pipeline.store(claim, project.pk, {item.pk: (content, by_extractor)})
    return Item.objects.get(pk=item.pk)
