"""Saving a review screen: only what the person dealt with, and only as they saw it."""

import copy
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.db import transaction

from reviewapp.models import Entry, Item, Review, State, User
from reviewapp.schema.fields import FieldType, Value
from reviewapp.services.common.errors import Conflict, InvalidAnswers, Refused
from reviewapp.services.gate import vendors
from reviewapp.services.review import apply_reviews, holds, parse_answers, reviews

BLIND_STAMP = "blind-"
UNTOUCHED = "Type the value, or “-” if it is not on this document."


@dataclass(frozen=True)
class Submission:
    values: Mapping[str, Value]  # every field on the screen
    key: str
    revision: int
    stamp: str
    seconds: float | None = None
    twin_seen: int | None = None
    ibans_checked: Sequence[str] = field(default_factory=list)


class Rerouted(Conflict):
    """The hold ran out, and a newer calibration has changed what this item asks."""


class NeedsALook(Conflict):
    """The answers raise a doubt that was not on the screen, or was not confirmed."""

    def __init__(self, twin: Item | None, ibans: list["ChangedIban"]) -> None:
        super().__init__(
            "This vendor's IBAN has changed. Confirm the new one before saving."
            if ibans
            else "With these values, this looks like a document that is already here."
        )
        self.twin, self.ibans = twin, ibans


@dataclass(frozen=True)
class ChangedIban:
    field: str
    new: str
    known: list[str]


def is_blind(item: Item) -> bool:
    return item.state == State.REVIEW and item.is_blind


def is_open_audit(item: Item) -> bool:
    return item.state == State.REVIEW and item.is_audit


def stamp_of(item: Item, entries: Sequence[Entry]) -> str:
    """Changes when rerouting, which leaves the revision alone, changes what is shown."""
    shown = [(entry.field_id, entry.waiting, is_blind(item) or entry.value) for entry in entries]
    return (BLIND_STAMP if is_blind(item) else "") + _digest(item.is_audit, shown)


def changed_ibans(
    item: Item, entries: Sequence[Entry], values: Mapping[str, Value]
) -> list[ChangedIban]:
    changed = []
    for entry in entries:
        new, vendor = values.get(entry.field.name), vendors.vendor_in(values)
        if entry.field.type == FieldType.IBAN and new and vendor:
            known = vendors.confirmed_ibans(item.project, vendor)
            if known and new not in known:
                changed.append(ChangedIban(entry.field.name, str(new), known))
    return changed


@transaction.atomic
def save(item_id: int, user: User, sent: Submission) -> None:
    # The same screen sent again with other values is a stale submit, not a doubled one.
    key = _digest(sent.key, sorted(sent.values.items()))
    try:
        item = reviews.lock(item_id, user, sent.revision)
    except Conflict as conflict:
        since = Review.objects.filter(item=item_id)[sent.revision :]
        if any(review.key == key for review in since):
            return
        if since and all(review.user_id == user.pk for review in since):
            raise Conflict("You have already answered this item, with other values.") from conflict
        raise
    entries = apply_reviews.entries_of(item)
    if sent.stamp != stamp_of(item, entries):
        raise Rerouted("This item was assessed again while you were away. Please check it again.")
    # Whoever undoes an answer may have looked at the finished item in between.
    blind = is_blind(item) and not item.reviews.filter(kind=Review.Kind.UNDO).exists()
    kind = reviews.kind_of_answer(item, saw_predictions=not blind)
    values = parse_answers.parse(item, entries, _dealt_with(item, entries, sent.values))
    _raise_new_doubts(item, entries, values, sent)
    review = Review(user=user, kind=kind, seconds=reviews.bounded(sent.seconds), key=key)
    reviews.record(item, entries, values, review)


def hold_again(item: Item, user: User, sent: Submission) -> None:
    """A rerouted item cannot be a blind audit for someone who has seen its predictions."""
    if holds.take(user, [item.pk]) and not sent.stamp.startswith(BLIND_STAMP):
        Item.objects.filter(pk=item.pk).update(is_blind=False)


def _dealt_with(
    item: Item, entries: Sequence[Entry], values: Mapping[str, Value]
) -> dict[str, Value]:
    typed = {
        name: values[name]
        for entry in entries
        if (name := entry.field.name) in values
        and (entry.waiting or values[name] != ("" if entry.value is None else entry.value))
    }
    if is_blind(item) and (empty := [name for name, text in typed.items() if text == ""]):
        raise InvalidAnswers(dict.fromkeys(empty, UNTOUCHED))
    if not typed:
        raise Refused("Nothing has been changed.")
    return typed


def _raise_new_doubts(
    item: Item, entries: Sequence[Entry], answered: Mapping[str, Value], sent: Submission
) -> None:
    values = {entry.field.name: entry.value for entry in entries} | dict(answered)
    vendors.describe(described := copy.copy(item), values)
    unchanged = (described.number_key, described.charge_key) == (item.number_key, item.charge_key)
    is_known = unchanged and item.twin_id in (None, sent.twin_seen)
    twin = None if is_known else vendors.twin_of(described)
    ibans = [
        changed
        for changed in changed_ibans(item, entries, values)
        if changed.new not in sent.ibans_checked
    ]
    if twin and twin.pk == sent.twin_seen:
        twin = None
    if twin or ibans:
        raise NeedsALook(twin, ibans)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
