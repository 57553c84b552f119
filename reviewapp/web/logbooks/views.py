"""A project's logbooks: setting them up, and where each stands."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.cache import never_cache

from reviewapp.models import Logbook, Project, State
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.common import jobs
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake.logbooks import setup
from reviewapp.services.intake.logbooks.attachments import Attachment
from reviewapp.web.common.access import Request, allow
from reviewapp.web.logbooks.forms import FORMS

ROWS = 50


@allow(ADMINS)
def index(request: Request, project: Project) -> HttpResponse:
    logbooks = [(each, setup.counts(each)) for each in project.logbooks.defer("cursor")]
    return render(request, "logbooks/index.html", {"project": project, "logbooks": logbooks})


@allow(ADMINS)
@never_cache
def add(request: Request, project: Project) -> HttpResponse:
    if (kind := request.GET.get("kind", Logbook.Kind.OLOG)) not in FORMS:
        raise Http404
    return _edit(request, Logbook(project=project, kind=kind))


@allow(ADMINS)
@never_cache
def edit(request: Request, project: Project, logbook_id: int) -> HttpResponse:
    return _edit(request, get_object_or_404(project.logbooks, pk=logbook_id))


def _edit(request: Request, logbook: Logbook) -> HttpResponse:
    form = FORMS[logbook.kind](request.POST or None, instance=logbook)
    context: dict[str, Any] = {"project": logbook.project, "logbook": logbook, "form": form}
    if form.is_valid():
        try:
            setup.prepare(logbook, form.cleaned_data.get("new_password", ""))
            if "test" in request.POST:
                context["result"] = setup.test(logbook)
            else:
                setup.save(logbook)
                messages.success(request, "Saved the logbook.")
                return redirect("logbook", logbook.project.slug, logbook.pk)
        except Refused as problem:
            form.add_error(None, str(problem))
    # Test replaces only its result, so that a password that was typed stays in its box.
    return render(request, f"logbooks/{'test' if request.htmx else 'edit'}.html", context)


@allow(ADMINS)
def state(request: Request, project: Project, logbook_id: int) -> HttpResponse:
    logbook = get_object_or_404(project.logbooks.defer("cursor"), pk=logbook_id)
    if request.method == "POST":
        return _act(request, logbook)
    page = Paginator(setup.unused(logbook), ROWS).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "logbook": logbook,
        "counts": setup.counts(logbook),
        "page": page,
        "unused": [(row, Attachment.from_json(row.details or {})) for row in page],
        "has_sweeper": jobs.has_worker(jobs.SWEEPING),
        "has_failed_items": project.items.filter(state=State.FAILED).exists(),
    }
    return render(request, f"logbooks/{'state' if request.htmx else 'page'}.html", context)


def _act(request: Request, logbook: Logbook) -> HttpResponse:
    match action := request.POST.get("action"):
        case "pause" | "resume":
            setup.set_paused(logbook, action == "pause")
        case "look":
            setup.look_now(logbook)
        case "again":
            count = setup.try_again(logbook)
            messages.success(request, f"Trying {count:,} attachment{pluralize(count)} again.")
        case "remove":
            logbook.delete()
            messages.success(request, "Removed the logbook. Its images stay in the project.")
            return redirect("logbooks", logbook.project.slug)
    return redirect("logbook", logbook.project.slug, logbook.pk)


urlpatterns = [
    path("projects/<slug:slug>/logbooks", index, name="logbooks"),
    path("projects/<slug:slug>/logbooks/new", add, name="add-logbook"),
    path("projects/<slug:slug>/logbooks/<int:logbook_id>", state, name="logbook"),
    path("projects/<slug:slug>/logbooks/<int:logbook_id>/edit", edit, name="edit-logbook"),
]
