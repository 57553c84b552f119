"""Reading the text in images for search, when there is nothing else to do."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from reviewapp.models import ImageText, Item, Project, Reading, State
from reviewapp.schema.engine import Engine, EngineUnavailable
from reviewapp.schema.fields import Kind
from reviewapp.schema.limits import UnreadableFile
from reviewapp.services.browsing import index
from reviewapp.services.common import jobs
from reviewapp.services.common.clock import lease_holds
from reviewapp.services.common.errors import StorageFailed
from reviewapp.services.scoring import claims, contents
from reviewapp.services.sight.index import latest_change

log = logging.getLogger(__name__)

QUEUED_TOGETHER = 500
LEASE = timedelta(seconds=settings.FILE_SECONDS) + 2 * settings.SCORING_LEASE


def switch(project: Project, is_on: bool) -> None:
    """Text that has been read stays searchable when this is switched off."""
    Project.objects.filter(pk=project.pk, kind=Kind.IMAGES).update(reads_image_text=is_on)


def progress(project: Project) -> tuple[int, int]:
    """How many images are done, of how many."""
    return project.image_texts.filter(is_done=True).count(), _scored(project).count()


def _scored(project: Project) -> QuerySet[Item]:
    return project.items.filter(state__in=[State.REVIEW, State.DONE])


def _reading_projects() -> QuerySet[Project]:
    return Project.objects.filter(reads_image_text=True, removal=None)


def _waiting() -> QuerySet[ImageText]:
    unread = ImageText.objects.filter(project__in=_reading_projects(), is_done=False)
    return unread.exclude(lease_holds("claimed_until", LEASE))


def _has_other_work() -> bool:
    """Training counts too: it runs at a low priority, and would starve."""
    if Project.objects.filter(training_until__gt=timezone.now()).exists():
        return True
    return any(jobs.has_worker(kind) and claims.next_in_line(kind) for kind in Kind)


class Planner:
    """The sweeper's part: adds the next images to the queue, and wakes a worker."""

    def __init__(self) -> None:
        self.complete_at: dict[int, object] = {}  # for a project, when all of it was in the queue

    def queue_image_text(self) -> None:
        if not (projects := list(_reading_projects())) or _has_other_work():
            return
        change = latest_change()
        for project in projects:
            if self.complete_at.get(project.pk) != change and not self._queue_more(project):
                self.complete_at[project.pk] = change
        if jobs.has_worker(Kind.IMAGES) and _waiting().exists():
            jobs.wake(Kind.IMAGES)

    def _queue_more(self, project: Project) -> bool:
        """Newest first. Returns whether there may be more."""
        if project.image_texts.filter(is_done=False).count() > QUEUED_TOGETHER / 2:
            return True
        missing = _scored(project).exclude(pk__in=project.image_texts.values("pk"))
        ids = list(missing.order_by("-pk").values_list("pk", flat=True)[:QUEUED_TOGETHER])
        if not ids:
            return False
        with transaction.atomic():
            still_there = Reading.objects.filter(pk__in=ids).select_for_update()
            ids = list(still_there.values_list("pk", flat=True))
            rows = [ImageText(pk=pk, project=project) for pk in ids]
            ImageText.objects.bulk_create(rows, ignore_conflicts=True)
        return len(rows) == QUEUED_TOGETHER


def read_next(engine: Engine) -> None:
    """One image, so that a new file waits for one at most. A failure is tried again later."""
    if not (task := _waiting().order_by("-pk").first()) or _has_other_work():
        return
    row = ImageText.objects.filter(pk=task.pk, is_done=False)
    lease = {"attempts": F("attempts") + 1, "claimed_until": timezone.now() + LEASE}
    is_claimed = row.filter(attempts=task.attempts).update(**lease)
    jobs.wake(Kind.IMAGES)  # another worker now, or this one next
    if not is_claimed:
        return
    try:
        text = "" if task.attempts >= claims.MAX_ATTEMPTS else _text_in(engine, task.pk)
    except (StorageFailed, EngineUnavailable) as problem:  # no fault of this image
        log.warning("Text in images cannot be read just now: %s", problem)
        row.update(attempts=task.attempts)
        return
    with transaction.atomic():
        if row.update(is_done=True, text=text):
            index.refresh([task.pk])


def _text_in(engine: Engine, item_id: int) -> str:
    try:
        return engine.read_image_text(contents.original(engine, Item.objects.get(pk=item_id)))
    except UnreadableFile as problem:
        log.warning("The text in item %s cannot be read: %s", item_id, problem)
        return ""
