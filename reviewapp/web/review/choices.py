"""What the screen offers for a choice field."""

from dataclasses import dataclass

from reviewapp.models import Field, Item
from reviewapp.schema.fields import Choice
from reviewapp.services.gate import confirmed_counts
from reviewapp.services.vendors import codings, records

MOST_EARLIER_ANSWERS = 500


@dataclass(frozen=True, slots=True)
class Offered:
    """All of it goes with the page, so that Enter never has to wait for a search."""

    choices: list[Choice]
    is_list: bool  # otherwise they are earlier answers, and any text is taken


def offered(field: Field) -> Offered:
    if listed := field.spec_with_choices.choices:
        return Offered(list(listed), True)
    answers = confirmed_counts.commonest(field.project, confirmed_counts.values_topic(field.name))
    texts = answers.values_list("text", flat=True)[:MOST_EARLIER_ANSWERS]
    return Offered(list(map(Choice, texts)), False)


def usual_codes(item: Item, field: Field) -> list[str]:
    """The vendor's default, then the codes that people have given its other documents."""
    vendor = records.find(item.project, item.vendor)
    known = codings.of(records.Scope(item.project, item.pk), vendor, field)
    return list(filter(None, [known.default, *(code for code, _ in known.counts)]))
