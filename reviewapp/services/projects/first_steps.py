"""What an admin has yet to do to set a project up."""

from dataclasses import dataclass

from reviewapp.models import Project, Review, State

SETTLED_AT = 500  # finished items, after which the list is no longer shown


@dataclass(frozen=True, slots=True)
class Step:
    title: str
    detail: str
    page: str  # its path under the project
    is_done: bool


def reviews_everything(project: Project, counts: dict[str, int]) -> bool:
    """Whether the project is new, and no item has finished by itself yet."""
    if counts["done"] >= SETTLED_AT:
        return False
    return not project.items.filter(state=State.DONE, revision=0).exists()


def checklist(project: Project, counts: dict[str, int]) -> list[Step]:
    """Empty once it is all done. `counts` are the project's items by state."""
    if counts["done"] >= SETTLED_AT:
        return []
    noun = "fields" if project.has_documents else "labels"
    by_people = Review.objects.filter(item__project=project).exclude(kind=Review.Kind.HISTORY)
    is_answered = by_people.exists()
    steps = [
        Step(
            f"Check the {noun}",
            "The fewer are required, the more items finish by themselves.",
            "fields",
            is_answered or project.policy_changes.exclude(field=None).exists(),
        ),
        Step("Add files", "New ones, or a labelled folder.", "#upload", any(counts.values())),
        Step("Review the first items", "Every answer teaches the app.", "review", is_answered),
        Step(
            "Enter your costs",
            "The report then shows savings in money.",
            "settings#costs",
            project.costs.exists(),
        ),
    ]
    return [] if all(step.is_done for step in steps) else steps
