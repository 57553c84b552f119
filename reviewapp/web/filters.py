"""Template helpers that every page may use."""

from django import template
from django.conf import settings

from reviewapp.models import Project
from reviewapp.web import tabs
from reviewapp.web.access import Request

register = template.Library()


@register.simple_tag
def project_tabs(request: Request, project: Project) -> list[tabs.Link]:
    return tabs.links(request, project)


@register.simple_tag
def is_demo() -> bool:
    return bool(settings.IS_DEMO)


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "–"
