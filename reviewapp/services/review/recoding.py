"""A choice that was taken from one vendor must not stay unseen when the vendor is corrected."""

from collections.abc import Mapping, Sequence

from reviewapp.models import Entry, Item
from reviewapp.schema.fields import Value
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import fold
from reviewapp.services.common.errors import InvalidAnswers
from reviewapp.services.vendors import codings, records


def usual_choices(item: Item, entries: Sequence[Entry], vendor_name: str) -> dict[str, str | None]:
    """By field name, what another vendor's document would get, where that can be predicted."""
    scope, vendor = records.Scope(item.project, item.pk), records.find(item.project, vendor_name)
    fields = [entry.field for entry in entries if entry.field.is_choice]
    guesses = {field.name: codings.of(scope, vendor, field).guess for field in fields}
    return {name: guess.code for name, guess in guesses.items() if guess}


def require(item: Item, entries: Sequence[Entry], answers: Mapping[str, Value]) -> None:
    """Raises InvalidAnswers for each unseen choice that the new vendor would not get too."""
    name = records.name_in(answers)
    if FieldRole.VENDOR not in answers or fold(name) == fold(item.vendor):
        return
    unseen = {
        entry.field.name: entry
        for entry in entries
        if entry.field.is_choice and entry.passed_gate and not (entry.waiting or entry.answered)
    }
    usual, problems = usual_choices(item, list(unseen.values()), name), {}
    for field, entry in unseen.items():
        if field not in answers and (field not in usual or usual[field] != entry.value):
            hint = f" “{name}” usually has {usual[field]}." if usual.get(field) else ""
            problems[field] = f"The vendor has changed, so confirm or change this.{hint}"
    if problems:
        raise InvalidAnswers(problems)
