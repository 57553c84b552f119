"""Showing why a service refused."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse

from reviewapp.services.common.errors import Refused


@contextmanager
def showing_refusal(request: HttpRequest) -> Iterator[None]:
    """If a service refuses, skip the rest of the block and say why on the next page."""
    try:
        yield
    except Refused as problem:
        messages.error(request, str(problem))


def refusing_in_json(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a view that a script calls."""

    @wraps(view)
    def answering(*args: Any, **found: Any) -> HttpResponse:
        try:
            return view(*args, **found)
        except Refused as problem:
            return JsonResponse({"detail": str(problem)}, status=problem.status)

    return answering
