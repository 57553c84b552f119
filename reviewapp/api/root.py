from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI

from reviewapp.api import items, operations, results
from reviewapp.api.access import TokenAuth
from reviewapp.services.common.errors import Refused

api = NinjaAPI(
    title="reviewapp",
    description="Send files and collect their final values. `token create USERNAME` makes a token.",
    auth=TokenAuth(),
)
api.add_router("", items.router)
api.add_router("", results.router)
api.add_router("", operations.router)


@api.exception_handler(Refused)
def refused(request: HttpRequest, problem: Refused) -> HttpResponse:
    body = {"detail": str(problem), "fields": getattr(problem, "problems", {})}
    return api.create_response(request, body, status=problem.status)
