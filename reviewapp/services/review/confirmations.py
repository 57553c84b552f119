"""The two things that an answer must confirm outright: a changed IBAN, and a likely duplicate."""

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from reviewapp.models import Entry, Item, User
from reviewapp.schema.fields import FieldType, Value
from reviewapp.services.accounts import access
from reviewapp.services.common.errors import Conflict
from reviewapp.services.gate import duplicates
from reviewapp.services.vendors import records

HIDDEN_TWIN = 0  # stands for the id of a twin in a project that is closed to the person


@dataclass(frozen=True)
class Confirmed:
    """What the person has checked."""

    ibans: Collection[str] = ()
    different_from: int | None = None  # the twin that they were shown
    any_iban: bool = False
    any_twin: bool = False


NOTHING = Confirmed()
EVERYTHING = Confirmed(any_iban=True, any_twin=True)  # for simulated reviewers


@dataclass(frozen=True)
class ChangedIban:
    field: str
    new: str
    known: list[str]


class NeedsConfirmation(Conflict):
    def __init__(self, twin: Item | None, ibans: list[ChangedIban]) -> None:
        sentences = []
        if ibans:
            sentences.append("This vendor's IBAN has changed. Confirm the new one before saving.")
        if twin:
            sentences.append("With these values, this looks like a document that is already here.")
        super().__init__(" ".join(sentences))
        self.twin, self.ibans = twin, ibans


def changed_ibans(
    item: Item, entries: Sequence[Entry], values: Mapping[str, Value]
) -> list[ChangedIban]:
    changed = []
    for entry in entries:
        new, vendor = values.get(entry.field.name), records.name_in(values)
        if entry.field.type == FieldType.IBAN and new and vendor:
            known = records.ibans(records.Scope(item.project), records.find(item.project, vendor))
            if known and new not in known:
                changed.append(ChangedIban(entry.field.name, str(new), known))
    return changed


def require(
    item: Item,
    entries: Sequence[Entry],
    answers: Mapping[str, Value],
    user: User | None,
    confirmed: Confirmed,
) -> bool:
    """Raises NeedsConfirmation. Returns whether the item has a twin that was found to differ."""
    values = {entry.field.name: entry.value for entry in entries} | dict(answers)
    final = [entry for entry in entries if entry.field.name in answers or not entry.waiting]
    checked = {"".join(iban.split()).upper() for iban in confirmed.ibans}
    ibans = [] if confirmed.any_iban else changed_ibans(item, final, values)
    ibans = [iban for iban in ibans if iban.new not in checked]
    twin = _twin_with(item, values)
    unconfirmed = twin if twin and not _is_dismissed(twin, item, user, confirmed) else None
    if unconfirmed or ibans:
        raise NeedsConfirmation(unconfirmed, ibans)
    return twin is not None


def _twin_with(item: Item, values: Mapping[str, Value]) -> Item | None:
    duplicates.describe(answered := copy.copy(item), values)
    if duplicates.keys_of(answered) != duplicates.keys_of(item):
        return duplicates.twin_of(answered, values)
    return item.twin if item.twin and not (item.twin.closure or item.twin.deleted_at) else None


def _is_dismissed(twin: Item, item: Item, user: User | None, confirmed: Confirmed) -> bool:
    if confirmed.any_twin or (item.twin_dismissed and item.twin_id == twin.pk):
        return True
    if confirmed.different_from == HIDDEN_TWIN and user:
        return not access.find_item(user, twin.pk)
    return confirmed.different_from == twin.pk
