"""The evidence for the order of a date such as 04/05/2023. Services make the final choice."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from reviewapp.schema.fields import DateOrder
from reviewapp.schema.values.dates import date_order_of
from worker.documents.fields.origin.country import Origin, countries
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

SURE_OF_ORDER, LIKELY_COUNTRY = 0.6, 0.35
USUAL_TERMS = frozenset({7, 10, 14, 15, 21, 28, 30, 31, 45, 60, 90})  # days to pay
_LEGENDS: dict[DateOrder, re.Pattern[str]] = {
    "dmy": re.compile(r"(?i)(?<![\w./-])(?:dd|tt|jj|gg)[-./]mm[-./](?:yy|jj|aa)"),
    "mdy": re.compile(r"(?i)(?<![\w./-])mm[-./]dd[-./]yy"),
    "ymd": re.compile(r"(?i)(?<![\w./-])(?:yy|åå)[-./]mm[-./]dd"),
}


@dataclass(frozen=True, slots=True)
class OrderEvidence:
    proof: DateOrder | None = None
    hint: DateOrder | None = None

    def date_of(self, token: Token) -> date:
        """The reading that the page suggests."""
        dates = token.date_by_order
        return next(dates[o] for o in (self.proof, self.hint, "dmy", "mdy") if o and o in dates)


def order_evidence(
    token: Token, tokens: list[Token], origin: Origin, terms: tuple[Token, Token] | None
) -> OrderEvidence:
    """For dates written as `token` is. `terms` holds the document's date and its due date."""
    hint = _hint(token, origin)
    alike = [t for t in tokens if t.shape == Shape.DATE and _mark(t) == _mark(token)]
    # "24-03-15" rules out month first, but not year first.
    telling = [t.text for t in alike if hint != "ymd" or "ymd" not in t.date_by_order]
    proof = (
        _by_legend(token, tokens)
        or _by_same_date(token, tokens)
        or (_by_terms(*terms, hint) if terms and token in terms else None)
        or date_order_of(t for t in telling if t != token.text or len(token.dates) == 1)
    )
    return OrderEvidence(proof, hint)


def _mark(token: Token) -> str:
    return next((mark for mark in "/-." if mark in token.text), "")


def _only(orders: list[DateOrder]) -> DateOrder | None:
    return orders[0] if len(orders) == 1 else None


def _by_legend(token: Token, tokens: list[Token]) -> DateOrder | None:
    """The page says how it writes dates: "Date (MM/DD/YYYY)"."""
    text = " ".join(each.text for each in tokens if each.shape == Shape.WORD)
    return _only([order for order in token.date_by_order if _LEGENDS[order].search(text)])


def _by_same_date(token: Token, tokens: list[Token]) -> DateOrder | None:
    """The same day is printed again, in a form that has only one reading."""
    certain = {each.dates[0] for each in tokens if each is not token and len(each.dates) == 1}
    matching = [order for order, day in token.date_by_order.items() if day in certain]
    return _only(matching)


def _by_terms(issued: Token, due: Token, hint: DateOrder | None) -> DateOrder | None:
    """03/04 to 03/05 is 30 days day-first, and one day month-first."""

    def under(token: Token, order: DateOrder) -> date | None:
        return (
            token.dates[0]
            if len(token.dates) == 1 and not _mark(token)
            else token.date_by_order.get(order)
        )

    days: dict[DateOrder, int] = {}
    for order in _LEGENDS:
        first, last = under(issued, order), under(due, order)
        if first and last and last >= first:
            days[order] = (last - first).days
    # Year first needs a reason: the country, or no other order that puts the due date last.
    if hint != "ymd" and (len(days) > 1 or days.get("ymd") not in USUAL_TERMS):
        days.pop("ymd", None)
    if _mark(issued) == ".":  # a slip in one of the dates is likelier than month first with dots
        days.pop("mdy", None)
    return _only(list(days)) or _only([order for order in days if days[order] in USUAL_TERMS])


def _hint(token: Token, origin: Origin) -> DateOrder | None:
    chances: dict[DateOrder | None, float] = defaultdict(float)
    for code, chance in origin.chances.items():
        chances[_order_in(code, token)] += chance
    best = max(chances, key=chances.__getitem__, default=None)
    if chances[best] >= SURE_OF_ORDER and max(origin.chances.values()) >= LIKELY_COUNTRY:
        return best
    # Countries that put the month first do not write dates with dots.
    return "dmy" if _mark(token) == "." else None


def _order_in(code: str, token: Token) -> DateOrder | None:
    country, dates = countries()[code], token.date_by_order
    order: DateOrder | None = country.get("order", "dmy") or None
    year_first = dates.get("ymd")
    if not year_first or year_first > date.today() or len(token.dates) == 1:
        return order
    is_usual = _mark(token) in country.get("year_first", " ")
    # Canada writes all three orders, so only what is left after month first counts there.
    if code == "CA":
        is_usual = is_usual and "mdy" not in dates and year_first > dates["dmy"]
    return "ymd" if is_usual else order
