"""Holds on items, so that no two people work on one, and none is held for ever.

A person may have several tabs open. Each tab names the items that it lets go of.
"""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from reviewapp.models import Item, Project, State, User
from reviewapp.services.common import clock, prepared


class Tab(NamedTuple):
    """What one browser tab holds, by its own account."""

    own: Collection[int] | None = None  # None on loading a page, which may resume any own hold
    release: Collection[int] = ()
    keep: int | None = None  # the item that stays on its screen while the next is fetched


def free_for(user_id: int, now: datetime, own: Collection[int] | None = None) -> Q:
    """With `own`, what this person holds in other tabs is not free."""
    mine = Q(holder=user_id) if own is None else Q(holder=user_id, pk__in=own)
    return ~clock.lease_holds("held_until", settings.REVIEW_LEASE, now) | mine


def take(user: User, item_ids: Collection[int]) -> int:
    """Hold, or go on holding, those of these items that nobody else has. Returns how many."""
    return _take(user.pk, item_ids, timezone.now())


@prepared.update
def _take(user_id: int, item_ids: Collection[int], now: datetime) -> prepared.Change:
    waiting = Item.objects.filter(free_for(user_id, now), pk__in=item_ids, state=State.REVIEW)
    return waiting, {"holder": user_id, "held_until": now + settings.REVIEW_LEASE}


def held_by(user: User, project: Project) -> list[int]:
    """The items that this person last had open, in the order taken, even if the hold ran out."""
    held = Item.objects.filter(holder=user).values_list("held_until", "pk", "project_id")
    return [item_id for _, item_id, project_id in sorted(held) if project_id == project.pk]


def release(user: User, item_ids: Collection[int]) -> None:
    _release(user.pk, item_ids)


@prepared.update
def _release(user_id: int, item_ids: Collection[int]) -> prepared.Change:
    held = Item.objects.filter(pk__in=item_ids, holder=user_id)
    return held, {"holder": None, "held_until": None}
