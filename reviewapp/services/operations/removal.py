"""Removing a field or a whole project. Neither takes anything that the admin was not shown."""

import time
from collections.abc import Sequence
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import transaction

from reviewapp.models import (
    Decision,
    Delivery,
    Entry,
    Field,
    Item,
    Project,
    ProjectRemoval,
    State,
    User,
    WatchedFolder,
)
from reviewapp.services import deletion
from reviewapp.services.browsing import index
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.exporting import batches
from reviewapp.services.intake import staging
from reviewapp.services.intake.mail import mailboxes
from reviewapp.services.learning import refitting
from reviewapp.services.reporting.item_facts import Topic
from reviewapp.services.review import apply_reviews

TURN_SECONDS = 10
CHUNK = 500


def why_field_stays(field: Field) -> str:
    """Empty if it can be removed: nobody has answered it, and no result or batch has it."""
    project = field.project
    if not project.fields.exclude(pk=field.pk).filter(need=Field.Need.REQUIRED).exists():
        return "A project needs at least one required field."
    if any(field.name in names for names in project.batches.values_list("field_names", flat=True)):
        return f"{field.title} is in an export batch, and batches never change."
    delivered = Entry.objects.filter(item__project=project, field=field, item__events__isnull=False)
    answers = Decision.objects.filter(review__item__project=project, field=field)
    by_field = (Topic.UNSEEN, Topic.EXACT, Topic.REVIEWED, Topic.AUDITED)
    counted = project.tallies.filter(topic__in=by_field, key=str(field.pk))  # deleted items too
    if delivered.exists() or answers.exists() or counted.exists():
        return f"{field.title} has answers or finished values, which removing it would destroy."
    return ""


def remove_field(field: Field) -> None:
    project = field.project
    with transaction.atomic():
        if obstacle := why_field_stays(field):
            raise Refused(obstacle)
        index.mark_outdated(project.items.filter(entries__field=field))
        field.delete()
        for item in project.items.filter(state=State.REVIEW).exclude(entries__waiting=True):
            apply_reviews.update_state(item, apply_reviews.entries_of(item))
    refitting.recertify(project.pk)


def losses(project: Project) -> list[str]:
    """What removing the project would delete, in sentences."""
    unsent = [Delivery.Status.WAITING, Delivery.Status.FAILED]
    messages = Delivery.objects.filter(webhook__project=project, status__in=unsent)
    items = project.items.filter(deleted_at=None)
    counts = {
        "Items, with their files and values": items.count(),
        "Of them, not finished": items.exclude(state=State.DONE).count(),
        "Export batches, which record what has been paid": project.batches.count(),
        "Corrections that no batch has listed yet": sum(1 for _ in batches.corrections(project)),
        "Webhook messages that have not been delivered": messages.count(),
    }
    return [f"{what}: {count:,}" for what, count in counts.items() if count]


@transaction.atomic
def remove_project(project: Project, user: User, seen: Sequence[str]) -> None:
    """It disappears at once, and `delete_removed` does the rest. `seen` must repeat `losses`."""
    if losses(project) != list(seen):
        raise Conflict("Nothing was removed: the project has changed. Check the new figures.")
    ProjectRemoval.objects.get_or_create(project=project, defaults={"user": user})
    Project.objects.filter(pk=project.pk).update(is_active=False)
    project.members.clear()
    project.webhooks.all().delete()
    project.logbooks.all().delete()
    mailboxes.remove(project)
    WatchedFolder.objects.filter(project=project).delete()


def delete_removed() -> None:
    """A turn's work on each removed project. Files go before the rows that name them."""
    for project in Project.objects.filter(removal__isnull=False):
        deadline = time.monotonic() + TURN_SECONDS
        live = project.items.filter(deleted_at=None)
        for item in live.order_by("-id")[:CHUNK]:  # parts before the files that they are cut from
            with suppress(Conflict):  # it is being read
                deletion.delete(item.pk, force=True)
            if time.monotonic() > deadline:
                break
        if not live.exists():
            _delete_rest(project, deadline)


def _delete_rest(project: Project, deadline: float) -> None:
    while ids := list(project.items.values_list("pk", flat=True)[:CHUNK]):
        Item.objects.filter(pk__in=ids).delete()
        if time.monotonic() > deadline:
            return
    for upload in project.labelled_uploads.all():
        staging.discard(upload)
    for name in project.extractors.exclude(weights="").values_list("weights", flat=True):
        default_storage.delete(name)
    project.delete()
