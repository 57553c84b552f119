"""Which of an item's values go to a person. Routing and every preview decide here."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from reviewapp.confidence.gate import Values, least_budget
from reviewapp.models import Calibration, Entry, Field, Item, Project, Route
from reviewapp.schema.fields import FieldType, Value, is_present, rows_of
from reviewapp.schema.reasons import ABOUT_THE_DOCUMENT, FROM_THE_GATE, OVERRIDES, Reason
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import fold
from reviewapp.services.gate import vendor_holds
from reviewapp.services.projects import live_versions

Scores = dict[str, float | None]
BALANCES = (FieldRole.OPENING_BALANCE, FieldRole.CLOSING_BALANCE, "balance")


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


class Gate:
    """A project's settings and a calibration under them, none of which need have been saved."""

    def __init__(self, project: Project, fields: Sequence[Field], calibration: Calibration) -> None:
        self.project, self.fields, self.calibration = project, fields, calibration
        self.certificate = live_versions.certificate(calibration)
        self.held = vendor_holds.in_force(project)

    def decide(self, item: Item, entries: Sequence[Entry]) -> None:
        """Set each entry's route, value and reasons, as they are if the item is not audited."""
        for entry in entries:
            entry.reasons = [each for each in entry.reasons if each not in FROM_THE_GATE]
            if Reason.STATEMENT in entry.reasons and self.project.has_statements:
                entry.reasons.remove(Reason.STATEMENT)
            entry.reasons += policy_reasons(
                self.project, entry.field, entry.predicted, entry.confidence, entry.scores
            )
            if entry.is_exact and Reason.LOW_CONFIDENCE in entry.reasons:
                entry.reasons.remove(Reason.LOW_CONFIDENCE)  # a threshold is for the model's scores
        required = list(filter(holds_item_up, entries))
        self._spend_budget(item, required)
        for entry in entries:
            is_required = any(entry is each for each in required)
            if not is_required and not self._is_sure_alone(entry):
                entry.reasons = [each for each in entry.reasons if each not in FROM_THE_GATE]
                entry.reasons.append(Reason.LEFT_EMPTY)
            entry.waiting = is_required and _is_asked(entry)
            entry.passed_gate = not entry.waiting and Reason.LEFT_EMPTY not in entry.reasons
            entry.route = Route.REVIEW if entry.waiting else Route.AUTO
            entry.value = entry.unanswered_value

    def _spend_budget(self, item: Item, entries: Sequence[Entry]) -> None:
        """Give a reason to each value that a guard holds back, or that the budget leaves out."""
        values = Values(
            doubt=np.array([[1 - entry.confidence for entry in entries]], float),
            asked=np.array([list(map(_is_asked, entries))], bool),
            by_hand=np.array([[each.field.manual_threshold is not None for each in entries]], bool),
        )
        guards = [self._guard(item, entry) for entry in entries]
        (least,) = least_budget(values, np.array([list(map(bool, guards))], bool))
        for entry, guard, needed in zip(entries, guards, least, strict=True):
            if guard and guard not in entry.reasons:
                entry.reasons.append(guard)
            elif needed > self.certificate.budget and not (_is_asked(entry) or entry.is_exact):
                entry.reasons.append(Reason.LOW_CONFIDENCE)

    def _guard(self, item: Item, entry: Entry) -> Reason | None:
        field, certificate = entry.field, self.certificate
        if self.held and (fold(item.vendor), field.pk) in self.held:
            return Reason.VENDOR_CORRECTED
        if entry.is_exact or field.manual_threshold is not None or field.always_review:
            return None
        limit = certificate.field_limits.get(field.name, 0)
        if not certificate.budget or not limit:
            return Reason.UNCERTIFIED
        if not is_present(entry.predicted):
            limit = min(limit, certificate.absent_limits.get(field.name, 1))
        return Reason.LOW_CONFIDENCE if 1 - entry.confidence > limit else None

    def _is_sure_alone(self, entry: Entry) -> bool:
        """Whether an optional value is delivered."""
        field = entry.field
        target = field.target_error or self.project.target_error
        is_sure = field.manual_threshold is not None or entry.confidence >= 1 - target
        return is_sure and not _is_asked(entry)


def holds_item_up(entry: Entry) -> bool:
    """An optional value does so only if it is always reviewed, or its document is in doubt."""
    is_required = entry.field.need != Field.Need.OPTIONAL or entry.field.always_review
    return is_required or not ABOUT_THE_DOCUMENT.isdisjoint(entry.reasons)


def is_exact_item(entries: Sequence[Entry]) -> bool:
    """Whether it is an e-invoice in which no value read from the page could pass unchecked."""
    from_page = [entry.field for entry in entries if not entry.is_exact]
    return len(from_page) < len(entries) and all(
        field.need != Field.Need.REQUIRED or field.always_review for field in from_page
    )


def _is_asked(entry: Entry) -> bool:
    doubts = (Reason.UNCERTIFIED, Reason.LOW_CONFIDENCE)
    return any(reason in OVERRIDES or reason in doubts for reason in entry.reasons)
