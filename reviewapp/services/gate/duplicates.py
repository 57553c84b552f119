"""Keeping suspected duplicates up to date when the document that they match changes or goes."""

from reviewapp.models import Item
from reviewapp.schema.reasons import Reason
from reviewapp.services.gate import vendors


def keys_of(item: Item) -> tuple[str, str]:
    return item.number_key, item.charge_key


def rematch_copies_of(original: Item) -> None:
    """Call this once the original's change is saved. Its copies may still match each other."""
    # Waiting ones first, newest first: of two copies, the first to be matched stays the suspect.
    for suspect in Item.objects.filter(twin=original).order_by("-state", "-id"):
        suspect.twin = vendors.twin_of(suspect)
        suspect.save_changes()
        if suspect.twin is None:
            _remove_warning(suspect)


def _remove_warning(item: Item) -> None:
    for entry in item.entries.filter(waiting=True):
        if Reason.DUPLICATE in entry.reasons:
            entry.reasons.remove(Reason.DUPLICATE)
            entry.save(update_fields=["reasons"])
