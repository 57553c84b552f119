"""The values that an admin's settings send to a person: always, by amount, or by a threshold."""

from decimal import Decimal

from reviewapp.models import Field, Project
from reviewapp.schema.fields import FieldType, Value, rows_of
from reviewapp.schema.reasons import Reason
from reviewapp.schema.roles import FieldRole

Scores = dict[str, float | None]
BALANCES = (FieldRole.OPENING_BALANCE, FieldRole.CLOSING_BALANCE, "balance")
LIMITED_TYPES = (FieldType.AMOUNT, FieldType.TABLE)


def has_policy(project: Project, field: Field) -> bool:
    """False if `policy_reasons` has none for any value of this field."""
    is_limited = project.amount_limit is not None and field.type in LIMITED_TYPES
    return field.always_review or field.manual_threshold is not None or is_limited


def score_of(name: str, probability: float, scores: Scores) -> float:
    """The score that a threshold by hand is compared with."""
    return probability if name == Field.Score.PROBABILITY else scores.get(name) or 0.0


def policy_reasons(
    project: Project, field: Field, predicted: Value, probability: float, scores: Scores
) -> list[Reason]:
    """Why an admin's settings send this value to a person, under any budget."""
    reasons = [Reason.ALWAYS_REVIEW] if field.always_review else []
    limit = project.amount_limit
    if limit is not None and any(
        abs(Decimal(str(amount))) > limit
        for amount in _limited(project, field, predicted)
        if amount
    ):
        reasons.append(Reason.OVER_LIMIT)
    threshold = field.manual_threshold
    if threshold is not None and score_of(field.manual_score, probability, scores) < threshold:
        reasons.append(Reason.LOW_CONFIDENCE)
    return reasons


def _limited(project: Project, field: Field, predicted: Value) -> list[Value]:
    """The amounts that the limit applies to. On a statement they are payments, not balances. An
    optional table is passed over, since nobody should have to check it for a large invoice."""
    if field.type == FieldType.AMOUNT:
        return [] if field.name in BALANCES and project.has_statements else [predicted]
    if not field.is_table or field.need != Field.Need.REQUIRED:
        return []
    names = [each.name for each in field.spec.columns if each.type == FieldType.AMOUNT]
    return [row.get(name) for row in rows_of(predicted) for name in names if name not in BALANCES]
