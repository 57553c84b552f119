"""The lists of choice fields."""

from collections.abc import Collection, Sequence

from django.db import transaction

from reviewapp.models import Field, ListedChoice
from reviewapp.schema.choices import Lookup
from reviewapp.schema.fields import Choice


@transaction.atomic
def store(field: Field, choices: Sequence[Choice]) -> None:
    """In place of the list that it had. Finished items keep their values."""
    field.choices.all().delete()
    ListedChoice.objects.bulk_create(
        ListedChoice(field=field, code=code, name=name) for code, name in choices
    )


def code_of(field: Field, text: str) -> str:
    """Raises InvalidValue if the field has a list, and the text means nothing on it."""
    if field.choices.filter(code=text).exists():
        return text
    return Lookup(field.spec_with_choices.choices).code_of(text)


def allowed(field: Field, codes: Collection[str | None]) -> set[str | None]:
    """Those of these codes that the field can have now."""
    if not field.choices.exists():
        return set(codes)
    listed = field.choices.filter(code__in=list(filter(None, codes)))
    return {None, *listed.values_list("code", flat=True)}
