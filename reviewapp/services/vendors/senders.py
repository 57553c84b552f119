"""The vendor whose documents an e-mail's sender has sent before."""

from reviewapp.models import ConfirmedDocument, Origin
from reviewapp.services.vendors.records import Scope

LATEST = 20


def vendor_of(scope: Scope, sender: str) -> tuple[int | None, int]:
    """The vendor's id, and its number of answered documents from this sender.

    None for a sender of several vendors' documents, such as a colleague or a scanner. The name
    counts as well as the address, as billing services send for many vendors from one address.
    """
    if not sender:
        return None, 0
    sent = Origin.objects.filter(kind=Origin.Kind.MAIL, author=sender).values("item")
    answered = ConfirmedDocument.objects.filter(
        scope.allows("item"), item__in=sent, vendor__project=scope.project
    )
    vendors = list(answered.order_by("-item_id").values_list("vendor", flat=True)[:LATEST])
    return (vendors[0], len(vendors)) if len(set(vendors)) == 1 else (None, 0)
