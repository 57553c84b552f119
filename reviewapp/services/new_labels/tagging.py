"""Giving a taught label to the finished images, from their stored embeddings."""

import time
from base64 import b64decode
from contextlib import suppress

import numpy as np
from django.db import transaction
from scipy.special import expit

from reviewapp.models import Entry, Event, Field, Item, TaughtLabel
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import change_feed
from reviewapp.services.learning import retraining
from reviewapp.services.new_labels import entries, teaching
from reviewapp.services.review import apply_reviews
from reviewapp.services.sight import messages
from reviewapp.services.sight.index import stored_embeddings

CHUNK = 40  # small, because a reviewer's submit waits for the write lock


def start(label: Field) -> None:
    """Learn from the answers so far. The sweeper does the tagging, and replaces earlier tags."""
    now = teaching.standing(label)
    if now.obstacle:
        raise Refused(now.obstacle)
    reply = messages.ask(teaching.question("train", label, now))
    taught = {
        "weights": b64decode(reply["weights"]),
        "answers": len(now.answers),
        "tagged_through": 0,
        "position": change_feed.place_new(label.project),
    }
    TaughtLabel.objects.update_or_create(field=label, defaults=taught)
    with suppress(Refused):  # so that the project's own model knows the label for new images too
        retraining.request(label.project)


def tag_earlier_images(seconds: float = 5) -> None:
    """For about so long for each label."""
    for label in Field.objects.switched_on().filter(taught__isnull=False, project__removal=None):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and _has_work(label):
            _tag_next(label)
            time.sleep(0.005)  # lets a reviewer's submit take the write lock


def _has_work(label: Field) -> bool:
    last = change_feed.place_new(label.project)
    done = TaughtLabel.objects.filter(field=label, tagged_through=None, position__gte=last)
    return not done.exists()


@transaction.atomic
def _tag_next(label: Field) -> None:
    """First every finished image in order of id, and then each that finishes later."""
    taught = TaughtLabel.objects.select_for_update().get(field=label)
    if taught.tagged_through is None:
        events = list(change_feed.after(label.project, taught.position)[:CHUNK])
        ids = [event.item_id for event in events if event.kind == Event.Kind.DONE]
        taught.position = max((event.position or 0 for event in events), default=taught.position)
    else:
        # With the project in the query, SQLite would sort all of its items for each chunk.
        later = Item.objects.filter(pk__gt=taught.tagged_through).order_by("pk")
        ids = list(later.values_list("pk", flat=True)[:CHUNK])
        taught.tagged_through = max(ids, default=None)
    _tag(label, ids, np.frombuffer(taught.weights, np.float32))
    taught.save(update_fields=["tagged_through", "position"])


def _tag(label: Field, item_ids: list[int], weights: np.ndarray) -> None:
    items = teaching.to_be_tagged(label).filter(pk__in=item_ids).select_for_update().in_bulk()
    ids, vectors = stored_embeddings(items)
    if not len(ids):
        return
    tagged = Entry.objects.filter(item__in=items, field=label, value=True)
    before = set(tagged.values_list("item", flat=True))
    weights = weights.reshape(vectors.shape[1] + 1, -1)
    scores = expit(vectors @ weights[:-1] + weights[-1])
    entries.put(label, dict(zip(ids.tolist(), scores, strict=True)))
    changed = before ^ set(tagged.values_list("item", flat=True))
    for item in items.values():
        if item.pk in changed or item.revision:  # a checked image now has an unchecked label
            apply_reviews.update_state(item, apply_reviews.entries_of(item), item.pk in changed)
