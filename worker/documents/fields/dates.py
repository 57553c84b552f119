"""The document's date and due date: which is which, in what order, and whether they make sense."""

from dataclasses import replace
from datetime import date
from itertools import pairwise

from reviewapp.schema.fields import DateOrder
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.reasons import Reason
from worker.documents.fields.captions import is_due_date
from worker.documents.fields.origin.country import Origin
from worker.documents.fields.origin.date_order import OrderEvidence, order_evidence
from worker.documents.tagger.candidates import Option
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

CLOSE, FAR = 62, 400  # days


class Dates:
    """Reads each date option in the order that the page suggests."""

    def __init__(self, tokens: list[Token], origin: Origin, issued: Option, due: Option) -> None:
        self.tokens, self.origin = tokens, origin
        self.issued, self.due = self._token(issued), self._token(due)
        # The days between the two prove an order only if the second surely is a due date.
        has_terms = due.value and is_due_date(tokens, due.span[0])
        self.terms = (self.issued, self.due) if self.issued and self.due and has_terms else None

    def _token(self, option: Option) -> Token | None:
        return self.tokens[option.span[0]] if option.value else None

    def _evidence(self, token: Token) -> OrderEvidence:
        return order_evidence(token, self.tokens, self.origin, self.terms)

    @property
    def order(self) -> DateOrder | None:
        """The order of day and month that the page suggests for dates in figures."""
        dated = [token for token in self.tokens if token.shape == Shape.DATE]
        if not dated:
            return None
        evidence = self._evidence(next((t for t in dated if len(t.dates) > 1), dated[0]))
        return evidence.proof or evidence.hint

    def day(self, token: Token) -> date:
        return token.dates[0] if len(token.dates) == 1 else self._evidence(token).date_of(token)

    def in_order(self, options: list[Option]) -> list[Option]:
        return [
            replace(option, value=str(self.day(token)))
            if (token := self._token(option))
            else option
            for option in options
        ]

    def with_evidence(self, reading: FieldReading, option: Option) -> FieldReading:
        """Also for an absent date, since the evidence settles what a reviewer types."""
        own = self._token(option)
        token = own or next((t for t in self.tokens if t.shape == Shape.DATE), None)
        if token is None:
            return reading
        evidence = self._evidence(token)
        reading = replace(reading, order_proof=evidence.proof, order_hint=evidence.hint)
        if own is None or len(own.dates) == 1 or evidence.proof in own.date_by_order:
            return reading
        dates = {order: str(day) for order, day in own.date_by_order.items()}
        return replace(
            reading,
            day_first=dates.get("dmy"),
            month_first=dates.get("mdy"),
            year_first=dates.get("ymd"),
        )

    def doubts(self, has_due_date: bool) -> dict[str, list[Reason]]:
        """Reasons for a person to look, by field."""
        if self.issued is None:
            return {}
        issued = self.day(self.issued)
        if has_due_date and self.due:
            days = (self.day(self.due) - issued).days
            if not 0 <= days <= FAR:
                reason = Reason.DUE_BEFORE_DATE if days < 0 else Reason.UNLIKELY_DATE
                return {"date": [reason], "due_date": [reason]}
        others = [t for t in self.tokens if t.shape == Shape.DATE and t is not self.issued]
        is_near = any(abs((day - issued).days) <= FAR for t in others for day in t.dates)
        # One distant date, however often it is printed, is usually a warranty's end or a law's.
        # Two that are close to each other outvote this one.
        distinct = sorted({token.dates[0] for token in others})
        is_outvoted = not is_near and any((b - a).days <= CLOSE for a, b in pairwise(distinct))
        return {"date": [Reason.UNLIKELY_DATE] * is_outvoted}
