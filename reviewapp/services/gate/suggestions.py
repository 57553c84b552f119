"""Confirmed values to offer while a person types. They give away no prediction."""

from django.db.models import Case, When

from reviewapp.confidence import snapping
from reviewapp.confidence.likeness import plain
from reviewapp.models import Field
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import fold
from reviewapp.services.gate import confirmed_counts
from reviewapp.services.vendors import records

MOST = 6


def for_typed(field: Field, typed: str) -> list[str]:
    """Those that begin with the text come first."""
    if not fold(typed) or not snapping.holds_names(field.spec):
        return []
    if field.name == FieldRole.VENDOR:
        rank = Case(When(search_text__startswith=plain(typed), then=0), default=1)
        vendors = records.search(field.project, typed).order_by(rank, "name")
        return list(vendors.values_list("name", flat=True)[:MOST])
    values = confirmed_counts.commonest(field.project, confirmed_counts.values_topic(field.name))
    rank = Case(When(key__startswith=fold(typed), then=0), default=1)
    found = values.filter(key__contains=fold(typed)).order_by(rank, "-count", "key")
    return list(found.values_list("text", flat=True)[:MOST])
