"""Template filters for the review pages."""

from datetime import datetime

from django import template
from django.utils import timezone

from reviewapp.schema.fields import Value

register = template.Library()


@register.filter
def said(value: Value) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return "Not on this document" if value is None else value


@register.filter
def age(since: datetime) -> str:
    minutes = max(0, int((timezone.now() - since).total_seconds() // 60))
    if minutes < 120:
        return f"{minutes} min"
    return f"{minutes // 60} h" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days"
