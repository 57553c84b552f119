"""After an upgrade that changes the shipped models, each project starts on a new extractor."""

from django.db import transaction

from reviewapp.models import Extractor, Project
from reviewapp.services.learning import refitting
from reviewapp.services.projects import live_versions

Status = Extractor.Status


def adopt_shipped_models() -> None:
    for live in Extractor.objects.filter(status=Status.LIVE).select_related("project"):
        if live.is_outdated and _replace(live.project_id):
            refitting.recertify(live.project_id)


@transaction.atomic
def _replace(project_id: int) -> bool:
    """The new extractor has no evidence until the training worker has read the audits again."""
    project = Project.objects.select_for_update().get(pk=project_id)
    running = live_versions.running(project)
    if not running[0].is_outdated:  # another process was first
        return False
    latest = project.extractors.latest("number")
    project.extractors.exclude(status=Status.REJECTED).update(status=Status.RETIRED)
    project.extractors.create(
        number=latest.number + 1,
        status=Status.LIVE,
        architecture=running[0].architecture,
        items_used=latest.items_used,
        is_catching_up=project.items.filter(revision__gt=0).exists(),
    )
    if any(each.weights for each in running):  # these were trained on top of the old models
        project.retrain_requested = True
        project.save(update_fields=["retrain_requested"])
    return True
