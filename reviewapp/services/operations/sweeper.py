"""The chores that `sweep` repeats. Each is safe to run twice, or on several machines at once."""

from collections.abc import Callable

from django.contrib.sessions.backends.db import SessionStore

from reviewapp.models import Project
from reviewapp.schema.fields import Kind
from reviewapp.services import deletion
from reviewapp.services.browsing import index
from reviewapp.services.common import jobs
from reviewapp.services.exporting.webhooks import deliveries
from reviewapp.services.intake import folders, staging
from reviewapp.services.intake.logbooks import pulling
from reviewapp.services.intake.mail import fetching
from reviewapp.services.learning import refitting, retraining
from reviewapp.services.new_labels import tagging
from reviewapp.services.operations import frozen_writers, pilot_jobs, removal
from reviewapp.services.reporting import tallying
from reviewapp.services.review import history
from reviewapp.services.scoring import claims, image_text, routing


def recover_scoring() -> None:
    """Requeue what a dead worker held, and resend wake-ups that were lost."""
    claims.release_expired()
    for kind in Kind:
        if jobs.has_worker(kind) and claims.next_in_line(kind):
            jobs.wake(kind)


def refit() -> None:
    for project in Project.objects.filter(refit_due=True):
        try:
            refitting.refit(project.pk)
        except Exception:
            Project.objects.filter(pk=project.pk).update(refit_due=True)
            raise


def reroute() -> None:
    for project in Project.objects.all():
        routing.reroute(project)


def wake_training() -> None:
    if not jobs.has_worker(jobs.TRAINING):
        return
    if pilot_jobs.has_work() or any(map(retraining.has_work, Project.objects.all())):
        jobs.wake(jobs.TRAINING)


def beat() -> None:
    jobs.beat(jobs.SWEEPING)


def forget_old_sessions() -> None:
    SessionStore.clear_expired()


# Each chore has a thread of its own, and this many seconds of rest between its runs.
CHORES: dict[Callable[[], object], float] = {
    beat: jobs.HEARTBEAT_SECONDS,
    forget_old_sessions: 60 * 60,
    frozen_writers.Watch().look: frozen_writers.SECONDS_BETWEEN_LOOKS,
    recover_scoring: 1,
    refit: 3,
    reroute: 1,
    wake_training: 15,
    tagging.tag_earlier_images: 2,
    image_text.Planner().queue_image_text: 5,
    tallying.catch_up: 1,
    index.rewrite_outdated: 1,
    deliveries.deliver_due: 1,
    folders.take_new_files: 2,
    pulling.pull_due: 1,
    fetching.check_due: 1,
    history.import_staged: 1,
    staging.delete_unused: 60,
    pilot_jobs.delete_scratch_folders: 60,
    deletion.delete_expired: 30,
    deletion.IndexPurge().purge_search_index: 24 * 60 * 60,
    removal.delete_removed: 3,
}
