"""The extractor and the calibration that are in force."""

from django.db.models import QuerySet

from reviewapp.confidence import ensemble, probability
from reviewapp.confidence.certificate import Certificate
from reviewapp.models import Calibration, Extractor, Field, Project
from reviewapp.services.common import prepared

Status = Extractor.Status


def live(project: Project) -> Extractor:
    return running(project)[0]


def running(project: Project) -> list[Extractor]:
    """The live extractor, then the shadow if there is one."""
    extractors = _running(project.pk)
    for extractor in extractors:
        extractor.project = project
    return extractors


@prepared.objects
def _running(project_id: int) -> QuerySet[Extractor]:
    in_use = Extractor.objects.filter(project=project_id, status__in=[Status.LIVE, Status.SHADOW])
    return in_use.order_by("status")


def calibration_of(extractor: Extractor) -> Calibration:
    """The latest version; before any answers, version 0, which is the shipped prior."""
    project = extractor.project
    return extractor.calibrations.order_by("number").last() or Calibration(
        project=project,
        extractor=extractor,
        number=0,
        probability=probability.prior(project.kind).to_json(),
    )


@prepared.update
def ask_for_refit(project_id: int) -> prepared.Change:
    return Project.objects.filter(pk=project_id, refit_due=False), {"refit_due": True}


def certificate(calibration: Calibration) -> Certificate:
    return Certificate(**calibration.certificate)


def k_of(calibration: Calibration, field: Field) -> float:
    return field.pinned_k or calibration.k_fits.get(field.name, {}).get("k", ensemble.DEFAULT_K)


def automation(extractor: Extractor) -> float:
    """The share of review work that this extractor's budget spares."""
    return certificate(calibration_of(extractor)).saved
