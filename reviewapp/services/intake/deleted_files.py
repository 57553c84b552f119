"""Recognising the file of a deleted item when it arrives again."""

import hashlib

from django.utils import timezone

from reviewapp.models import BatchRow, Deletion, Item
from reviewapp.services.common.errors import Conflict
from reviewapp.services.common.queries import descendants


class DeletedBefore(Conflict):
    pass


def fingerprint(item: Item) -> str:
    """Not the file's own hash, which could be looked up in other systems."""
    return hashlib.sha256(f"deleted {item.project_id} {item.sha256}".encode()).hexdigest()


def check(arrival: Item, *, sent_on_purpose: bool) -> None:
    """A deleted file may be sent again on purpose, unless it could then be paid twice."""
    for deletion in Deletion.objects.filter(fingerprint=fingerprint(arrival)):
        item = deletion.item
        deleted = f"This file was item {item.pk}, deleted on {timezone.localdate(item.deleted_at)}."
        rows = BatchRow.objects.filter(item__in=[item, *descendants([item])], is_correction=False)
        if row := rows.first():
            if arrival.submitted_by and arrival.submitted_by.is_submitter:
                raise DeletedBefore("This file has been sent before, so it is not taken again.")
            raise DeletedBefore(
                f"{deleted} It was exported in batch {row.batch.number}, so it is not taken again."
            )
        if not sent_on_purpose:
            raise DeletedBefore(deleted)
