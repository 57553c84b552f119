"""Who may see which projects and items. Pages and API routes both ask here."""

from django.db.models import QuerySet

from reviewapp.models import Item, Project, Role, User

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
    projects = Project.objects.filter(removal=None)
    return projects if user.is_admin else projects.filter(members=user)


def items_of(user: User) -> QuerySet[Item]:
    items = Item.objects.filter(deleted_at=None, project__removal=None).select_related("project")
    if user.is_submitter:
        items = items.filter(submitted_by=user)
    return items if user.is_admin else items.filter(project__members=user)
