"""The list of projects, and the health check."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from reviewapp.models import Project
from reviewapp.services.accounts import access
from reviewapp.services.projects import status
from reviewapp.web.common.access import Request, allow


@allow(access.EVERYONE)
def home(request: Request) -> HttpResponse:
    user, projects = request.user, access.projects_of(request.user)
    if (user.is_submitter or user.is_viewer) and len(projects) == 1:
        return redirect("send" if user.is_submitter else "browse", projects[0].slug)
    cards = [(each, None if user.is_submitter else status.count_states(each)) for each in projects]
    return render(request, "home.html", {"projects": cards})


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        Project.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "The database cannot be reached."}, status=503)
    return JsonResponse({"status": "ok"})
