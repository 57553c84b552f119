"""A project's tabs. A tab with several pages lists them in a second row."""

from dataclasses import dataclass, field

from reviewapp.models import Project
from reviewapp.services.accounts.access import ADMINS, ANALYSTS, READERS, REVIEWERS
from reviewapp.web.common.access import Request

# Each tab's title, who may open it, and its pages' titles by their paths under the project.
TABS = (
    ("Overview", READERS, {"": "Overview"}),
    ("Review", REVIEWERS, {"review": "Review"}),
    ("Queue", REVIEWERS, {"queue": "Queue"}),
    ("Browse", READERS, {"browse": "Browse"}),
    ("Vendors", REVIEWERS, {"vendors": "Vendors"}),
    ("Results", ANALYSTS, {"report": "Report", "export": "Export"}),
    ("Automation", ADMINS, {"tuning": "Tuning", "learning": "Learning"}),
    (
        "Settings",
        ADMINS,
        {"settings": "Project", "fields": "Fields", "logbooks": "Logbooks", "mailbox": "Mailbox"},
    ),
)
FOR_IMAGES_ONLY = ("logbooks",)
FOR_DOCUMENTS_ONLY = ("vendors",)


@dataclass(frozen=True)
class Link:
    title: str
    path: str
    is_open: bool
    pages: list["Link"] = field(default_factory=list)


def links(request: Request, project: Project) -> list[Link]:
    root = f"/projects/{project.slug}/"
    is_inside = request.path.startswith(root)
    current = request.path.removeprefix(root).split("/")[0] if is_inside else None
    tabs = []
    for title, roles, titles in TABS:
        pages = [
            Link(page_title, root + name, name == current)
            for name, page_title in titles.items()
            if name not in (FOR_IMAGES_ONLY if project.has_documents else FOR_DOCUMENTS_ONLY)
        ]
        if pages and request.user.role in roles:
            tabs.append(Link(title, pages[0].path, current in titles, pages if pages[1:] else []))
    return tabs
