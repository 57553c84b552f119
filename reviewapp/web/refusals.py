from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from reviewapp.services.common.errors import Refused


@contextmanager
def showing_refusal(request: HttpRequest) -> Iterator[None]:
    """If a service refuses, skip the rest of the block and say why on the next page."""
    try:
        yield
    except Refused as problem:
        messages.error(request, str(problem))
