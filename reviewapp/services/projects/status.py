"""Where a project's items stand right now."""

from django.db.models import Count

from reviewapp.models import Project, State


def count_states(project: Project) -> dict[str, int]:
    counted = dict(project.items.values_list("state").annotate(items=Count("*")).order_by())
    return {state: counted.get(state, 0) for state in State.values if state != State.DELETED}
