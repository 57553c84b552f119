"""What a project's audits certify: the budget, and the limits on single fields."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from reviewapp.confidence.arrays import Flags
from reviewapp.confidence.certificate import Audits, Certificate, absent_limit, certify
from reviewapp.confidence.gate import least_budget
from reviewapp.models import Extractor, Field, Item, Project, State
from reviewapp.services.learning import evidence

# A field is proven by audits only while at least half of so many of the latest answer it.
LATEST_AUDITS = 100
FEWEST_ANSWERS = 30  # among them, if the others are e-invoices that give the field exactly
MOST_CORRECTIONS = 200  # the latest


def certificate_for(
    extractor: Extractor, project: Project, fields: Sequence[Field]
) -> tuple[Certificate, datetime | None]:
    """The certificate and, if an audit has rung the alarm, when it was drawn. Nothing is written.

    `project` and `fields` may carry settings that are not saved.
    """
    if extractor.is_catching_up:  # the audits that it has not read may contradict the others
        return Certificate(), None
    fields = [field for field in fields if field.need == Field.Need.REQUIRED]
    found = evidence.load(extractor, project, fields)
    unproven, start = _unproven(found.audits[: found.counted], fields)
    asked = found.audits.values.asked | (unproven & ~found.audits.exact)
    audits = replace(found.audits, values=replace(found.audits.values, asked=asked))

    certificate = latest = certify(audits[start : found.counted], project.target_error)
    if found.counted < len(audits):
        # Audits that wait behind an unanswered one cannot certify, but they can tighten.
        latest = certify(audits[start:], project.target_error)
        suspicion = max(certificate.suspicion, latest.suspicion)
        if latest.alarm_at != certificate.alarm_at:
            certificate = certify(audits[:0], project.target_error)
        certificate = replace(certificate, suspicion=suspicion)
    alarm_time = None
    if latest.alarm_at is not None:
        start += latest.alarm_at + 1
        alarm_time = Item.objects.get(pk=found.item_ids[start - 1]).drawn_at

    limits = _field_limits(audits[start : found.counted], fields)
    limits |= {field.name: 0 for field, lacks in zip(fields, unproven, strict=True) if lacks}
    passed = least_budget(audits.values) <= certificate.budget
    missed = passed & audits.wrong & ~found.present & found.truly_present
    absent_limits = {}
    for column, field in enumerate(fields):
        doubts = audits.values.doubt[start:, column][missed[start:, column]]
        true_values = found.truly_present[start:, column]
        if (limit := _absent_limit(project, field, doubts, true_values)) is not None:
            absent_limits[field.name] = limit
    certificate = replace(
        certificate, alarm_at=None, field_limits=limits, absent_limits=absent_limits
    )
    return certificate, alarm_time


def _unproven(audits: Audits, fields: Sequence[Field]) -> tuple[Flags, int]:
    """Which fields the audits lack, and the first audit that has all of the others.

    Such a field is new, untrained, or missing from imported labels. People check it meanwhile.
    An e-invoice that is audited for its account says nothing for or against its exact values.
    """
    needs_proof = np.array([field.manual_threshold is None for field in fields], bool)
    latest = audits[-LATEST_AUDITS:]
    answers, read = latest.answered.sum(axis=0), (~latest.exact).sum(axis=0)
    lacking = (2 * answers < read) | (answers < np.minimum(len(latest) / 2, FEWEST_ANSWERS))
    unproven, covered = lacking & needs_proof, audits.answered | audits.exact
    firsts = covered.argmax(axis=0)[needs_proof & ~unproven] if len(audits) else []
    return unproven, int(max(firsts, default=0))


def _field_limits(audits: Audits, fields: Sequence[Field]) -> dict[str, float]:
    """A field with a target of its own passes the same test alone."""
    return {
        field.name: certify(audits.of_field(column), field.target_error).budget
        if field.target_error and field.manual_threshold is None and not field.always_review
        else 1
        for column, field in enumerate(fields)
    }


def _absent_limit(
    project: Project, field: Field, missed: np.ndarray, true_values: Flags
) -> float | None:
    """From the audits' misses, and from those that people found by themselves."""
    limits = [absent_limit(missed, int(true_values.sum()), project.miss_target)]
    errors = field.passed_errors.filter(was_absent=True, was_exact=False, item__is_audit=False)
    errors = errors.order_by("-id")
    if len(corrected := list(errors.values_list("item_id", "probability")[:MOST_CORRECTIONS])) > 1:
        item_ids, probabilities = np.array(corrected).T
        read = project.items.filter(state=State.DONE, is_exact=False)
        since = read.filter(pk__gte=int(item_ids.min())).count()
        expected = round(since * true_values.mean()) if len(true_values) else 0
        limits.append(absent_limit(1 - probabilities, expected, project.miss_target))
    return min((limit for limit in limits if limit is not None), default=None)
