"""The list of projects, and the health check."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from reviewapp.models import Project
from reviewapp.services.accounts import access
from reviewapp.services.projects import status
from reviewapp.web.common.access import Request, allow


@allow(access.EVERYONE)
def home(request: Request) -> HttpResponse:
    projects = [(each, status.count_states(each)) for each in access.projects_of(request.user)]
    return render(request, "home.html", {"projects": projects})


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        Project.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "The database cannot be reached."}, status=503)
    return JsonResponse({"status": "ok"})
