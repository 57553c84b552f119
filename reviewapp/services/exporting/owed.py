"""What other systems have yet to be told about an item, and would never hear if it were deleted."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.models import BatchRow, Deletion, Delivery, Item, Project, State
from reviewapp.services.exporting import batches
from reviewapp.services.exporting.webhooks import deliveries

DAYS_TO_DOWNLOAD = 7


@dataclass(frozen=True, slots=True)
class Owed:
    item: Item
    change: str  # a Deletion.Change that no batch has listed, or ""
    waiting: int  # webhook messages that will be tried
    given_up: int

    @property
    def messages(self) -> int:
        return self.waiting + self.given_up

    @property
    def sentences(self) -> list[str]:
        said = []
        if self.change:
            said.append(
                f"Item {self.item.pk} was {self.change} after it went into a batch, "
                "and no batch has listed that change yet."
            )
        if self.messages:
            verb = "message has" if self.messages == 1 else "messages have"
            said.append(
                f"{self.messages} webhook {verb} not been delivered for item {self.item.pk}."
            )
        return said


def for_item(item: Item) -> Owed:
    statuses = list(Delivery.objects.filter(event__item=item).values_list("status", flat=True))
    waiting = statuses.count(Delivery.Status.WAITING) + deliveries.count_unqueued(item)
    return Owed(item, _unlisted_change(item), waiting, statuses.count(Delivery.Status.FAILED))


def _unlisted_change(item: Item) -> str:
    if not item.batch_rows.exists():
        return ""
    if item.state != State.DONE:
        return Deletion.Change.REOPENED
    records = batches.corrections_of(item.project, [item.pk])
    return next((record["status"] for record in records), "")


def just_corrected(project: Project) -> QuerySet[BatchRow]:
    """Corrections in batches so new that they may not have been downloaded yet."""
    days = min(DAYS_TO_DOWNLOAD, project.retention_days or DAYS_TO_DOWNLOAD)
    recent = project.batches.filter(created_at__gt=timezone.now() - timedelta(days=days))
    return BatchRow.objects.filter(batch__in=recent, is_correction=True)


def ids_owing_nothing(project: Project, items: QuerySet[Item]) -> Iterable[int]:
    """Those that wait for no batch and no queued message. A quick first pass before `for_item`."""
    corrected = {record["id"] for record in batches.corrections(project)}
    waiting = Delivery.objects.filter(webhook__project=project, status=Delivery.Status.WAITING)
    corrected.update(just_corrected(project).values_list("item", flat=True))
    if project.batches.exclude(layout=None).exists():  # a layout may have held items back
        items = items.exclude(pk__in=batches.unbatched(project).values("pk"))
    ids = items.exclude(pk__in=waiting.values("event__item")).values_list("pk", flat=True)
    return (pk for pk in ids if pk not in corrected)


def deletions_that_owed(project: Project) -> QuerySet[Deletion]:
    """Deletions that left something untold, newest first."""
    made = Deletion.objects.filter(item__project=project)
    untold = made.exclude(unlisted_change="", unsent_messages=0)
    return untold.select_related("item", "user").order_by("-item__deleted_at")
