"""Which way round a date such as 04/05/2023 is read, for scoring and for typed answers alike.

Proof on the page comes first, then the vendor's confirmed order, then the project's setting, then
the hint from the vendor's country. With none of these, a person decides.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import cast

from reviewapp.models import Project
from reviewapp.schema.fields import DateOrder, Value
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values import fold
from reviewapp.schema.values.dates import date_order_of

# The model's confidence is multiplied by these.
TRUST_IN_HINT = 0.95
TRUST_AGAINST_HINT = 0.7  # the project's setting says one order, and the vendor's country another
FROM_SETTING = "order_from_setting"  # a signal, by which a change of setting finds these dates
# The sender's clock may be a day ahead of ours.
FUTURE_MARGIN = timedelta(days=2)


@dataclass(frozen=True, slots=True)
class Evidence:
    proof: DateOrder | None
    vendor: DateOrder | None
    project: DateOrder | None
    hint: DateOrder | None

    def choose(self, possible: Iterable[DateOrder]) -> tuple[DateOrder | None, float]:
        """The best-supported of the orders under which a text is a date, and the trust in it."""
        possible = set(possible)
        for order in (self.proof, self.vendor):
            if order in possible:
                return order, 1.0
        hint = self.hint if self.hint in possible else None
        # The setting only chooses between day and month first, so it cannot rule out year first.
        if self.project in possible and hint != "ymd":
            return self.project, 1.0 if hint in (None, self.project) else TRUST_AGAINST_HINT
        return hint, TRUST_IN_HINT if hint else 1.0


def _evidence(project: Project, vendor: DateOrder | None, reading: FieldReading) -> Evidence:
    setting = cast(DateOrder, project.date_order) or None
    return Evidence(reading.order_proof, vendor, setting, reading.order_hint)


def settle(reading: FieldReading, project: Project, vendor: DateOrder | None) -> FieldReading:
    """The reading with its order decided. `vendor` is the vendor's confirmed order."""
    if not (dates := reading.date_by_order):
        return reading
    order, trust = _evidence(project, vendor, reading).choose(dates)
    usual = {day for each, day in dates.items() if each != "ymd"}
    if order is None:
        reasons = reading.reasons + [Reason.AMBIGUOUS_DATE] * (len(usual) > 1)
        return replace(reading, reasons=reasons)
    if (
        order == project.date_order
        and order not in (vendor, reading.order_proof)
        and len(usual) > 1
    ):
        reading = replace(reading, signals=reading.signals | {FROM_SETTING: 1.0})
    if trust == 1 or usual == {dates[order]}:
        return replace(reading, value=dates[order])
    return replace(
        reading,
        value=dates[order],
        model_confidence=reading.model_confidence * trust,
        word_confidences=[confidence * trust for confidence in reading.word_confidences],
        signals=reading.signals
        | {"order_from_hint" if trust == TRUST_IN_HINT else "order_against_hint": 1.0},
    )


def for_typed(
    text: str,
    readings: Sequence[FieldReading],
    printed: Sequence[str],
    project: Project,
    vendor: DateOrder | None,
) -> DateOrder | None:
    """The order of a date that a person typed. `readings` are those of the item's date fields."""
    evidence = _evidence(project, vendor, readings[0] if readings else FieldReading(None, 0))
    # Readings stored by 0.2.0 carry no proof. "24-03-15" is none where the year may come first.
    if not evidence.proof and "ymd" not in (evidence.vendor, evidence.hint):
        evidence = replace(evidence, proof=date_order_of(printed))
    # People write a short year first only when they copy it from the page.
    is_copied = fold(text) in fold("".join(printed))
    return evidence.choose(("dmy", "mdy", "ymd") if is_copied else ("dmy", "mdy"))[0]


def is_future(day: Value, received: date) -> bool:
    return isinstance(day, str) and date.fromisoformat(day) > received + FUTURE_MARGIN
