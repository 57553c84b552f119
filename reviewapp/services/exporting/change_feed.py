"""A project's events in one order that never changes, so that a cursor misses none.

Ids will not do: a transaction can take a low id and commit after a higher one has been read. So
events are given their positions once they are committed, by one transaction at a time.
"""

from django.db import transaction
from django.db.models import F, Max, Min, QuerySet

from reviewapp.models import Event, Project


def place_new(project: Project) -> int:
    """Give committed events their positions, and return the last position given."""
    unplaced = project.events.filter(position=None)
    if unplaced.exists():
        with transaction.atomic():
            Project.objects.select_for_update(no_key=True).get(pk=project.pk)
            if (first := unplaced.aggregate(first=Min("pk"))["first"]) is not None:
                shift = _last_position(project) + 1 - first
                unplaced.filter(pk__gte=first).update(position=F("pk") + shift)
    return _last_position(project)


def _last_position(project: Project) -> int:
    return project.events.aggregate(last=Max("position"))["last"] or 0


def after(project: Project, position: int) -> QuerySet[Event]:
    last = place_new(project)
    return project.events.filter(position__gt=position, position__lte=last).order_by("position")
