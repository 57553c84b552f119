"""The extractor and the calibration that are in force."""

from reviewapp.confidence import ensemble, probability
from reviewapp.confidence.certificate import Certificate
from reviewapp.models import Calibration, Extractor, Field, Project

Status = Extractor.Status


def live(project: Project) -> Extractor:
    return project.extractors.get(status=Status.LIVE)


def running(project: Project) -> list[Extractor]:
    """The live extractor, then the shadow if there is one."""
    return list(
        project.extractors.filter(status__in=[Status.LIVE, Status.SHADOW]).order_by("status")
    )


def calibration_of(extractor: Extractor) -> Calibration:
    """The latest version; before any answers, version 0, which is the shipped prior."""
    project = extractor.project
    return extractor.calibrations.order_by("number").last() or Calibration(
        project=project,
        extractor=extractor,
        number=0,
        probability=probability.prior(project.kind).to_json(),
    )


def certificate(calibration: Calibration) -> Certificate:
    return Certificate(**calibration.certificate)


def k_of(calibration: Calibration, field: Field) -> float:
    return field.pinned_k or calibration.k_fits.get(field.name, {}).get("k", ensemble.DEFAULT_K)


def automation(extractor: Extractor) -> float:
    """The share of review work that this extractor's budget spares."""
    return certificate(calibration_of(extractor)).saved
