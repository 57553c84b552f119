"""Teaching a label on the finished images that were read before it was added."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from reviewapp.models import Decision, Entry, Field, Item, Project, State, User
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.new_labels import entries
from reviewapp.services.review import reviews
from reviewapp.services.sight import choosing, messages
from reviewapp.services.sight.searching import NO_EMBEDDINGS

ENOUGH_ANSWERS = 2 * choosing.ROUND  # the first round alone holds no hard cases
FEWEST_OF_EACH = 5
OLDEST = 50  # images, which tell whether a label was added later


@dataclass(frozen=True, slots=True)
class Standing:
    answers: dict[int, bool]  # by item id
    unanswered: list[int]

    @property
    def yes(self) -> int:
        return sum(self.answers.values())

    @property
    def no(self) -> int:
        return len(self.answers) - self.yes

    @property
    def obstacle(self) -> str:
        """Why the other images cannot be tagged yet, if they cannot."""
        if min(self.yes, self.no) < FEWEST_OF_EACH:
            return f"Tagging needs {FEWEST_OF_EACH} images with the label, and as many without."
        if self.unanswered and len(self.answers) < ENOUGH_ANSWERS:
            return f"Tagging needs {ENOUGH_ANSWERS - len(self.answers)} more answers."
        return ""


def finished(project: Project) -> QuerySet[Item]:
    return project.items.filter(state=State.DONE, closure="")


def to_be_tagged(label: Field) -> QuerySet[Item]:
    """Finished images on which the label was neither read with the others nor answered."""
    settled = Entry.objects.filter(item=OuterRef("pk"), field=label).exclude(entries.UNCHECKED)
    return finished(label.project).exclude(Exists(settled))


def added_later(project: Project) -> set[int]:
    """The ids of the labels that the project's oldest images were read without."""
    if project.has_documents:
        return set()
    scored = project.items.filter(state__in=[State.REVIEW, State.DONE], closure="")
    oldest = list(scored.order_by("pk").values_list("pk", flat=True)[:OLDEST])
    read = Entry.objects.filter(item__in=oldest).exclude(entries.ADDED_LATER)
    fields = list(read.values_list("field", flat=True))
    labels = project.fields.switched_on().values_list("pk", flat=True)
    return {pk for pk in labels if fields.count(pk) < len(oldest)}


def standing(label: Field) -> Standing:
    decided = Decision.objects.filter(field=label).values("review__item")
    answered = Entry.objects.filter(item__in=decided, item__closure="", field=label, answered=True)
    return Standing(
        {pk: bool(value) for pk, value in answered.order_by("item").values_list("item", "value")},
        list(to_be_tagged(label).values_list("pk", flat=True)),
    )


def question(task: str, label: Field, now: Standing) -> messages.Message:
    answers = list(now.answers.items())
    return {"task": task, "project": label.project_id, "label": label.pk, "answers": answers}


def next_round(label: Field, now: Standing) -> dict[Item, bool]:
    """The images that would teach the label most, each with the guess so far."""
    if not now.unanswered:
        return {}
    reply = messages.ask(
        question("choose", label, now) | {"among": messages.packed(now.unanswered)}
    )
    if not (guesses := dict(reply["guesses"])):
        raise Refused(NO_EMBEDDINGS if reply["is_loaded"] else messages.NO_REPLY)
    items = Item.objects.in_bulk(guesses)
    return {items[pk]: guess for pk, guess in guesses.items()}


@transaction.atomic
def save(label: Field, user: User, answers: Mapping[int, bool], seconds: float | None) -> list[int]:
    """Returns the images that were saved. One that is already answered, or is open, is left out."""
    items = to_be_tagged(label).filter(pk__in=answers).select_for_update()
    share, saved = None if seconds is None else seconds / max(len(answers), 1), []
    for item in items.order_by("pk"):
        try:
            with transaction.atomic():
                entries.add_empty(item, label)
                reviews.submit(item.pk, user, {label.name: answers[item.pk]}, seconds=share)
        except Conflict:
            continue
        saved.append(item.pk)
    return saved
