"""What operators watch: metrics, the log of requests, and plain words when something breaks."""

import logging
import sys
import time
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse

from reviewapp.services.common.errors import is_disk_full
from reviewapp.services.operations import metrics

log = logging.getLogger("reviewapp.requests")

FULL = "The server's disk is full, so this was not saved. Try again once there is room."
UNREACHABLE = "The server cannot reach its database or files just now. Try again in a moment."
FAULT = "The server met an error; its log has the details."

Responder = Callable[[HttpRequest], HttpResponseBase]


def observe_requests(get_response: Responder) -> Responder:
    """By route rather than address, which can hold what someone searched for."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        began = time.monotonic()
        response = get_response(request)
        seconds, status = time.monotonic() - began, response.status_code
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        metrics.REQUESTS.labels(route, status).observe(seconds)
        facts = {"method": request.method, "route": route, "status": status}
        log.info("%(method)s %(route)s %(status)s", facts, extra=facts | {"seconds": seconds})
        return response

    return middleware


def refuse_nul(get_response: Responder) -> Responder:
    """PostgreSQL cannot so much as compare text that holds a NUL."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if "%00" in request.get_full_path():
            return _sentence(request, "An address cannot hold a NUL character.", 400)
        return get_response(request)

    return middleware


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while the exception is being handled. It must need no database."""
    error = sys.exception()
    if is_disk_full(error):
        return _sentence(request, FULL, 507)
    if isinstance(error, OperationalError | InterfaceError | OSError):
        return _sentence(request, UNREACHABLE, 503)
    return _sentence(request, FAULT, 500)


def _sentence(request: HttpRequest, text: str, status: int) -> HttpResponse:
    if "text/html" not in request.headers.get("Accept", ""):
        return JsonResponse({"detail": text, "fields": {}}, status=status)
    return HttpResponse(text, status=status, content_type="text/plain; charset=utf-8")
