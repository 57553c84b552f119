"""Replays a labelled set in order through the real services. Every document is answered in full,
and no model is retrained, so all that is gained comes from the confirmed documents."""

import io
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from django.db import transaction

from benchmarks.support.document_sets import FIELDS, labelled_documents
from reviewapp.confidence import snapping
from reviewapp.models import Entry, Item, Project, Review
from reviewapp.schema.engine import Content, RawScores
from reviewapp.schema.fields import Kind, Value
from reviewapp.schema.readings import DocumentText
from reviewapp.schema.values import fold, same_value
from reviewapp.services.intake import uploads
from reviewapp.services.projects import definitions, live_versions
from reviewapp.services.review import apply_reviews, reviews
from reviewapp.services.scoring import claims, pipeline

SURE = 0.95


def store(project: Project, name: str, text: DocumentText, raw: RawScores) -> Item:
    item, _ = uploads.add_file(project, name, io.BytesIO(name.encode()))
    claim = claims.take(Kind.DOCUMENTS)
    assert claim
    pipeline.store(
        claim, project.pk, {item.pk: (Content(text), {live_versions.live(project): raw})}
    )
    return Item.objects.get(pk=item.pk)


@transaction.atomic
def answer(item: Item, answers: dict[str, Value]) -> None:
    reviews.record(item, apply_reviews.entries_of(item), answers, Review(kind=Review.Kind.HISTORY))


def run(
    data: Path, name: str, cache: Path, history: Sequence[str], measured: Sequence[str]
) -> None:
    from worker import engine

    project = definitions.create("vendors", Kind.DOCUMENTS, FIELDS[name])
    seen: set[tuple[str, str]] = set()
    table: dict[str, Counter[str]] = defaultdict(Counter)
    for document in labelled_documents(data, name, cache, {*history, *measured}):
        text, answers = document.example.text, document.example.answers
        item = store(
            project, document.file, text, engine.predict(Content(text), FIELDS[name], None)
        )
        for entry in apply_reviews.entries_of(item):
            if (row := entry.field.name) not in answers:
                continue
            if (truth := answers[row]) and snapping.holds_names(entry.field.spec):
                key = row, fold(str(truth))
                row += ", returning" if key in seen else ", new"
                seen.add(key)
            if document.split in measured:
                table[row].update(_judged(entry, truth))
        answer(item, answers)
    columns = list(next(iter(table.values())))
    print("| Field |", " | ".join(columns), "|")
    for row, counts in sorted(table.items()):
        print(f"| {row} |", " | ".join(str(counts[column]) for column in columns), "|")


def _judged(entry: Entry, truth: Value) -> dict[str, int]:
    reading, field_type = entry.prediction.field_reading, entry.field.spec.type
    is_right = same_value(field_type, entry.predicted, truth)
    from_history = "matched" in entry.features or "habit" in entry.features
    is_sure = from_history and entry.confidence >= SURE
    return {
        "Values": 1,
        "Right as read": int(same_value(field_type, reading.value if reading else None, truth)),
        "Right": int(is_right),
        "From history": int(from_history),
        "Of those, wrong": int(from_history and not is_right),
        f"From history at {SURE:.0%} or more": int(is_sure),
        "Of these, wrong": int(is_sure and not is_right),
    }
