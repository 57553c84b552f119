"""Which answers count as evidence for the gate, and what they certify."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Case, Q, QuerySet, When
from django.utils import timezone

from reviewapp.confidence import drift
from reviewapp.confidence.gate import Audits, Certificate, certify, stricter
from reviewapp.confidence.probability import Model
from reviewapp.models import (
    Calibration,
    Extractor,
    Field,
    Item,
    Outcome,
    Prediction,
    Project,
)
from reviewapp.services.common.queries import ids_in
from reviewapp.services.gate import audit_sampling

FLAGS = {
    name: Q((name, True)) for name in ("present", "wrong", "truly_present", "overridden", "blind")
} | {"drawn": Q(audit_chance__isnull=False)}
# One number holds all of an answer's flags, as fetching costs by the column.
PACKED: Any = sum(
    Case(When(flag, then=1 << place), default=0) for place, flag in enumerate(FLAGS.values())
)


def first_unanswered(project: Project, is_audit: bool) -> Item | None:
    drawn = audit_sampling.waiting(project, is_audit=is_audit).filter(drawn_at__isnull=False)
    return drawn.order_by("drawn_at").first()


def count_new_answers(extractor: Extractor) -> None:
    """Admit answers in draw order, so that leaving hard items for later cannot flatter a model."""
    project, now = extractor.project, timezone.now()
    due = Q()
    for is_audit in (True, False):
        gap = first_unanswered(project, is_audit)
        due |= Q(audit_chance__isnull=not is_audit, drawn_at__lt=gap.drawn_at if gap else now)
    uncounted = Outcome.objects.filter(
        field__in=project.fields.all(), extractor=extractor, counted_at=None, drawn_at__isnull=False
    )
    # Found by a query of its own, or SQLite scans every outcome while it holds the write lock.
    if chunks := list(ids_in(uncounted.filter(due))):
        with transaction.atomic():
            for ids in chunks:
                Outcome.objects.filter(pk__in=ids, counted_at=None).update(counted_at=now)


def evidence_from(calibration: Calibration, field: Field) -> datetime | None:
    """When the field's inputs last changed. Answers about earlier ones no longer count."""
    found = calibration.drifts.get(field.name)
    return datetime.fromisoformat(found["since"]) if found else None


def certify_field(field: Field, extractor: Extractor, since: datetime | None) -> Certificate:
    answers = field.outcomes.filter(extractor=extractor, drawn_at__isnull=False)
    if since:
        answers = answers.filter(drawn_at__gte=since)
    counted = _rows(answers.filter(counted_at__isnull=False))
    certificate = _certify(field, counted)
    # Audits that wait behind an unanswered one cannot certify, but they can withdraw.
    if early := _rows(answers.filter(counted_at=None, audit_chance__isnull=False)):
        return stricter(certificate, _certify(field, counted + early))
    return certificate


def _rows(answers: QuerySet[Outcome]) -> list[tuple[float, int]]:
    return list(answers.order_by("counted_at", "drawn_at", "id").values_list("probability", PACKED))


def _certify(field: Field, rows: list[tuple[float, int]]) -> Certificate:
    table = np.array(rows, [("probability", float), ("packed", int)])
    flags = {name: table["packed"] >> place & 1 == 1 for place, name in enumerate(FLAGS)}
    return certify(Audits(table["probability"], **flags), field.target, field.project.miss_target)


def find_drift(
    field: Field, extractor: Extractor, model: Model, since: datetime | None
) -> dict[str, Any] | None:
    """If the field's inputs have turned harder: from when, and by how much."""
    predictions = Prediction.objects.filter(field=field, extractor=extractor)
    latest = predictions.order_by("-id").values_list("features", "item__drawn_at")
    rows = [
        (features, drawn_at)
        for features, drawn_at in latest[: drift.MOST_EARLIER + drift.RECENT]
        if drawn_at and (since is None or drawn_at >= since)
    ][::-1]
    features = [row[0] for row in rows]
    found = drift.input_drift(model.predict_many([field.name] * len(rows), features))
    return asdict(found) | {"since": rows[-drift.RECENT][1].isoformat()} if found.turned else None
