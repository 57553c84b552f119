"""Template filters for the review pages."""

from datetime import datetime

from django import template
from django.utils import timezone

from reviewapp.schema.fields import FieldType, Value
from reviewapp.schema.values.dates import date_readings

register = template.Library()


@register.filter
def said(value: Value) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return "Not on this document" if value is None else value


@register.filter
def spelled(value: str, field_type: str) -> str:
    """A date with its month in words, since 09-07 and 07-09 look alike."""
    days = date_readings(value) if value and field_type == FieldType.DATE else ()
    return f"{days[0].day} {days[0]:%B %Y}" if days else value


@register.filter
def age(since: datetime) -> str:
    minutes = max(0, int((timezone.now() - since).total_seconds() // 60))
    if minutes < 120:
        return f"{minutes} min"
    return f"{minutes // 60} h" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days"
