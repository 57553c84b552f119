"""Items' values with who or what decided each, read in chunks so that memory stays flat."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Case, IntegerField, Q, QuerySet, TextField, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from reviewapp.models import Entry, Item, Origin, OtherSource, Project, Route, State, User
from reviewapp.services.common import bulk, queries
from reviewapp.services.common.errors import Refused
from reviewapp.services.common.queries import ids_in, on_days
from reviewapp.services.exporting.results import origin_result
from reviewapp.services.vendors import records as vendors

Record = dict[str, Any]

CHUNK = 2_000  # items
# Usernames have no spaces, so none can be mistaken for one of these.
MODEL = "the model"
HISTORY = "imported history"
NOBODY = "nobody yet"
ITEM_COLUMNS = (
    "id",
    "name",
    "state",
    "source",
    "source_url",
    "finished_at",
    "submitted_by_id",
    "vendor",
)
# In place of a user's id, for a value that no user decided.
BY_MODEL, BY_HISTORY, BY_NOBODY = -1, -2, -3
DECIDER = Case(
    When(answered=True, then=Coalesce("answered_by_id", BY_HISTORY, output_field=IntegerField())),
    When(route=Route.AUTO, passed_gate=True, then=BY_MODEL),
    default=BY_NOBODY,
)


@dataclass(frozen=True, slots=True)
class ExportRange:
    """Finished items by the day they finished, and on request waiting ones by their arrival."""

    project: Project
    first: date | None = None
    last: date | None = None
    unfinished: bool = False
    passes: Q | None = None  # Browse's filters

    def __post_init__(self) -> None:
        if self.first and self.last and self.first > self.last:
            raise Refused("The range ends before it begins.")

    @property
    def condition(self) -> Q:
        chosen = Q(state=State.DONE, closure="") & on_days("finished_at", self.first, self.last)
        if self.unfinished:
            chosen |= Q(state=State.REVIEW) & on_days("received_at", self.first, self.last)
        return chosen & self.passes if self.passes else chosen


def in_range(wanted: ExportRange, *, scores: bool = True) -> Iterator[Record]:
    items = wanted.project.items.filter(wanted.condition)
    return of_items(wanted.project, items, wanted.condition, scores=scores)


def of_items(
    project: Project, items: QuerySet[Item], condition: Q, *, scores: bool = True
) -> Iterator[Record]:
    for ids in ids_in(items, CHUNK):
        yield from records_of(project, ids, condition, scores=scores)


def records_of(
    project: Project, ids: Sequence[int], condition: Q, *, scores: bool = True
) -> list[Record]:
    """Those of these items that meet the condition, each as it stood at one moment.

    Without `scores`, fields have no route and no confidence, which is quicker.
    """
    chosen = queries.listed(ids)
    people = dict(User.objects.values_list("pk", "username"))
    items = Item.objects.filter(condition, pk__in=chosen).order_by("pk")
    before = list(items.values_list(*ITEM_COLUMNS, "revision", named=True))
    done = {each.id for each in before if each.state == State.DONE}
    fields = _fields(project, chosen, people, done, scores)
    others = defaultdict(list)
    for other in OtherSource.objects.filter(item__in=chosen):
        others[other.item_id].append({"source": other.source, "source_url": other.source_url})
    origins = defaultdict(list)
    for origin in Origin.objects.filter(item__in=chosen):
        origins[origin.item_id].append(origin_result(origin))
    listed = vendors.find_all(project, {each.vendor for each in before})

    unchanged = set(items.values_list("pk", "state", "revision"))
    zone, records = timezone.get_default_timezone(), []
    for item in before:
        if (item.id, item.state, item.revision) not in unchanged:  # answered while it was read
            records += records_of(project, [item.id], condition, scores=scores)
            continue
        vendor = listed.get(item.vendor)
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
                "vendor_id": vendor and (vendor.code or None),
                "vendor_name": vendor and vendor.name,
                "submitted_by": people.get(item.submitted_by_id),
                "fields": fields[item.id],
            }
        )
    return records


def _fields(
    project: Project, chosen: RawSQL, people: dict[int, str], done: set[int], scores: bool
) -> dict[int, dict[str, Any]]:
    """Each item's fields by name. This is most of an export's time, so the database names the
    decider, and all values are parsed as one JSON list."""
    names = dict(project.fields.values_list("pk", "name"))
    deciders = people | {BY_MODEL: MODEL, BY_HISTORY: HISTORY, BY_NOBODY: NOBODY}
    columns = (
        Cast("value", TextField()),
        "item_id",
        "field_id",
        DECIDER,
        *("route", "confidence") * scores,
    )
    entries = Entry.objects.filter(item__in=chosen).order_by("item_id", "field_id")
    rows = bulk.raw_rows(entries.values_list(*columns))
    values = bulk.parse_all(row[0] for row in rows)
    fields: dict[int, dict[str, Any]] = defaultdict(dict)
    for value, row in zip(values, rows, strict=True):
        item_id, field_id, decider = row[1:4]
        # Neither checked nor passed: unlabelled history, or an unsure optional value.
        withheld = decider == BY_NOBODY and item_id in done
        field = {"value": None if withheld else value, "decided_by": deciders[decider]}
        if scores:
            field["route"], field["confidence"] = row[4], round(row[5], 6)
        fields[item_id][names[field_id]] = field
    return fields
