"""Recording the messages and logbook entries that files came from."""

from django.db import transaction
from django.db.models import Q, QuerySet

from reviewapp.models import Item, Origin
from reviewapp.schema.values import clean_text
from reviewapp.services.browsing import index
from reviewapp.services.common import prepared
from reviewapp.services.common.queries import descendants

LONGEST_TEXT = 500


@transaction.atomic
def record(item: Item, origin: Origin) -> None:
    """Add a copy of `origin` to the item, and to any that were split or moved from it.

    An entry or message that the item already has is brought up to date.
    """
    identity = {"kind": origin.kind, "external_id": _short(origin.external_id)}
    details = {
        "url": origin.url,
        "date": origin.date,
        "author": _short(origin.author),
        "title": _short(origin.title),
    }
    # Two logbooks can use one id. An entry whose link or date was corrected still has the other.
    same = Q(url=origin.url)
    if origin.kind == Origin.Kind.MAIL:  # a message never changes, and its id may be reused
        same = Q(**details)
    elif origin.external_id and origin.date:
        same |= Q(date=origin.date)
    family = [each.pk for each in (item, *descendants([item]))]
    for each in Item.objects.filter(pk__in=family, deleted_at=None).only("pk"):
        if not each.origins.filter(same, **identity).update(**details):
            each.origins.create(**identity, **details)
    index.refresh(family)


@prepared.objects
def first_three(item_id: int) -> QuerySet[Origin]:
    return Origin.objects.filter(item=item_id)[:3]


def inherit(item: Item, parent: Item) -> None:
    for origin in parent.origins.all():
        record(item, origin)


def _short(text: str) -> str:
    return clean_text(text)[:LONGEST_TEXT]
