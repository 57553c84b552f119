"""Which values go to a person."""

from collections.abc import Sequence
from decimal import Decimal

from reviewapp.models import Calibration, Entry, Field, Item, Project, Route
from reviewapp.schema.fields import FieldType, is_present
from reviewapp.schema.reasons import OVERRIDES, Reason
from reviewapp.services.projects import live_versions


class Gate:
    def __init__(self, project: Project, fields: Sequence[Field], calibration: Calibration) -> None:
        self.project = project
        self.certificates = {
            field.name: live_versions.certificate(calibration, field) for field in fields
        }

    def decide(self, item: Item, entries: Sequence[Entry]) -> None:
        for entry in entries:
            self._apply_gate(entry)

    def _apply_gate(self, entry: Entry) -> None:
        field, limit = entry.field, self.project.amount_limit
        if field.always_review:
            entry.reasons.append(Reason.ALWAYS_REVIEW)
        is_amount = field.type == FieldType.AMOUNT and entry.predicted is not None
        if is_amount and limit is not None and abs(Decimal(str(entry.predicted))) > limit:
            entry.reasons.append(Reason.OVER_LIMIT)
        if field.manual_threshold is None:
            score = entry.confidence
            threshold = self.certificates[field.name].side(is_present(entry.predicted)).threshold
        else:
            score = score_of(field.manual_score, entry.confidence, entry.scores)
            threshold = field.manual_threshold
        if threshold is None:
            entry.reasons.append(Reason.UNCERTIFIED)
        elif score < threshold:
            entry.reasons.append(Reason.LOW_CONFIDENCE)
        entry.passed_gate = (
            threshold is not None and score >= threshold and OVERRIDES.isdisjoint(entry.reasons)
        )
        entry.route = Route.AUTO if entry.passed_gate else Route.REVIEW
        entry.value, entry.waiting = entry.predicted, not entry.passed_gate


def score_of(name: str, probability: float, scores: dict[str, float | None]) -> float:
    """The score that a threshold by hand is compared with."""
    return probability if name == Field.Score.PROBABILITY else scores.get(name) or 0.0
