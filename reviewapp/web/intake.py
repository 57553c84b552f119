"""A project's overview: dropping files in, and watching them being read."""

from contextlib import suppress

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from reviewapp.models import Item, Project, State
from reviewapp.schema.limits import MAX_FILE_BYTES
from reviewapp.services.accounts.access import EVERYONE, REVIEWERS
from reviewapp.services.common import jobs
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.gate import audit_sampling
from reviewapp.services.intake import archives, uploads
from reviewapp.services.projects import status
from reviewapp.web.access import Request, allow

LISTED = 12


@allow(EVERYONE)
def overview(request: Request, project: Project) -> HttpResponse:
    counts = status.count_states(project)
    items = project.items.filter(deleted_at=None)
    context = {
        "project": project,
        "counts": counts,
        "is_empty": not any(counts.values()),
        "has_samples": not any(counts.values()) and bool(uploads.sample_files(project)),
        "worker_problem": jobs.problem_with(project.kind),
        "undrawn": audit_sampling.undrawn(project).count(),
        "failed": items.filter(state=State.FAILED).order_by("-turn", "-id")[:LISTED],
        "latest": items.order_by("-received_at")[:LISTED],
        "max_bytes": MAX_FILE_BYTES,
    }
    return render(
        request, "intake/status.html" if request.htmx else "intake/overview.html", context
    )


@allow(REVIEWERS)
@require_POST
def upload(request: Request, project: Project) -> HttpResponse:
    if not (file := request.FILES.get("file")):
        return JsonResponse({"detail": "No file was sent."}, status=400)
    source, bulk = request.POST.get("source", ""), "bulk" in request.POST
    try:
        if archives.is_archive(file.name or ""):
            found = archives.add_archive(project, file)
            counts = {"added": len(found.added), "present": len(found.present)}
            return JsonResponse(counts | {"problems": found.problems})
        _, is_new = uploads.add_file(project, file.name or "", file, source=source, bulk=bulk)
    except Refused as problem:
        return JsonResponse({"detail": str(problem)}, status=problem.status)
    return JsonResponse({"added": int(is_new), "present": int(not is_new), "problems": []})


@allow(REVIEWERS)
@require_POST
def load_samples(request: Request, project: Project) -> HttpResponse:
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
    path("items/<int:item_id>/retry", retry, name="retry"),
]
