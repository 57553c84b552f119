"""Which of an item's values go to a person. Routing and every preview decide here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from reviewapp.confidence.arrays import Floats
from reviewapp.confidence.gate import Values, least_budget
from reviewapp.models import Calibration, Entry, Field, Item, Project, Route
from reviewapp.schema.fields import Value, is_present
from reviewapp.schema.reasons import ABOUT_THE_DOCUMENT, FROM_THE_GATE, OVERRIDES, Reason
from reviewapp.schema.values import fold
from reviewapp.services.gate import vendor_holds
from reviewapp.services.gate.policy_reasons import Scores, has_policy, policy_reasons
from reviewapp.services.projects import live_versions

HOLDING_BACK = (Reason.UNCERTIFIED, Reason.LOW_CONFIDENCE, Reason.VENDOR_CORRECTED)
NO_DOUBT = (0, False, True, False)  # as a value with a threshold by hand, which is not asked


class Assessed(Protocol):
    """What the gate looks at in a value. An Entry has all of it."""

    @property
    def field(self) -> Field: ...
    @property
    def predicted(self) -> Value: ...
    @property
    def confidence(self) -> float: ...
    @property
    def scores(self) -> Scores: ...
    @property
    def reasons(self) -> Sequence[str]: ...


class Verdict(NamedTuple):
    """Where a value stands if its item is not audited."""

    reasons: tuple[str, ...]
    waiting: bool
    passed_gate: bool

    @property
    def route(self) -> Route:
        return Route.REVIEW if self.waiting else Route.AUTO


@dataclass(frozen=True, slots=True)
class _Case:
    """All that follows from a value's field and reasons alone. Many values share one."""

    field: Field
    is_required: bool
    is_asked: bool
    is_exact: bool
    by_hand: bool
    is_guarded: bool  # by the certificate's limits
    verdicts: dict[Reason | None, Verdict]  # by the reason that the gate adds


class Gate:
    """A project's settings and a calibration under them, none of which need have been saved."""

    def __init__(self, project: Project, fields: Sequence[Field], calibration: Calibration) -> None:
        self.project, self.fields, self.calibration = project, fields, calibration
        self.certificate = live_versions.certificate(calibration)
        self.held = vendor_holds.in_force(project)
        self._cases: dict[tuple[object, ...], _Case] = {}

    def decide_all(self, items: Sequence[tuple[Item, Sequence[Entry]]]) -> None:
        """Set each entry's route, value and reasons, as they are if its item is not audited."""
        found = self.verdicts([(item.vendor, entries) for item, entries in items])
        for (_, entries), verdicts in zip(items, found, strict=True):
            for entry, verdict in zip(entries, verdicts, strict=True):
                entry.reasons, entry.route = list(verdict.reasons), verdict.route
                entry.waiting, entry.passed_gate = verdict.waiting, verdict.passed_gate
                entry.value = entry.unanswered_value

    def verdicts(self, items: Sequence[tuple[str, Sequence[Assessed]]]) -> list[list[Verdict]]:
        """For each value of each item. An item is given as its vendor and its values."""
        cases, added = [], []
        for vendor, values in items:
            name = fold(vendor) if self.held else ""
            cases.append([self._case(value) for value in values])
            added.append([self._guard(name, *each) for each in zip(cases[-1], values, strict=True)])
        over_budget = self._least_budgets(items, cases, added) > self.certificate.budget
        for row, column in np.argwhere(over_budget).tolist():
            case = cases[row][column] if column < len(cases[row]) else None
            if case and case.is_required and not (case.is_asked or case.is_exact):
                added[row][column] = added[row][column] or Reason.LOW_CONFIDENCE
        return [
            [case.verdicts[reason] for case, reason in zip(*pair, strict=True)]
            for pair in zip(cases, added, strict=True)
        ]

    def _least_budgets(
        self,
        items: Sequence[tuple[str, Sequence[Assessed]]],
        cases: Sequence[Sequence[_Case]],
        guards: Sequence[Sequence[Reason | None]],
    ) -> Floats:
        """(items, values). Optional values, and the padding of short items, need no budget."""
        width = max(map(len, cases), default=0)
        cells: list[float] = []
        for (_, values), own, reasons in zip(items, cases, guards, strict=True):
            for value, case, guard in zip(values, own, reasons, strict=True):
                if case.is_required:
                    cells += 1 - value.confidence, case.is_asked, case.by_hand, guard is not None
                else:
                    cells += NO_DOUBT
            cells += NO_DOUBT * (width - len(own))
        doubt, *flags = np.array(cells, float).reshape(len(items), width, 4).transpose(2, 0, 1)
        asked, by_hand, guarded = (each > 0 for each in flags)
        return least_budget(Values(doubt, asked, by_hand), guarded)

    def _case(self, value: Assessed) -> _Case:
        field, project = value.field, self.project
        policy: Sequence[Reason] = ()
        if has_policy(project, field):
            policy = policy_reasons(project, field, value.predicted, value.confidence, value.scores)
        key = (field.name, *value.reasons, None, *policy)
        if (case := self._cases.get(key)) is None:
            case = self._cases[key] = self._new_case(field, value.reasons, policy)
        return case

    def _new_case(self, field: Field, found: Sequence[str], policy: Sequence[Reason]) -> _Case:
        kept = [each for each in found if each not in FROM_THE_GATE]
        if Reason.STATEMENT in kept and self.project.has_statements:
            kept.remove(Reason.STATEMENT)
        is_exact, by_hand = Reason.EXACT in kept, field.manual_threshold is not None
        # A threshold is for the model's scores.
        reasons = (*kept, *(r for r in policy if not (is_exact and r == Reason.LOW_CONFIDENCE)))
        is_required, is_asked = _is_required(field, reasons), _is_asked(reasons)
        waiting = is_required and is_asked
        verdicts: dict[Reason | None, Verdict] = {
            None: Verdict(reasons, waiting, not waiting),
            Reason.LEFT_EMPTY: Verdict((*kept, Reason.LEFT_EMPTY), False, False),
        }
        verdicts |= {reason: Verdict((*reasons, reason), True, False) for reason in HOLDING_BACK}
        is_guarded = not (is_exact or by_hand or field.always_review)
        return _Case(field, is_required, is_asked, is_exact, by_hand, is_guarded, verdicts)

    def _guard(self, vendor: str, case: _Case, value: Assessed) -> Reason | None:
        """Why a value does not pass, whatever its item's other values are."""
        field, certificate = case.field, self.certificate
        if not case.is_required:
            target = field.target_error or self.project.target_error
            is_sure = case.by_hand or value.confidence >= 1 - target
            return None if is_sure and not case.is_asked else Reason.LEFT_EMPTY
        if self.held and (vendor, field.pk) in self.held:
            return Reason.VENDOR_CORRECTED
        if not case.is_guarded:
            return None
        limit = certificate.field_limits.get(field.name, 0)
        if not certificate.budget or not limit:
            return Reason.UNCERTIFIED
        if field.name in certificate.absent_limits and not is_present(value.predicted):
            limit = min(limit, certificate.absent_limits[field.name])
        return Reason.LOW_CONFIDENCE if 1 - value.confidence > limit else None


def holds_item_up(entry: Entry) -> bool:
    return _is_required(entry.field, entry.reasons)


def _is_required(field: Field, reasons: Collection[str]) -> bool:
    """An optional value is so only if it is always reviewed, or its document is in doubt."""
    is_required = field.need != Field.Need.OPTIONAL or field.always_review
    return is_required or not ABOUT_THE_DOCUMENT.isdisjoint(reasons)


def is_exact_item(entries: Sequence[Entry]) -> bool:
    """Whether it is an e-invoice in which no value read from the page could pass unchecked."""
    from_page = [entry.field for entry in entries if not entry.is_exact]
    return len(from_page) < len(entries) and all(
        field.need != Field.Need.REQUIRED or field.always_review for field in from_page
    )


def _is_asked(reasons: Collection[str]) -> bool:
    return any(reason in OVERRIDES or reason in HOLDING_BACK for reason in reasons)
