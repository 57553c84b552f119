"""Holds on items, so that no two people work on one, and none is held for ever.

A person may have several tabs open. Each tab names the items that it lets go of.
"""

from collections.abc import Collection
from typing import NamedTuple

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from reviewapp.models import Item, Project, State, User
from reviewapp.services.common import clock


class Tab(NamedTuple):
    """What one browser tab holds, by its own account."""

    own: Collection[int] | None = None  # None on loading a page, which may resume any own hold
    release: Collection[int] = ()
    keep: int | None = None  # the item that stays on its screen while the next is fetched


def free_for(user: User, own: Collection[int] | None = None) -> Q:
    """With `own`, what this person holds in other tabs is not free."""
    mine = Q(holder=user) if own is None else Q(holder=user, pk__in=own)
    return ~clock.lease_holds("held_until", settings.REVIEW_LEASE) | mine


def take(user: User, item_ids: Collection[int]) -> int:
    """Hold, or go on holding, those of these items that nobody else has. Returns how many."""
    waiting = Item.objects.filter(free_for(user), pk__in=item_ids, state=State.REVIEW)
    return waiting.update(holder=user, held_until=timezone.now() + settings.REVIEW_LEASE)


def held_by(user: User, project: Project) -> list[int]:
    """The items that this person last had open, in the order taken, even if the hold ran out."""
    held = Item.objects.filter(holder=user).values_list("held_until", "pk", "project_id")
    return [item_id for _, item_id, project_id in sorted(held) if project_id == project.pk]


def release(user: User, item_ids: Collection[int]) -> None:
    if item_ids:
        Item.objects.filter(pk__in=item_ids, holder=user).update(holder=None, held_until=None)
