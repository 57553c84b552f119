"""Signs, other than audits, that a project's budget no longer holds."""

from collections import defaultdict
from datetime import datetime

import numpy as np
from django.db.models import Max, Q

from reviewapp.confidence import betting, drift
from reviewapp.confidence.probability import Model
from reviewapp.models import Extractor, Field, PassedError, Prediction, Project, State, Withdrawal
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values import fold
from reviewapp.services.gate import vendor_holds
from reviewapp.services.learning import evidence

MOST_CORRECTIONS = 50  # the latest
MOST_ITEMS = 5_000  # up to the last of them
# Corrections are looked for among all items, not a sample, so chance alone rings the alarm sooner.
ALARMS_FOR_CORRECTIONS = 1.5


def withdraw(project: Project, cause: Withdrawal.Cause, since: datetime) -> None:
    project.withdrawals.create(cause=cause, since=since)


def check(extractor: Extractor, model: Model) -> None:
    project = extractor.project
    if _is_corrected_too_often(project):
        answered = extractor.outcomes.aggregate(last=Max("drawn_at"))["last"]
        withdraw(project, Withdrawal.Cause.CORRECTIONS, answered)
    elif since := _harder_since(extractor, model):
        withdraw(project, Withdrawal.Cause.DRIFT, since)


def _is_corrected_too_often(project: Project) -> bool:
    """Corrections show only some of the errors in untouched items, so they can only tighten."""
    errors = PassedError.objects.filter(
        field__project=project, item__is_audit=False, was_exact=False
    )
    if last := project.withdrawals.order_by("id").last():
        errors = errors.filter(item__finished_at__gt=last.created_at)
    latest = errors.order_by("-id").values_list("item_id", "item__vendor", "field_id")
    if not (rows := list(latest[:MOST_CORRECTIONS])):
        return False
    held = vendor_holds.in_force(project)  # their cause is with people already
    corrected = [pk for pk, vendor, field_id in rows if (fold(vendor), field_id) not in held]
    if not corrected:
        return False
    untouched = project.items.filter(
        Q(revision=0) | Q(pk__in=corrected),
        state=State.DONE,
        is_exact=False,
        pk__range=(min(corrected), max(corrected)),
    )
    ids = list(untouched.order_by("-pk").values_list("pk", flat=True)[:MOST_ITEMS])
    suspicion = betting.suspicion(np.isin(ids, corrected), np.full(len(ids), project.target_error))
    return bool(suspicion.max(initial=0) >= ALARMS_FOR_CORRECTIONS)


def _harder_since(extractor: Extractor, model: Model) -> datetime | None:
    """If the items have turned harder, when the last of the earlier ones was drawn."""
    project = extractor.project
    names = dict(project.fields.filter(need=Field.Need.REQUIRED).values_list("pk", "name"))
    since = evidence.counts_from(project)
    latest = (
        project.items.filter(is_exact=False).order_by("-received_at").values_list("pk", "drawn_at")
    )
    drawn = {
        pk: drawn_at
        for pk, drawn_at in latest[: drift.MOST_EARLIER + drift.RECENT]
        if drawn_at and (since is None or drawn_at > since)
    }
    if len(drawn) < drift.LEAST_EARLIER + drift.RECENT:
        return None
    predictions = Prediction.objects.filter(item__in=drawn, extractor=extractor, field__in=names)
    read = predictions.values_list("item_id", "field_id", "features", "reasons")
    rows = [row for row in read if Reason.EXACT not in row[3]]
    probabilities = model.predict_many([names[row[1]] for row in rows], [row[2] for row in rows])
    doubts: dict[int, float] = defaultdict(float)
    for (item_id, *_), probability in zip(rows, probabilities, strict=True):
        doubts[item_id] += 1 - probability
    in_order = sorted(doubts, key=drawn.__getitem__)
    if drift.has_turned_harder([doubts[pk] for pk in in_order], project.target_error):
        return drawn[in_order[-drift.RECENT - 1]]
    return None
