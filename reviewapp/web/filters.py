"""Template helpers that every page may use."""

from django import template
from django.conf import settings

from reviewapp.models import Project
from reviewapp.services.accounts.access import ADMINS, ANALYSTS, EVERYONE, REVIEWERS
from reviewapp.web.access import Request

register = template.Library()

TABS = (
    ("Overview", "", EVERYONE),
    ("Review", "review", REVIEWERS),
    ("Queue", "queue", REVIEWERS),
    ("Report", "report", ANALYSTS),
    ("Export", "export", ANALYSTS),
    ("Tuning", "tuning", ADMINS),
    ("Learning", "learning", ADMINS),
    ("Fields", "fields", ADMINS),
    ("Settings", "settings", ADMINS),
)


@register.simple_tag
def project_tabs(request: Request, project: Project) -> list[tuple[str, str, bool]]:
    """The title and path of each tab that this user may open, and whether it is the open one."""
    root = f"/projects/{project.slug}/"
    current = (
        request.path.removeprefix(root).split("/")[0] if request.path.startswith(root) else None
    )
    return [
        (title, root + name, name == current)
        for title, name, roles in TABS
        if request.user.role in roles
    ]


@register.simple_tag
def is_demo() -> bool:
    return bool(settings.IS_DEMO)


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "–"
