"""Where a project's items stand right now."""

from django.db.models import Count

from reviewapp.models import Project, State


def count_states(project: Project) -> dict[str, int]:
    counted = project.items.values_list("state").annotate(items=Count("*")).order_by()
    return dict.fromkeys(State.values, 0) | dict(counted)
