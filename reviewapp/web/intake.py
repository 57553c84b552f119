"""A project's overview: dropping files in, and watching them being read."""

from contextlib import suppress
from pathlib import Path

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST

from reviewapp.models import Item, Project, State
from reviewapp.schema.limits import MAX_FILE_BYTES
from reviewapp.services.accounts.access import EVERYONE, REVIEWERS, UPLOADERS
from reviewapp.services.common import jobs
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.gate import audit_sampling
from reviewapp.services.intake import archives, listings, receiving, staging, uploads
from reviewapp.services.intake.mail import mailboxes
from reviewapp.services.projects import first_steps, status
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.refusals import refusing_in_json, showing_refusal
from reviewapp.web.labelled import address_of

LISTED = 12
FAILED_ON_A_PAGE = 100


@allow(EVERYONE)
def overview(request: Request, project: Project) -> HttpResponse:
    if request.user.is_submitter:
        return redirect("send", project.slug)
    counts = status.count_states(project)
    items = project.items.filter(deleted_at=None)
    context = {
        "project": project,
        "counts": counts,
        "is_empty": not any(counts.values()),
        "has_samples": not any(counts.values()) and bool(uploads.sample_files(project)),
        "worker_problem": jobs.problem_with(project.kind),
        "unused_messages": mailboxes.listed(project).count(),
        "undrawn": audit_sampling.undrawn(project).count(),
        "failed": items.filter(state=State.FAILED).order_by("-turn", "-id")[:LISTED],
        "latest": items.order_by("-received_at")[:LISTED],
        "has_more_failed": counts["failed"] > LISTED,
        "max_bytes": MAX_FILE_BYTES,
        "is_new": first_steps.reviews_everything(project, counts),
    }
    if request.user.is_admin:
        context["steps"] = first_steps.checklist(project, counts)
        context["labelled_uploads"] = project.labelled_uploads.order_by("-pk")[:LISTED]
    return render(
        request, "intake/status.html" if request.htmx else "intake/overview.html", context
    )


@allow(UPLOADERS)
@require_POST
@refusing_in_json
def upload(request: Request, project: Project) -> HttpResponse:
    if not (file := request.FILES.get("file")):
        raise Refused("No file was sent.")
    name, source, bulk = file.name or "", request.POST.get("source", ""), "bulk" in request.POST
    if listings.is_table(Path(name)):
        raise Refused(archives.TABLE_NOT_READ)
    if listings.is_entry_table(Path(name)):
        raise Refused(listings.ENTRIES_NOT_READ)
    if not archives.is_archive(name):
        found = receiving.add(
            project, name, file, source=source, submitted_by=request.user, bulk=bulk
        )
    else:
        archive = archives.Archive(file)
        if archive.tables and request.user.is_admin:
            return JsonResponse({"page": address_of(staging.add_archive(project, name, archive))})
        found = receiving.add_archive(project, archive, request.user)
    counts = {"added": len(found.added), "present": len(found.present)}
    return JsonResponse(counts | {"problems": found.problems})


@allow(REVIEWERS)
def failed(request: Request, project: Project) -> HttpResponse:
    """Lists the failed files. A POST tries them all again."""
    if request.method == "POST":
        count = uploads.retry_all(project)
        messages.success(request, f"Trying {count:,} file{pluralize(count)} again.")
        return redirect("overview", project.slug)
    items = Paginator(project.items.filter(state=State.FAILED).order_by("-id"), FAILED_ON_A_PAGE)
    context = {"project": project, "failed": items.get_page(request.GET.get("page"))}
    return render(request, "intake/failed.html", context)


@allow(REVIEWERS)
@require_POST
def load_samples(request: Request, project: Project) -> HttpResponse:
    with showing_refusal(request):
        uploads.add_samples(project)
    return redirect("overview", project.slug)


@allow(REVIEWERS)
@require_POST
def retry(request: Request, item: Item) -> HttpResponse:
    with suppress(Conflict):  # pressed twice
        uploads.retry(item)
    return redirect("overview", item.project.slug)


urlpatterns = [
    path("projects/<slug:slug>/", overview, name="overview"),
    path("projects/<slug:slug>/upload", upload, name="upload"),
    path("projects/<slug:slug>/samples", load_samples, name="samples"),
    path("projects/<slug:slug>/failed", failed, name="failed"),
    path("items/<int:item_id>/retry", retry, name="retry"),
]
