"""Conditions on stored times that stay right when the clock is set back."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone


def near_now(column: str, span: timedelta) -> Q:
    """Within `span` of now, either way. A later time was written before the clock was set back."""
    now = timezone.now()
    return Q(**{f"{column}__range": (now - span, now + span)})


def lease_holds(column: str, length: timedelta, now: datetime | None = None) -> Q:
    """The lease that ends at `column` is in force.

    One that ends much too late is not: the clock was set back, and its holder may long be gone.
    A prepared query must pass `now`.
    """
    now = now or timezone.now()
    return Q(**{f"{column}__gt": now, f"{column}__lte": now + 2 * length})
