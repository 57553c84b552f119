"""Who may see which projects and items. Pages and API routes both ask here."""

from django.db.models import BigAutoField, QuerySet

from reviewapp.models import Item, Project, Role, User
from reviewapp.services.common import prepared

ADMINS = (Role.ADMIN,)
REVIEWERS = (Role.REVIEWER, Role.ADMIN)
ANALYSTS = (Role.ANALYST, Role.ADMIN)
UPLOADERS = (Role.SUBMITTER, *REVIEWERS)
# They may read the values and counts of a whole project.
READERS = (Role.VIEWER, Role.ANALYST, *REVIEWERS)
# These two include submitters, so a view that admits them must get its items from `items_of`.
FILE_READERS = (Role.VIEWER, *UPLOADERS)
EVERYONE = tuple(Role)


def projects_of(user: User) -> QuerySet[Project]:
    return _projects(user.pk, user.role)


def items_of(user: User) -> QuerySet[Item]:
    return _items(user.pk, user.role)


def find_project(user: User, slug: str) -> Project | None:
    return next(iter(_project_called(slug, user.pk, role=user.role)), None)


def find_item(user: User, item_id: int) -> Item | None:
    if not 0 < item_id <= BigAutoField.MAX_BIGINT:  # SQLite would raise an error
        return None
    return next(iter(_item_with_id(item_id, user.pk, role=user.role)), None)


@prepared.objects
def _project_called(slug: str, user_id: int, *, role: str) -> QuerySet[Project]:
    return _projects(user_id, role).filter(slug=slug)


@prepared.objects
def _item_with_id(item_id: int, user_id: int, *, role: str) -> QuerySet[Item]:
    return _items(user_id, role).filter(pk=item_id)


def _projects(user_id: int, role: str) -> QuerySet[Project]:
    projects = Project.objects.filter(removal=None)
    return projects if role == Role.ADMIN else projects.filter(members=user_id)


def _items(user_id: int, role: str) -> QuerySet[Item]:
    items = Item.objects.filter(deleted_at=None, project__removal=None).select_related("project")
    if role == Role.SUBMITTER:
        items = items.filter(submitted_by=user_id)
    return items if role == Role.ADMIN else items.filter(project__members=user_id)
