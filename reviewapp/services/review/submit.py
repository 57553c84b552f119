"""Saving a review screen: only what the person dealt with, and only as they saw it."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from reviewapp.models import Entry, Item, Review, State, User
from reviewapp.project import locks
from reviewapp.schema.fields import FieldType, Value
from reviewapp.schema.reasons import NO_PREDICTION
from reviewapp.services.common.errors import Conflict, InvalidAnswers, Refused
from reviewapp.services.review import apply_reviews, confirmations, holds, reviews

BLIND_STAMP = "blind-"
UNTOUCHED = "Type the value, or “-” if it is not on this document."


@dataclass(frozen=True)
class Submission:
    values: Mapping[str, Value]  # every field on the screen
    key: str
    revision: int
    stamp: str
    seconds: float | None = None
    confirmed: confirmations.Confirmed = confirmations.NOTHING
    kept: Collection[str] = ()  # fields that did not wait, and were confirmed as they stand


class Rerouted(Conflict):
    """The hold ran out, and a newer calibration has changed what this item asks."""


def is_blind(item: Item) -> bool:
    return item.state == State.REVIEW and item.is_blind


def is_open_audit(item: Item) -> bool:
    return item.state == State.REVIEW and item.is_audit


def must_be_typed(item: Item, entry: Entry) -> bool:
    """Whether the field is empty only because the screen has no prediction to show."""
    unlearned = not NO_PREDICTION.isdisjoint(entry.reasons) and entry.field.type != FieldType.LABEL
    return entry.waiting and (is_blind(item) or unlearned)


def stamp_of(item: Item, entries: Sequence[Entry]) -> str:
    """Changes when rerouting, which leaves the revision alone, changes what is shown."""
    shown = [(entry.field_id, entry.waiting, is_blind(item) or entry.value) for entry in entries]
    return (BLIND_STAMP if is_blind(item) else "") + _digest(item.is_audit, shown)


@locks.in_project(reviews.project_of)
def save(item_id: int, user: User, sent: Submission) -> None:
    # The same screen sent again with other values is a stale submit, not a doubled one.
    key = _digest(sent.key, sorted(sent.values.items()))
    try:
        item = reviews.lock(item_id, user, sent.revision)
    except Conflict:
        if Review.objects.filter(item=item_id, key=key).exists():
            return
        raise
    entries = apply_reviews.entries_of(item)
    if sent.stamp != stamp_of(item, entries):
        raise Rerouted("This item was assessed again while you were away. Please check it again.")
    # Whoever undoes an answer may have looked at the finished item in between.
    blind = is_blind(item) and not item.reviews.filter(kind=Review.Kind.UNDO).exists()
    kind = reviews.kind_of_answer(item, saw_predictions=not blind)
    review = Review(user=user, kind=kind, seconds=reviews.bounded(sent.seconds), key=key)
    reviews.answer(item, entries, _dealt_with(item, entries, sent), review, sent.confirmed)


def hold_again(item: Item, user: User, sent: Submission) -> None:
    """A rerouted item cannot be a blind audit for someone who has seen its predictions."""
    if holds.take(user, [item.pk]) and not sent.stamp.startswith(BLIND_STAMP):
        Item.objects.filter(pk=item.pk).update(is_blind=False)


def _dealt_with(item: Item, entries: Sequence[Entry], sent: Submission) -> dict[str, Value]:
    values = sent.values
    typed = {
        name: values[name]
        for entry in entries
        if (name := entry.field.name) in values
        and (
            entry.waiting
            or name in sent.kept
            or values[name] != ("" if entry.value is None else entry.value)
        )
    }
    unfilled = [entry.field.name for entry in entries if must_be_typed(item, entry)]
    if empty := [name for name in unfilled if typed.get(name) == ""]:
        raise InvalidAnswers(dict.fromkeys(empty, UNTOUCHED))
    if not typed:
        raise Refused("Nothing has been changed.")
    return typed


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
