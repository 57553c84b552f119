"""In how many reviewed items each word, and each confirmed value of a field, was seen.

What an item adds to the counts follows from its answers alone. Changing, undoing or deleting them
replaces it, so an item counts once and the counts can always be rebuilt.
"""

from collections.abc import Iterable, Sequence

from django.db import connection
from django.db.models import QuerySet
from rapidfuzz import fuzz

from reviewapp.confidence.evidence import word_key
from reviewapp.models import Count, Entry, Item, Project, Reading
from reviewapp.schema.fields import FieldType
from reviewapp.schema.values import fold, same_value
from reviewapp.services.common import bulk
from reviewapp.services.vendors.records import Scope

WORDS = "word"
LONGEST_KEY = 200
MISREAD_SIMILARITY = 60

Counted = dict[tuple[str, str], str]  # (topic, key): text

ADD = f"""
    INSERT INTO {Count._meta.db_table} (project_id, topic, key, text, count)
    VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (project_id, topic, key)
    DO UPDATE SET count = {Count._meta.db_table}.count + excluded.count
"""


def values_topic(field_name: str) -> str:
    return f"value:{field_name}"


def commonest(project: Project, topic: str) -> QuerySet[Count]:
    return project.counts.filter(topic=topic).order_by("-count")


def frequencies(scope: Scope, words: Iterable[str]) -> dict[str, int]:
    """Without what the scope's own item added."""
    keys = {word_key(word) for word in words}
    found = dict(scope.project.counts.filter(topic=WORDS, key__in=keys).values_list("key", "count"))
    for counted in Reading.objects.filter(pk=scope.own_item).values_list("counted", flat=True):
        for topic, key in counted:
            if topic == WORDS and key in found:
                found[key] -= 1
    return found


def counted_for(item: Item, entries: Sequence[Entry]) -> Counted:
    """The words and values that an item's answers confirm."""
    answered = [entry for entry in entries if entry.answered]
    if item.closure or not answered:
        return {}
    counted: Counted = {}
    texts = {position: [word.text] for position, word in enumerate(item.reading.content.text.words)}
    for entry in answered:
        if entry.value is None or entry.field.is_table:
            continue
        field, value = entry.field.spec, entry.value
        text = ("yes" if value else "no") if isinstance(value, bool) else value
        key = fold(text) if field.type == FieldType.TEXT else text
        counted[values_topic(field.name), key] = text
        reading = entry.prediction.field_reading
        if reading and not same_value(field.type, reading.value, value):
            # Words that were read well but belong elsewhere are still words of this document.
            if fuzz.ratio(fold(reading.value or ""), fold(text)) >= MISREAD_SIMILARITY:
                texts |= {position: [] for position in reading.words}
            texts[-entry.field_id] = text.split()
    keys = {word_key(text) for group in texts.values() for text in group}
    counted |= {(WORDS, key): key for key in keys if key}
    return {name: text for name, text in counted.items() if len(name[1]) <= LONGEST_KEY}


def replace(project_id: int, reading: Reading, counted: Counted) -> None:
    """Replace what an item adds. Call it inside the transaction that changed its answers."""
    before = {(topic, key) for topic, key in reading.counted}
    added, removed = counted.keys() - before, before - counted.keys()
    if not added and not removed:
        return
    # In one order everywhere, so that two transactions cannot deadlock.
    rows = [
        (project_id, *name, counted.get(name, ""), 1 if name in added else -1)
        for name in sorted(added | removed)
    ]
    with connection.cursor() as cursor:
        cursor.executemany(ADD, rows)
    if removed:
        topics = {topic for topic, _ in removed}
        Count.objects.filter(project_id=project_id, topic__in=topics, count__lte=0).delete()
    reading.counted = sorted(counted)
    bulk.update(Reading, {reading.pk: {"counted": reading.counted}}, key="item_id")
