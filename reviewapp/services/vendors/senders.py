"""The vendor whose documents an e-mail's sender has sent before."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from reviewapp.models import ConfirmedDocument, Origin, Project
from reviewapp.services.common import prepared
from reviewapp.services.vendors.records import Scope

LATEST = 20


def vendor_of(scope: Scope, sender: str) -> tuple[int | None, int]:
    """The vendor's id, and its number of answered documents from this sender.

    None for a sender of several vendors' documents, such as a colleague or a scanner. The name
    counts as well as the address, as billing services send for many vendors from one address.
    """
    if not sender:
        return None, 0
    vendors = [
        vendor for _, vendor in _latest(sender, scope.project.pk, scope.own_item, scope.before)
    ]
    return (vendors[0], len(vendors)) if len(set(vendors)) == 1 else (None, 0)


@prepared.rows
def _latest(sender: str, project_id: int, own_item: int, before: int) -> QuerySet[Origin, Any]:
    """In the order of the index by author, so that a sender's earlier messages are never read."""
    sent = Origin.objects.filter(
        Scope(Project(), own_item, before).allows("item"), kind=Origin.Kind.MAIL, author=sender
    )
    own = ConfirmedDocument.objects.filter(item=OuterRef("item"), vendor__project=project_id)
    answered = sent.annotate(vendor=Subquery(own.values("vendor"))).filter(vendor__isnull=False)
    return answered.order_by("-item_id").values_list("item", "vendor").distinct()[:LATEST]
