"""Checking, closing and downloading batches."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from reviewapp.models import Layout, Project
from reviewapp.services.accounts.access import ADMINS, ANALYSTS
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import batch_files, batches, next_batch
from reviewapp.services.exporting.formats import Format
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.refusals import showing_refusal

LACKING_LISTED = 200


def ids_under(name: str, given: QueryDict) -> list[int]:
    texts = list(filter(None, given.getlist(name)))
    if not all(text.isdecimal() and len(text) < 19 for text in texts):
        raise Http404
    return list(map(int, texts))


def chosen_layout(project: Project, given: QueryDict) -> Layout | None:
    ids = ids_under("layout", given)
    return get_object_or_404(project.layouts, pk=ids[0]) if ids else None


@allow(ANALYSTS)
def check(request: Request, project: Project, layout_id: int) -> HttpResponse:
    layout = get_object_or_404(project.layouts, pk=layout_id)
    found = next_batch.check(layout)
    context = {
        "project": project,
        "layout": layout,
        "number": project.batches.count() + 1,
        "ready": len(found.ready),
        "is_full": len(found.ready) == batches.MOST_ITEMS,
        "totals": sorted(found.totals.items()),
        "lacking": Paginator(found.lacking, LACKING_LISTED).get_page(request.GET.get("page")),
        "corrections": sum(1 for _ in batches.corrections(project)),
    }
    return render(request, "export/next_batch.html", context)


@allow(ADMINS)
@require_POST
def close(request: Request, project: Project) -> HttpResponse:
    if not (layout := chosen_layout(project, request.POST)):
        with showing_refusal(request):
            batch = batches.close(project, request.user)
            messages.success(request, f"Closed batch {batch.number}.")
        return redirect("export", project.slug)
    with showing_refusal(request):
        by_hand, hold_back = ids_under("by_hand", request.POST), "hold_back" in request.POST
        batch = next_batch.close(layout, request.user, hold_back=hold_back, by_hand=by_hand)
        left = batches.unbatched(project).count()
        waiting = f" Items that wait for a later one: {left:,}." if left else ""
        messages.success(request, f"Closed batch {batch.number}.{waiting}")
        return redirect("batch-files", project.slug, batch.number)
    return redirect("next-batch", project.slug, layout.pk)


@allow(ANALYSTS)
def files(request: Request, project: Project, number: int) -> HttpResponseBase:
    batch = get_object_or_404(project.batches, number=number)
    layout = chosen_layout(project, request.GET)
    found = batch_files.import_files(batch, layout)
    if "file" in request.GET:
        by_name = {each.file_name: each for each in found.files} if found else {}
        if not (download := by_name.get(request.GET["file"])):
            raise Http404
        return download.response()
    context = {"project": project, "batch": batch, "layout": layout, "found": found}
    return render(request, "export/batch.html", context | {"layouts": project.layouts.all()})


@allow(ANALYSTS)
def download(request: Request, project: Project, number: int) -> HttpResponseBase:
    batch, asked = get_object_or_404(project.batches, number=number), request.GET
    if (form := asked.get("format", Format.CSV)) == "zip":
        documents = asked.get("documents") != "false"
        if documents and not request.user.is_admin:  # analysts may not open files
            raise PermissionDenied
        layout = chosen_layout(project, asked)
        return batch_files.as_zip(batch, layout, documents=documents).response()
    if form not in list(Format):
        raise Http404
    corrections, table = "corrections" in asked, asked.get("table")
    try:
        values = batches.download(batch, Format(form), corrections=corrections, table_name=table)
    except Refused as problem:
        raise Http404 from problem
    return values.response(for_spreadsheet=True)
