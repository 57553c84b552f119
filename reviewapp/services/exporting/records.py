"""Items' values with who or what decided each, read in chunks so that memory stays flat."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Q
from django.utils import timezone

from reviewapp.models import Entry, Item, Origin, OtherSource, Project, Route, State, User
from reviewapp.services.common.errors import Refused
from reviewapp.services.common.queries import ids_in, on_days
from reviewapp.services.exporting.results import origin_result

Record = dict[str, Any]

# Usernames have no spaces, so none can be mistaken for one of these.
MODEL = "the model"
HISTORY = "imported history"
NOBODY = "nobody yet"
ITEM_COLUMNS = ("id", "name", "state", "is_history", "source", "source_url", "finished_at")
ENTRY_COLUMNS = (
    "field_id",
    "value",
    "confidence",
    "route",
    "passed_gate",
    "answered",
    "answered_by_id",
)


@dataclass(frozen=True, slots=True)
class ExportRange:
    """Finished items by the day they finished, and on request waiting ones by their arrival."""

    project: Project
    first: date | None = None
    last: date | None = None
    unfinished: bool = False

    def __post_init__(self) -> None:
        if self.first and self.last and self.first > self.last:
            raise Refused("The range ends before it begins.")

    @property
    def condition(self) -> Q:
        chosen = Q(state=State.DONE, closure="") & on_days("finished_at", self.first, self.last)
        if self.unfinished:
            chosen |= Q(state=State.REVIEW) & on_days("received_at", self.first, self.last)
        return chosen


def in_range(wanted: ExportRange) -> Iterator[Record]:
    for ids in ids_in(wanted.project.items.filter(wanted.condition)):
        yield from records_of(wanted.project, ids, wanted.condition)


def records_of(project: Project, ids: Sequence[int], condition: Q) -> list[Record]:
    """Those of these items that meet the condition, each as it stood at one moment."""
    names = dict(project.fields.values_list("pk", "name"))
    people = dict(User.objects.values_list("pk", "username"))
    items = Item.objects.filter(condition, pk__in=ids).order_by("pk")
    before = list(items.values_list(*ITEM_COLUMNS, "revision", named=True))
    entries = defaultdict(list)
    for entry in Entry.objects.filter(item__in=ids).values_list("item_id", *ENTRY_COLUMNS):
        entries[entry[0]].append(entry[1:])
    others = defaultdict(list)
    for other in OtherSource.objects.filter(item__in=ids):
        others[other.item_id].append({"source": other.source, "source_url": other.source_url})
    origins = defaultdict(list)
    for origin in Origin.objects.filter(item__in=ids):
        origins[origin.item_id].append(origin_result(origin))

    unchanged = set(items.values_list("pk", "state", "revision"))
    zone, records = timezone.get_default_timezone(), []
    for item in before:
        if (item.id, item.state, item.revision) not in unchanged:  # answered while it was read
            records += records_of(project, [item.id], condition)
            continue
        fields = {}
        for field_id, value, confidence, route, passed, answered, user_id in entries[item.id]:
            if answered:
                decider = people.get(user_id, HISTORY)
            else:
                decider = MODEL if route == Route.AUTO and passed else NOBODY
            # Neither checked nor passed: unlabelled history, or an unsure optional value.
            withheld = decider == NOBODY and item.state == State.DONE
            fields[names[field_id]] = {
                "value": None if withheld else value,
                "decided_by": decider,
                "route": route,
                "confidence": round(confidence, 6),
            }
        finished = item.finished_at and item.finished_at.astimezone(zone)
        records.append(
            {
                "id": item.id,
                "file": item.name,
                "status": "final" if item.state == State.DONE else "unreviewed",
                "finished_at": finished and finished.isoformat(timespec="seconds"),
                "source": item.source or None,
                "source_url": item.source_url or None,
                "other_sources": others.get(item.id, []),
                "origins": origins.get(item.id, []),
                "fields": fields,
            }
        )
    return records
