"""The result of an item, in the one shape that commands, the API and webhooks share."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from reviewapp.models import Entry, Item, Origin, State, User
from reviewapp.services.accounts import access
from reviewapp.services.vendors import records as vendors

Result = dict[str, Any]


def result_of(
    item: Item, entries: Iterable[Entry] | None = None, reader: User | None = None
) -> Result:
    """For a `reader`, items of other people's projects are not named."""
    if entries is None:
        entries = item.entries.select_related("field")
    result: Result = {
        "file": item.name,
        "state": item.state,
        "error": item.error if item.state == State.FAILED else None,
        "pages": item.pages,
        "vendor_id": vendors.code_of(item),
        "fields": {} if item.closure else {entry.field.name: _field(entry) for entry in entries},
    }
    if item.pk is None:
        return result
    origins = list(item.origins.all())
    if reader and reader.is_submitter:  # these tell of other people's messages and documents
        origins = []
        for field in result["fields"].values():
            field["reasons"] = []
    return {
        "id": item.pk,
        **result,
        "closed": item.closure or None,
        "duplicate_of": None if item.twin_dismissed else visible_id(item.twin_id, reader),
        "source": item.source or None,
        "source_url": item.source_url or None,
        "submitted_by": item.submitted_by.username if item.submitted_by else None,
        "origins": [origin_result(origin) for origin in origins],
    }


def origin_result(origin: Origin) -> Result:
    date = origin.date and origin.date.astimezone(timezone.get_default_timezone())
    return {
        "kind": origin.kind,
        "id": origin.external_id or None,
        "url": origin.url or None,
        "date": date and date.isoformat(timespec="seconds"),
        "author": origin.author or None,
        "title": origin.title or None,
    }


def visible_id(item_id: int | None, reader: User | None) -> int | None:
    if item_id and reader and not access.find_item(reader, item_id):
        return None
    return item_id


def _field(entry: Entry) -> dict[str, Any]:
    return {
        "value": entry.value,
        "confidence": round(entry.confidence, 6),
        "route": entry.route,
        "reasons": entry.reasons,
        "scores": {
            name: None if score is None else round(score, 6) for name, score in entry.scores.items()
        },
        "answered": entry.answered,
    }
