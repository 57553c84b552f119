from django.http import HttpRequest, HttpResponse
from ninja import Router
from prometheus_client import CONTENT_TYPE_LATEST

from reviewapp.api.access import user_for
from reviewapp.services.accounts import access
from reviewapp.services.operations import metrics

router = Router(tags=["operations"])


@router.get("/metrics")
def read_metrics(request: HttpRequest) -> HttpResponse:
    """For Prometheus, on the projects that the token's user may see."""
    projects = access.projects_of(user_for(request, access.ANALYSTS))
    return HttpResponse(metrics.as_text(projects), content_type=CONTENT_TYPE_LATEST)
