"""Which of a project's trained models is live."""

from django.db import transaction

from reviewapp.models import Extractor, PolicyChange, Project, User
from reviewapp.services.common.errors import Refused
from reviewapp.services.learning import evidence
from reviewapp.services.projects import live_versions

Status = Extractor.Status

# With nothing automated there is no gap to fear, but the evidence gathered so far is lost.
GAIN_WORTH_STARTING_OVER = 0.05


def gain_of(extractor: Extractor) -> float:
    """How much more often it was right than its predecessor, on answers held out of training."""
    fields = extractor.comparison.values()
    gained = sum(field["after"] - field["before"] for field in fields)
    return gained / max(sum(field["judged"] for field in fields), 1)


def promote_shadow_if_ready(project: Project) -> bool:
    """A shadow goes live once its own evidence automates as much as the live model's does."""
    live, *shadows = live_versions.running(project)
    if not shadows or live.is_catching_up or shadows[0].is_catching_up:
        return False
    old, new = (live_versions.automation(each) for each in (live, *shadows))
    is_much_better = gain_of(shadows[0]) >= GAIN_WORTH_STARTING_OVER and not _is_about_to_start(
        live
    )
    if new < old or not (new or live.is_placeholder or is_much_better):
        return False
    make_live(shadows[0], None)
    return True


def _is_about_to_start(extractor: Extractor) -> bool:
    """Whether it has over half of the audits that its first untouched items need."""
    certificate = live_versions.certificate(live_versions.calibration_of(extractor))
    needed = certificate.audits_needed
    return bool(certificate.untouched_next and needed and needed < certificate.audits)


@transaction.atomic
def make_live(extractor: Extractor, user: User | None) -> None:
    """Promote a model, or roll back to an earlier one. Each routes by its own evidence."""
    project = Project.objects.select_for_update().get(pk=extractor.project_id)
    old = live_versions.live(project)
    if old == extractor:
        raise Refused("That model is already live.")
    if extractor.is_outdated:
        raise Refused("That model came from an earlier version of the app, and can no longer run.")
    project.extractors.filter(status__in=[Status.LIVE, Status.SHADOW]).update(status=Status.RETIRED)
    is_behind = extractor.status != Status.SHADOW and evidence.unread_audits(extractor).exists()
    project.extractors.filter(pk=extractor.pk).update(status=Status.LIVE, is_catching_up=is_behind)
    if user:  # later trainings follow the admin's latest choice
        Project.objects.filter(pk=project.pk).update(architecture=extractor.architecture)
    PolicyChange.objects.create(
        project=project, user=user, before={"model": old.number}, after={"model": extractor.number}
    )
