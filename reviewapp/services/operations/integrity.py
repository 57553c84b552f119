"""Whether the stored files and the counts are what the rest of the database says they are."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from reviewapp.models import (
    ConfirmedDocument,
    Count,
    Entry,
    Extractor,
    Item,
    Reading,
    Review,
    State,
)
from reviewapp.project.snapshot import snapshot
from reviewapp.services.common import storage
from reviewapp.services.common.queries import ids_in
from reviewapp.services.gate import confirmed_counts
from reviewapp.services.review import apply_reviews

REBUILT_TOGETHER = 100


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


def _answered(ids: Sequence[int]) -> Iterator[tuple[Item, list[Entry]]]:
    """These items with their entries, whose answers are worked out afresh from the reviews."""
    standing = Review.objects.filter(undone_by=None).prefetch_related("decisions")
    entries = Entry.objects.select_related("prediction").prefetch_related("field")
    related = ("project", "reading", Prefetch("entries", entries), Prefetch("reviews", standing))
    for item in Item.objects.filter(pk__in=ids).order_by("pk").prefetch_related(*related):
        own, reviews = list(item.entries.all()), list(item.reviews.all())
        decisions = [decision for review in reviews for decision in review.decisions.all()]
        apply_reviews.take_answers(item, own, reviews, decisions)
        yield item, own


def _all_answered() -> Iterator[tuple[Item, list[Entry]]]:
    for ids in ids_in(Item.objects.filter(revision__gt=0, reading__isnull=False)):
        yield from _answered(ids)


def wrong_counts() -> int:
    """How many counts differ from a rebuild. Reviewing can go on meanwhile."""
    with snapshot():
        expected = Counter(
            (item.project_id, *key)
            for item, entries in _all_answered()
            for key in confirmed_counts.counted_for(item, entries)
        )
        stored = Count.objects.values_list("project", "topic", "key", "count")
        for project_id, topic, key, count in stored:
            expected[project_id, topic, key] -= count
    return sum(map(bool, expected.values()))


@transaction.atomic
def rebuild_counts() -> None:
    """Vendors' records are brought in line too. What admins did to them stays."""
    Count.objects.all().delete()
    Reading.objects.exclude(counted=[]).update(counted=[])
    for item, entries in _all_answered():
        apply_reviews.learn_from(item, entries)


def rebuild_outdated() -> None:
    """Learn again from the items that a migration has marked. It can be stopped and resumed."""
    outdated = ConfirmedDocument.objects.filter(is_outdated=True).order_by("item_id")
    while ids := list(outdated.values_list("item_id", flat=True)[:REBUILT_TOGETHER]):
        with transaction.atomic():
            for item, entries in _answered(ids):
                apply_reviews.learn_from(item, entries)
            outdated.filter(item__in=ids).delete()  # nothing was left to learn from these
