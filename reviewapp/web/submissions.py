"""Sending files from a phone, and following the ones that one has sent."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from reviewapp.models import Item, Project, State
from reviewapp.schema.limits import MAX_FILE_BYTES
from reviewapp.services.accounts import access
from reviewapp.web.common.access import Request, allow

ON_A_PAGE = 20


@allow(access.UPLOADERS)
def send(request: Request, project: Project) -> HttpResponse:
    own = access.items_of(request.user).filter(project=project, submitted_by=request.user)
    page = Paginator(own.order_by("-pk"), ON_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "page": page,
        "is_reading": any(item.state in (State.QUEUED, State.SCORING) for item in page),
        "max_bytes": MAX_FILE_BYTES,
    }
    template = "submissions/list.html" if request.htmx else "submissions/send.html"
    return render(request, template, context)


def own_item(request: Request, item: Item) -> HttpResponse:
    """An item as its submitter sees it: no history, no other sources, and only final values."""
    is_final = item.state == State.DONE and not item.closure
    entries = item.entries.select_related("field").order_by("field") if is_final else []
    context = {
        "project": item.project,
        "item": item,
        "page_numbers": range(item.pages) if hasattr(item, "reading") else [],
        "entries": [each for each in entries if each.value and (each.answered or each.passed_gate)],
        "parts": access.items_of(request.user).filter(parent=item).order_by("pk"),
    }
    return render(request, "submissions/item.html", context)


urlpatterns = [path("projects/<slug:slug>/send", send, name="send")]
