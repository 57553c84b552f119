"""Template helpers that every page may use."""

from collections.abc import Iterable

from django import template
from django.conf import settings

from reviewapp.models import Item, Project
from reviewapp.schema.limits import KIND_NOT_READ
from reviewapp.web.common import tabs
from reviewapp.web.common.access import Request

register = template.Library()


@register.simple_tag
def project_tabs(request: Request, project: Project) -> list[tabs.Link]:
    return tabs.links(request, project)


@register.simple_tag
def is_demo() -> bool:
    return bool(settings.IS_DEMO)


@register.filter
def can_retry(failed: Item | Iterable[Item]) -> bool:
    """Whether trying again could help this failed item, or any of these."""
    items = [failed] if isinstance(failed, Item) else failed
    return any(KIND_NOT_READ not in item.error for item in items)


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "–"
