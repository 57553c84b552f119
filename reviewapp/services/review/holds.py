"""Leases on reviewing, so that no two people work on one item and none is held for ever."""

from collections.abc import Collection

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from reviewapp.models import Item, Project, State, User


def free_for(user: User) -> Q:
    return Q(held_until=None) | Q(held_until__lte=timezone.now()) | Q(holder=user)


def take(user: User, item_ids: Collection[int]) -> int:
    """Hold, or go on holding, those of these items that nobody else has. Returns how many."""
    waiting = Item.objects.filter(free_for(user), pk__in=item_ids, state=State.REVIEW)
    return waiting.update(holder=user, held_until=timezone.now() + settings.REVIEW_LEASE)


def held_by(user: User, project: Project) -> list[int]:
    """The items that this person last had open, whether or not the lease has run out."""
    held = Item.objects.filter(holder=user).values_list("pk", "project_id")
    return [item_id for item_id, project_id in held if project_id == project.pk]


def release(user: User, item_ids: Collection[int]) -> None:
    Item.objects.filter(pk__in=item_ids, holder=user).update(holder=None, held_until=None)


def keep_only(user: User, project: Project, item_ids: Collection[int]) -> None:
    if others := set(held_by(user, project)).difference(item_ids):
        release(user, others)
