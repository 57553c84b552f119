"""The extractor and the calibration that are in force."""

from functools import cache

from reviewapp.confidence import ensemble, probability
from reviewapp.confidence.gate import Audits, Certificate, certify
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


def certificate(calibration: Calibration, field: Field) -> Certificate:
    saved = calibration.certificates.get(field.name)
    return Certificate.from_json(saved) if saved else _no_evidence(field.target)


@cache
def _no_evidence(target: float) -> Certificate:
    return certify(Audits(*[[]] * 7), target)  # type: ignore[arg-type]


def k_of(calibration: Calibration, field: Field) -> float:
    return field.pinned_k or calibration.k_fits.get(field.name, {}).get("k", ensemble.DEFAULT_K)


def automation(calibration: Calibration) -> float:
    """The share of values that the certified thresholds accept, averaged over the fields."""
    certificates = [Certificate.from_json(saved) for saved in calibration.certificates.values()]
    accepted = sum(each.present.accepted + each.absent.accepted for each in certificates)
    return accepted / max(len(certificates), 1)
