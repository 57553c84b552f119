"""Whether the stored files and the counts are what the rest of the database says they are."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from reviewapp.models import Count, Decision, Entry, Extractor, Item, Reading, Review, State
from reviewapp.project.snapshot import snapshot
from reviewapp.services.common import storage
from reviewapp.services.common.queries import ids_in
from reviewapp.services.gate import confirmed_counts, vendors


class Stored(NamedTuple):
    name: str
    item_id: int  # 0 for a model's weights
    sha256: str = ""  # where it is known
    is_needed: bool = True  # a part has no file until a worker cuts it out

    def matches(self, data: bytes) -> bool:
        return not self.sha256 or hashlib.sha256(data).hexdigest() == self.sha256


def stored_files(items: QuerySet[Item]) -> Iterator[Stored]:
    """These items' files, and every trained model."""
    for name in set(Extractor.objects.exclude(weights="").values_list("weights", flat=True)):
        yield Stored(name, 0, PurePath(name).stem)
    for ids in ids_in(items.exclude(state=State.DELETED)):
        shown = dict(Reading.objects.filter(pk__in=ids).values_list("pk", "previews"))
        for item in Item.objects.filter(pk__in=ids).only("project_id", "sha256", "part"):
            sha256, is_cut = ("", item.pk in shown) if item.part else (item.sha256, True)
            yield Stored(storage.original_name(item), item.pk, sha256, is_cut)
            for page in range(len(shown.get(item.pk, []))):
                yield Stored(storage.preview_name(item, page), item.pk)


def was_deleted(stored: Stored) -> bool:
    with transaction.atomic():  # waits for a deletion that has removed the file but not committed
        return Item.objects.filter(pk=stored.item_id, state=State.DELETED).exists()


def fault_of(stored: Stored) -> str | None:
    try:
        return None if stored.matches(storage.read(stored.name)) else f"{stored.name} has changed"
    except FileNotFoundError:
        return f"{stored.name} is missing" if stored.is_needed and not was_deleted(stored) else None


def lessons() -> Iterator[tuple[Item, confirmed_counts.Lesson]]:
    """What each item teaches, worked out afresh from its decisions."""
    needed = ("item", "field", "predicted", "prediction__reading")
    with_readings = Entry.objects.select_related("prediction").only(*needed)
    entries = Prefetch("entries", with_readings.prefetch_related("field"))
    for ids in ids_in(Item.objects.filter(revision__gt=0, reading__isnull=False)):
        standing = Review.objects.filter(item__in=ids, undone_by=None)
        closed = set(standing.filter(kind=Review.Kind.CLOSE).values_list("item_id", flat=True))
        answers: dict[int, dict] = defaultdict(dict)
        decisions = Decision.objects.filter(review__in=standing).order_by("pk")
        for item_id, field_id, value in decisions.values_list("review__item", "field", "value"):
            answers[item_id][field_id] = value
        for item in Item.objects.filter(pk__in=ids).prefetch_related("reading", entries):
            own, given = list(item.entries.all()), answers[item.pk]
            for entry in own:
                entry.answered = entry.field_id in given
                entry.value = given.get(entry.field_id, entry.predicted)
            vendor = vendors.vendor_in({entry.field.name: entry.value for entry in own})[:500]
            words = item.reading.content.text.words
            yield item, {} if item.pk in closed else confirmed_counts.lesson_of(own, words, vendor)


def wrong_counts() -> int:
    """How many counts differ from a rebuild. Reviewing can go on meanwhile."""
    with snapshot():
        expected = Counter((item.project_id, *key) for item, lesson in lessons() for key in lesson)
        stored = Count.objects.values_list("project", "topic", "key", "count")
        for project_id, topic, key, count in stored:
            expected[project_id, topic, key] -= count
    return sum(map(bool, expected.values()))


@transaction.atomic
def rebuild_counts() -> None:
    Count.objects.all().delete()
    Reading.objects.exclude(lesson=[]).update(lesson=[])
    for item, lesson in lessons():
        confirmed_counts.teach(item.project_id, item.reading, lesson)
