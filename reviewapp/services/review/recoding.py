"""A choice that was taken from one vendor must not stay unseen when the vendor is corrected."""

from collections.abc import Mapping, Sequence

from reviewapp.models import Entry, Item
from reviewapp.schema.fields import Value
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import fold
from reviewapp.services.common.errors import InvalidAnswers
from reviewapp.services.vendors import codings, records


def require(item: Item, entries: Sequence[Entry], answers: Mapping[str, Value]) -> None:
    """Raises InvalidAnswers for each such choice, unless the new vendor would get it too."""
    name = records.name_in(answers)
    if FieldRole.VENDOR not in answers or fold(name) == fold(item.vendor):
        return
    problems = {}
    for entry in entries:
        is_seen = entry.waiting or entry.answered or entry.field.name in answers
        if not entry.field.is_choice or is_seen or not entry.passed_gate:
            continue
        scope, vendor = records.Scope(item.project, item.pk), records.find(item.project, name)
        usual = codings.of(scope, vendor, entry.field).guess
        if usual is None or usual.code != entry.value:
            hint = f" “{vendor}” usually has {usual.code}." if usual and usual.code else ""
            problems[entry.field.name] = f"The vendor has changed, so confirm or change this.{hint}"
    if problems:
        raise InvalidAnswers(problems)
