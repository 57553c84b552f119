"""Collecting results: the feed of changes, exports, batches and the report."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError

from reviewapp.api.access import project_for, user_for
from reviewapp.api.layouts import layout_of
from reviewapp.api.shapes import Days, ItemResult, Page, Problem, SearchQuery
from reviewapp.models import Batch, Entry, Event
from reviewapp.services.accounts.access import ADMINS, ANALYSTS, READERS
from reviewapp.services.browsing import finding
from reviewapp.services.exporting import (
    batch_files,
    batches,
    change_feed,
    downloads,
    labelled,
    next_batch,
)
from reviewapp.services.exporting.formats import Format
from reviewapp.services.exporting.records import ExportRange
from reviewapp.services.exporting.results import result_of
from reviewapp.services.reporting import projection, report
from reviewapp.services.reporting.sums import Step

router = Router(tags=["results"])


class ChangeQuery(Page):
    kind: list[Event.Kind] = Field([], description="Only these kinds. May be repeated.")


class ReportQuery(Days):
    items_a_month: int | None = Field(
        None, ge=1, le=projection.MOST_ITEMS, description="The volume for the projection."
    )


class Change(Schema):
    cursor: int
    kind: Event.Kind
    at: datetime
    history: bool = Field(description="Whether the item was imported with its answers.")
    item: ItemResult = Field(description="As it stands now.")


class Changes(Schema):
    changes: list[Change]
    cursor: int = Field(description="Keep it, and send it with the next request.")
    more: bool


class BatchSummary(Schema):
    number: int
    created_at: datetime
    item_count: int
    correction_count: int
    layout: str | None = Field(description="The name of the layout that it was closed for.")

    @staticmethod
    def resolve_layout(batch: Batch) -> str | None:
        return batch.layout and batch.layout["name"]


class Closing(Schema):
    layout: int | None = Field(None, description="The id of a layout that the items must suit.")
    hold_back: bool = Field(False, description="Leave items that lack something for a later batch.")
    by_hand: list[Annotated[int, Field(ge=1, lt=2**63)]] = Field(
        [], description="An item to put in the batch, but in no import file. May be repeated."
    )


@router.get("/projects/{slug}/changes", response=Changes)
def list_changes(request: HttpRequest, slug: str, query: Query[ChangeQuery]) -> dict[str, Any]:
    """Every change to a finished item, once, in an order that never changes."""
    events = change_feed.after(project_for(request, slug, READERS), query.cursor)
    if query.kind:
        events = events.filter(kind__in=query.kind)
    entries = Prefetch("item__entries", Entry.objects.select_related("field"))
    found = list(
        events.select_related("item__submitted_by").prefetch_related(entries, "item__origins")[
            : query.limit + 1
        ]
    )
    listed = [
        {
            "cursor": event.position,
            "kind": event.kind,
            "at": event.created_at,
            "history": event.item.is_history,
            "item": result_of(event.item, event.item.entries.all(), user_for(request, READERS)),
        }
        for event in found[: query.limit]
    ]
    cursor = listed[-1]["cursor"] if listed else query.cursor
    return {"changes": listed, "cursor": cursor, "more": len(found) > query.limit}


@router.get("/projects/{slug}/export")
def export(
    request: HttpRequest,
    slug: str,
    days: Query[Days],
    search: Query[SearchQuery],
    format: Literal["csv", "xlsx", "jsonl", "labelled"] = "csv",
    unfinished: bool = False,
    table: str | None = None,
    layout: int | None = None,
) -> HttpResponseBase:
    """Final values, a row for each finished item. `labelled` is a ZIP of files, for admins.

    `table` names a table field, such as `lines`, to get a row for each of its rows instead.
    `layout` is the id of a layout of own columns, which then decides the format.
    """
    project = project_for(request, slug, ADMINS if format == "labelled" else ANALYSTS)
    passes = finding.condition_in(project, request.GET)
    wanted = ExportRange(project, days.first, days.last, unfinished, passes)
    if layout is not None:
        return downloads.in_layout(wanted, layout_of(project, layout)).response()
    if format == "labelled":
        return labelled.download(wanted).response()
    return downloads.of_values(wanted, Format(format), table).response()


@router.get("/projects/{slug}/batches", response=list[BatchSummary])
def list_batches(request: HttpRequest, slug: str) -> list[Batch]:
    return list(project_for(request, slug, ANALYSTS).batches.order_by("number"))


@router.post("/projects/{slug}/batches", response={201: BatchSummary, 409: Problem})
def close_batch(request: HttpRequest, slug: str, how: Query[Closing]) -> Status:
    """Close the next batch: 409 if it would be empty, or if items lack what `layout` needs."""
    project, user = project_for(request, slug, ADMINS), user_for(request, ADMINS)
    if how.layout is not None:
        layout = layout_of(project, how.layout)
        return Status(
            201, next_batch.close(layout, user, hold_back=how.hold_back, by_hand=how.by_hand)
        )
    if how.hold_back or how.by_hand:
        raise HttpError(400, "hold_back and by_hand need a layout.")
    return Status(201, batches.close(project, user))


@router.get("/projects/{slug}/batches/{number}")
def read_batch(
    request: HttpRequest,
    slug: str,
    number: int,
    format: Literal["csv", "xlsx", "jsonl", "layout", "zip"] = "csv",
    corrections: bool = False,
    table: str | None = None,
    layout: int | None = None,
    documents: bool = True,
) -> HttpResponseBase:
    """A batch's items as they stood when it closed, or its corrections to earlier batches.

    The format `layout` is its import file, and `zip` all of its files. A ZIP with the documents is
    for admins. Both use the layout as it was at closing, unless `layout` gives the id of one.
    """
    project = project_for(request, slug, ADMINS if format == "zip" and documents else ANALYSTS)
    if not (batch := project.batches.filter(number=number).first()):
        raise HttpError(404, "There is no such batch.")
    if format not in ("layout", "zip"):
        if layout is not None:
            raise HttpError(400, "With a layout, the format must be layout or zip.")
        form = Format(format)
        return batches.download(batch, form, corrections=corrections, table_name=table).response()
    if corrections or table:
        raise HttpError(400, "Ask for corrections, or for a table, as csv, xlsx or jsonl.")
    chosen = None if layout is None else layout_of(project, layout)
    if format == "zip":
        return batch_files.as_zip(batch, chosen, documents=documents).response()
    return batch_files.only_file(batch, chosen).response()


@router.get("/projects/{slug}/report")
def read_report(
    request: HttpRequest,
    slug: str,
    days: Query[ReportQuery],
    by: Step | None = None,
    format: Literal["json", "csv", "xlsx"] = "json",
    table: str | None = None,
) -> dict[str, Any] | HttpResponseBase:
    """The report's figures. null means unknown. CSV needs the name of a `table`."""
    project = project_for(request, slug, ANALYSTS)
    built = report.build(project, days.first, days.last, by, days.items_a_month)
    if format == "json":
        return built.as_json()
    return downloads.of_report(built, format, table).response()
