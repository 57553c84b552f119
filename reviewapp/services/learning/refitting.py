"""Refitting from answers, into numbered versions. It needs no model and holds no lock meanwhile."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F, Max, QuerySet

from reviewapp.confidence import ensemble, probability
from reviewapp.confidence.certificate import Certificate
from reviewapp.models import Calibration, Extractor, Field, Outcome, Project, Withdrawal
from reviewapp.services.gate import vendor_holds
from reviewapp.services.learning import certifying, evidence, promotion, withdrawing
from reviewapp.services.projects import live_versions

MOST_ANSWERS_FITTED = 50_000  # the latest
FEW_ANSWERS = 2_000  # a model with fewer of its own also learns from those of the previous one
MOST_ANSWERS_FOR_K = 10_000
REFIT_AT_GROWTH = 1.02
VERSIONS_KEPT = 200  # and every hundredth before them


def refit(project_id: int) -> None:
    """Learn from the answers, and save a new version if anything has changed."""
    Project.objects.filter(pk=project_id).update(refit_due=False)
    _update(project_id, new_policy=False)


def recertify(project_id: int, *, weigh_again: bool = True) -> None:
    """Save a new version for a change of settings or of model, so that items are routed again.

    It fits nothing, which keeps a page quick and SciPy's optimisers out of the web process.
    Without `weigh_again`, waiting items keep their values and probabilities.
    """
    _update(project_id, new_policy=True, weigh_again=weigh_again)


def _update(project_id: int, new_policy: bool, weigh_again: bool = False) -> None:
    saved = False
    while not saved:
        project = Project.objects.get(pk=project_id)
        saved = all(
            _refit(each, new_policy, weigh_again) for each in live_versions.running(project)
        )
    if promotion.promote_shadow_if_ready(project):
        recertify(project_id)


def _refit(extractor: Extractor, new_policy: bool, weigh_again: bool) -> bool:
    """False if another refit finished first, so that this one may rest on an older policy."""
    project, old = extractor.project, live_versions.calibration_of(extractor)
    fields = list(project.fields.all())
    new = Calibration(project=project, extractor=extractor)
    answers = extractor.outcomes.count()
    if (
        new_policy
        or old.answers == answers
        or old.answers < answers < old.answers * REFIT_AT_GROWTH
    ):
        new.answers, new.probability, new.k_fits = old.answers, old.probability, old.k_fits
    else:
        new.answers, new.probability = answers, _fit_probability(extractor, fields)
        if not project.has_documents:
            new.k_fits = {each.name: fit for each in fields if (fit := _fit_k(each, extractor))}

    evidence.count_new_answers(extractor)
    before = live_versions.certificate(old)
    if extractor.status == Extractor.Status.LIVE:
        vendor_holds.end_cleared(extractor)
        if before.budget:
            withdrawing.check(extractor, probability.Model.from_json(new.probability))
    certificate = _certify(extractor, fields)
    if not new_policy and certificate.audits <= before.audits:
        certificate = _no_laxer(certificate, before)
    new.certificate = asdict(certificate)
    new.held = list(vendor_holds.holds_of(project).order_by("pk").values_list("pk", flat=True))

    changes_routes = new_policy or _routing_inputs(new) != _routing_inputs(old)
    if not changes_routes and new.certificate == old.certificate:
        return True
    weigh_again |= (new.probability, new.k_fits) != (old.probability, old.k_fits)
    return _save(new, old, changes_routes, weigh_again)


def _certify(extractor: Extractor, fields: list[Field]) -> Certificate:
    certificate, alarm_time = certifying.certificate_for(extractor, extractor.project, fields)
    if alarm_time and extractor.status == Extractor.Status.LIVE:
        withdrawing.withdraw(extractor.project, Withdrawal.Cause.AUDITS, alarm_time)
        return _certify(extractor, fields)
    return certificate


def _no_laxer(new: Certificate, old: Certificate) -> Certificate:
    """Only new audits loosen the gate. Taking an answer back does not."""
    if not old.audits:
        return new
    kept = old if old.budget < new.budget else new
    absent_limits = {
        name: min(each.absent_limits.get(name, 1) for each in (new, old))
        for name in new.absent_limits | old.absent_limits
    }
    return replace(kept, absent_limits=absent_limits)


def _routing_inputs(calibration: Calibration) -> tuple[object, ...]:
    certificate = live_versions.certificate(calibration)
    limits = (certificate.budget, certificate.field_limits, certificate.absent_limits)
    return calibration.probability, calibration.k_fits, calibration.held, limits


def _fit_probability(extractor: Extractor, fields: list[Field]) -> dict[str, Any]:
    columns = ("field_id", "features", "wrong")
    rows = list(extractor.outcomes.order_by("-id").values_list(*columns)[:MOST_ANSWERS_FITTED])
    rows += _inherited(extractor).values_list(*columns)[: max(0, FEW_ANSWERS - len(rows))]
    names = {field.pk: field.name for field in fields}
    return probability.fit(
        extractor.project.kind,
        [names.get(field_id, "") for field_id, _, _ in rows],
        [features for _, features, _ in rows],
        [not wrong for _, _, wrong in rows],
    ).to_json()


def _inherited(extractor: Extractor) -> QuerySet[Outcome]:
    """How the previous model fared, latest first, on items that cannot be evidence for this one.

    Without it a new model's first doubts would be unlike its later ones, and prove little of them.
    """
    earlier = extractor.project.extractors.filter(
        number__lt=extractor.number,
        architecture=extractor.architecture,
        status__in=[Extractor.Status.LIVE, Extractor.Status.RETIRED],
    )
    previous = earlier.order_by("number").last()
    outcomes = Outcome.objects.filter(extractor=previous, item__lte=extractor.trained_through)
    return outcomes.order_by("-id")


def _fit_k(field: Field, extractor: Extractor) -> dict[str, Any] | None:
    answers = field.outcomes.filter(extractor=extractor, prediction__members__isnull=False)
    latest = answers.order_by("-id").values_list("prediction__members", "wrong", "chance")
    if not (rows := list(latest[:MOST_ANSWERS_FOR_K])):
        return None
    members, wrong, chances = zip(*rows, strict=True)
    scores = np.frombuffer(b"".join(members), np.float32).reshape(len(rows), -1)
    fit = ensemble.fit_k(scores, ~np.array(wrong), 1 / np.array(chances))
    return asdict(fit) | {"answers": len(rows)}


@transaction.atomic
def _save(new: Calibration, old: Calibration, changes_routes: bool, weigh_again: bool) -> bool:
    project = Project.objects.select_for_update().get(pk=new.project_id)
    if new.extractor.calibrations.filter(number__gt=old.number).exists():
        return False
    new.number = (project.calibrations.aggregate(last=Max("number"))["last"] or 0) + 1
    new.last_change = new.number if changes_routes else old.last_change
    new.last_weighing = new.number if weigh_again else old.weighed_since
    new.save()
    dated = new.extractor.calibrations.filter(number__lte=new.number - VERSIONS_KEPT)
    dated.alias(place=F("number") % 100).exclude(place=0).delete()
    return True
