"""Decorators that enforce roles and membership, and hand a view its project or item."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django_htmx.middleware import HtmxDetails

from reviewapp.models import Role, User
from reviewapp.services.accounts import access

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request as views see it, after the middleware."""

    user: User
    htmx: HtmxDetails


def allow(roles: Sequence[Role]) -> Callable[[View], View]:
    """Admit these roles. A `slug` in the URL arrives as `project`, and an `item_id` as `item`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: Request, **found: Any) -> HttpResponseBase:
            user = request.user
            if user.role not in roles:
                raise PermissionDenied
            if "slug" in found:
                found["project"] = access.find_project(user, found.pop("slug"))
            if "item_id" in found:
                found["item"] = access.find_item(user, found.pop("item_id"))
            if None in found.values():
                raise Http404
            return view(request, **found)

        guarded.roles = roles  # type: ignore[attr-defined]
        return guarded

    return decorate
