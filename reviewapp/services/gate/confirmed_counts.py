"""What people's answers teach: word frequencies, confirmed values and vendors' habits.

An item's lesson follows from its answers alone. Changing, undoing or deleting them replaces the
lesson, so an item counts once and the counts can always be rebuilt.
"""

from collections.abc import Iterable, Sequence

from django.db import connection
from django.db.models import QuerySet
from rapidfuzz import fuzz

from reviewapp.confidence.evidence import word_key
from reviewapp.models import Count, Entry, Project, Reading
from reviewapp.schema.fields import FieldType
from reviewapp.schema.readings import Word
from reviewapp.schema.values import fold, same_value
from reviewapp.schema.values.dates import order_shown_by

WORDS = "word"
LONGEST_KEY = 200
MISREAD_SIMILARITY = 60

Lesson = dict[tuple[str, str], str]  # (topic, key): text

ADD = f"""
    INSERT INTO {Count._meta.db_table} (project_id, topic, key, text, count)
    VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (project_id, topic, key)
    DO UPDATE SET count = {Count._meta.db_table}.count + excluded.count
"""


def values_topic(field_name: str) -> str:
    return f"value:{field_name}"


def ibans_topic(vendor: str) -> str:
    return f"iban:{fold(vendor)[:LONGEST_KEY]}"


def date_order_topic(vendor: str) -> str:
    return f"date-order:{fold(vendor)[:LONGEST_KEY]}"


def commonest(project: Project, topic: str) -> QuerySet[Count]:
    return project.counts.filter(topic=topic).order_by("-count")


def frequencies(project: Project, words: Iterable[str]) -> dict[str, int]:
    keys = {word_key(word) for word in words}
    return dict(project.counts.filter(topic=WORDS, key__in=keys).values_list("key", "count"))


def lesson_of(entries: Sequence[Entry], words: Sequence[Word], vendor: str) -> Lesson:
    answered = [entry for entry in entries if entry.answered]
    if not answered:
        return {}
    lesson: Lesson = {}
    texts = {position: [word.text] for position, word in enumerate(words)}
    for entry in answered:
        if entry.value is None:
            continue
        field, value = entry.field.spec, entry.value
        text = ("yes" if value else "no") if isinstance(value, bool) else value
        lesson[values_topic(field.name), fold(text) if field.type == FieldType.TEXT else text] = (
            text
        )
        if (reading := entry.prediction.field_reading) is None:
            continue
        if not same_value(field.type, reading.value, value):
            # Words that were read well but belong elsewhere are still words of this document.
            if fuzz.ratio(fold(reading.value or ""), fold(text)) >= MISREAD_SIMILARITY:
                texts |= {position: [] for position in reading.words}
            texts[-entry.field_id] = text.split()
        if vendor and field.type == FieldType.IBAN:
            lesson[ibans_topic(vendor), text] = text
        if vendor and field.type == FieldType.DATE:
            printed = " ".join(words[position].text for position in reading.words)
            if order := order_shown_by(printed, text):
                lesson[date_order_topic(vendor), order] = order
    keys = {word_key(text) for group in texts.values() for text in group}
    lesson |= {(WORDS, key): key for key in keys if key}
    return {(topic, key): text for (topic, key), text in lesson.items() if len(key) <= LONGEST_KEY}


def teach(project_id: int, reading: Reading, lesson: Lesson) -> None:
    """Replace what an item has taught. Call it inside the transaction that changed its answers."""
    before = {(topic, key) for topic, key in reading.lesson}
    added, removed = lesson.keys() - before, before - lesson.keys()
    if not added and not removed:
        return
    # In one order everywhere, so that two transactions cannot deadlock.
    rows = [
        (project_id, *name, lesson.get(name, ""), 1 if name in added else -1)
        for name in sorted(added | removed)
    ]
    with connection.cursor() as cursor:
        cursor.executemany(ADD, rows)
    if removed:
        topics = {topic for topic, _ in removed}
        Count.objects.filter(project_id=project_id, topic__in=topics, count__lte=0).delete()
    reading.lesson = sorted(lesson)
    reading.save(update_fields=["lesson"])
