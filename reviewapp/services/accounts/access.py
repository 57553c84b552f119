"""Who may see which projects and items. Pages and API routes both ask here."""

from django.db.models import QuerySet

from reviewapp.models import Item, Project, Role, User

REVIEWERS = (Role.REVIEWER, Role.ADMIN)
ANALYSTS = (Role.ANALYST, Role.ADMIN)
ADMINS = (Role.ADMIN,)
EVERYONE = tuple(Role)


def projects_of(user: User) -> QuerySet[Project]:
    projects = Project.objects.filter(removal=None)
    return projects if user.is_admin else projects.filter(members=user)


def items_of(user: User) -> QuerySet[Item]:
    items = Item.objects.filter(deleted_at=None, project__removal=None).select_related("project")
    return items if user.is_admin else items.filter(project__members=user)
