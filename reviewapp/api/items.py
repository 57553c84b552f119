from dataclasses import asdict, replace
from typing import Any

from django.db.models import Prefetch, Q
from django.http import HttpRequest
from ninja import File, Form, Query, Router, Status, UploadedFile

from reviewapp.api.access import item_for, project_for, user_for
from reviewapp.api.shapes import (
    Answers,
    ItemQuery,
    ItemResult,
    Items,
    Problem,
    Unconfirmed,
    Unpacked,
    Uploaded,
)
from reviewapp.models import Entry, Item
from reviewapp.services import deletion
from reviewapp.services.accounts.access import ADMINS, EVERYONE, REVIEWERS, UPLOADERS, items_of
from reviewapp.services.browsing import filters
from reviewapp.services.browsing.finding import Search
from reviewapp.services.common.errors import Refused
from reviewapp.services.common.queries import on_days
from reviewapp.services.exporting.results import Result, result_of, visible_id
from reviewapp.services.intake import archives, receiving, uploads
from reviewapp.services.review import confirmations, reviews

router = Router(tags=["items"])


@router.post(
    "/projects/{slug}/items",
    response={200: Uploaded, 201: Uploaded, 400: Problem, 409: Problem, 413: Problem},
    exclude_unset=True,
)
def upload(
    request: HttpRequest,
    slug: str,
    file: File[UploadedFile],
    source: Form[str] = "",
    source_url: Form[str] = "",
    bulk: Form[bool] = False,
) -> Status:
    """Queue a file: 201 if it is new, 200 if these bytes are already in the project.

    `source` and `source_url` are your own id and link for it. `bulk` files wait behind others.
    An e-mail gives an item for each document. The answer is the first new one, and lists them all.
    """
    project, user = project_for(request, slug, UPLOADERS), user_for(request, UPLOADERS)
    if len(request.FILES.getlist("file")) > 1:
        raise Refused("Send one file in each request.")
    received = receiving.add(
        project,
        file.name or "",
        file,
        source=source,
        source_url=source_url,
        submitted_by=user,
        bulk=bulk,
    )
    first, *others = received.added + received.present
    result = result_of(project.items.get(pk=first), reader=user)
    if others or received.problems:
        result["message"] = asdict(received)
    return Status(201 if received.added else 200, result)


@router.post("/projects/{slug}/archives", response={200: Unpacked, 400: Problem, 413: Problem})
def upload_archive(request: HttpRequest, slug: str, file: File[UploadedFile]) -> receiving.Received:
    """Queue every file of a ZIP. Each keeps its path in the ZIP as its `source`."""
    project = project_for(request, slug, UPLOADERS)
    return receiving.add_archive(project, archives.Archive(file), user_for(request, UPLOADERS))


@router.get("/projects/{slug}/items", response=Items)
def list_items(request: HttpRequest, slug: str, query: Query[ItemQuery]) -> dict[str, Any]:
    """Items by id; `from` and `to` are days of arrival. To follow a project, read its changes."""
    project, reader = project_for(request, slug, EVERYONE), user_for(request, EVERYONE)
    items = items_of(reader).filter(project=project, pk__gt=query.cursor).select_related(None)
    items = items.filter(on_days("received_at", query.first, query.last))
    if query.state:
        items = items.filter(state=query.state)
    asked = filters.parse(project, request.GET)
    if query.source is not None and not query.source.endswith("/"):
        items = items.filter(Q(source=query.source) | Q(other_sources__source=query.source))
        asked = replace(asked, source="")
    if asked:
        search = Search(project, asked, browsed=query.state is None)
        items = Item.objects.filter(pk__in=search.first_of(items, query.cursor, query.limit + 1))
    entries = Prefetch("entries", Entry.objects.select_related("field"))
    items = items.distinct().order_by("pk").prefetch_related(entries, "origins", "submitted_by")
    found = list(items[: query.limit + 1])
    listed = [result_of(item, item.entries.all(), reader) for item in found[: query.limit]]
    cursor = listed[-1]["id"] if listed else query.cursor
    return {"items": listed, "cursor": cursor, "more": len(found) > query.limit}


@router.get("/items/{item_id}", response=ItemResult)
def read(request: HttpRequest, item_id: int) -> Result:
    return result_of(item_for(request, item_id, EVERYONE), reader=user_for(request, EVERYONE))


@router.delete("/items/{item_id}", response={204: None, 409: Problem})
def delete(request: HttpRequest, item_id: int, force: bool = False) -> Status:
    """Remove an item's file, pages, text and counts for good. The report's totals remain.

    409 while a batch or a webhook has yet to pass on a change to it, unless `force` is set.
    """
    item = item_for(request, item_id, ADMINS)
    try:
        deletion.delete(item.pk, user_for(request, ADMINS), force=force)
    except deletion.StillOwed as problem:
        raise deletion.StillOwed(f"{problem} Send force=true to delete it anyway.") from problem
    return Status(204, None)


@router.post(
    "/items/{item_id}/decisions", response={200: ItemResult, 409: Unconfirmed, 422: Problem}
)
def decide(request: HttpRequest, item_id: int, answers: Answers) -> Result | Status:
    """Record answers. If any value is refused, none is recorded.

    A changed IBAN or a likely duplicate gets 409. Check it, then send the answers again with
    `confirmed_ibans` or `not_duplicate`.
    """
    item, user = item_for(request, item_id, REVIEWERS), user_for(request, REVIEWERS)
    confirmed = confirmations.Confirmed(answers.confirmed_ibans, any_twin=answers.not_duplicate)
    try:
        item = reviews.submit(
            item.pk, user, answers.fields, seconds=answers.seconds, confirmed=confirmed
        )
    except confirmations.NeedsConfirmation as problem:
        twin_id = problem.twin.pk if problem.twin else None
        refusal = {
            "detail": f"{problem} To confirm, send confirmed_ibans or not_duplicate.",
            "changed_ibans": [asdict(iban) for iban in problem.ibans],
            "duplicate": twin_id is not None,
            "duplicate_of": visible_id(twin_id, user),
        }
        return Status(problem.status, refusal)
    return result_of(item, reader=user)


@router.post("/items/{item_id}/retry", response={200: ItemResult, 409: Problem})
def retry(request: HttpRequest, item_id: int) -> Result:
    """Queue a failed item again."""
    item = item_for(request, item_id, REVIEWERS)
    uploads.retry(item)
    item.refresh_from_db()
    return result_of(item)
