"""A label's entries on images that had finished without it.

No gate passed them and no audit draws them, so they are no evidence and stay out of the report.
"""

from collections.abc import Mapping

import numpy as np
from django.db.models import Q

from reviewapp.confidence import ensemble
from reviewapp.confidence.evidence import weigh_label
from reviewapp.models import Entry, Field, Item, Prediction, Route
from reviewapp.schema.reasons import Reason
from reviewapp.services.gate.assessing import UNLEARNED_LABEL
from reviewapp.services.scoring.routing import ASSESSED

ADDED_LATER = Q(reasons__0=Reason.ADDED_LATER.value, reasons__0__isnull=False)
UNCHECKED = ADDED_LATER & Q(answered=False)


def add_empty(item: Item, label: Field) -> None:
    """So that a person can answer it."""
    if not item.entries.filter(field=label).exists():
        put(label, {item.pk: None})


def put(label: Field, scores: Mapping[int, np.ndarray | None]) -> None:
    """Add or replace each item's entry, from its members' scores. Call inside a transaction."""
    # A model that has any prediction for an item counts as having read it, so use one that has.
    own = Entry.objects.filter(item__in=scores).values_list("item", "prediction__extractor")
    predictions = [
        _prediction(item_id, label, extractor_id, scores[item_id])
        for item_id, extractor_id in dict(own).items()
    ]
    Prediction.objects.bulk_create(
        predictions,
        update_conflicts=True,
        update_fields=[*ASSESSED, "members"],
        unique_fields=["item", "extractor", "field"],
    )
    Entry.objects.bulk_create(
        map(_entry, predictions),
        update_conflicts=True,
        update_fields=[*ASSESSED, "prediction", "value"],
        unique_fields=["item", "field"],
    )


def _prediction(
    item_id: int, label: Field, extractor_id: int, members: np.ndarray | None
) -> Prediction:
    weighed = UNLEARNED_LABEL if members is None else weigh_label(members, ensemble.DEFAULT_K)
    return Prediction(
        item_id=item_id,
        field=label,
        extractor_id=extractor_id,
        members=None if members is None else members.astype(np.float32).tobytes(),
        predicted=weighed.value,
        confidence=0.0 if members is None else float(0.5 + abs(members.mean() - 0.5)),
        scores=weighed.scores,
        features={},
        reasons=[Reason.ADDED_LATER, *([Reason.UNTRAINED] if members is None else [])],
        calibration_number=0,
    )


def _entry(prediction: Prediction) -> Entry:
    return Entry(
        item_id=prediction.item_id,
        field_id=prediction.field_id,
        prediction=prediction,
        route=Route.AUTO,
        passed_gate=True,  # so that it is delivered
        waiting=False,
        value=prediction.predicted,
        **{name: getattr(prediction, name) for name in ASSESSED},
    )
