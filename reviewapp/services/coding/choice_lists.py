"""Replacing a choice field's list."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from reviewapp.models import Field
from reviewapp.schema import choices as lists
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import Choice
from reviewapp.schema.label_sheets import InvalidTable
from reviewapp.schema.lists import MAX_BYTES
from reviewapp.services.common.errors import Refused
from reviewapp.services.learning import refitting
from reviewapp.services.projects import choices


def pasted(text: str) -> tuple[Choice, ...]:
    with _refusing():
        return lists.pasted(text)


def in_file(field: Field, file: IO[bytes]) -> tuple[Choice, ...]:
    with _refusing():
        found = lists.imported(file.read(MAX_BYTES + 1), [field.name, field.title])
    if not found:
        raise Refused("The file has no rows below its header.")
    return found


def replace(field: Field, listed: Sequence[Choice]) -> int:
    """Returns how many vendors have a default that is not on the new list, and so is not used."""
    choices.store(field, listed)
    refitting.recertify(field.project_id)  # so that waiting items are assessed again
    unlisted = field.vendor_defaults.exclude(value__in=field.choices.values("code"))
    return unlisted.count() if listed else 0


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except (InvalidValue, InvalidTable) as problem:
        raise Refused(str(problem)) from problem
