"""The amounts on a page, by the part that the tagger thinks each plays."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from worker.documents.tagger.amount_features import COMMON_RATES
from worker.documents.tagger.candidates import Tagging
from worker.documents.tokens.tokens import Token

ZERO, CENT = Decimal(0), Decimal("0.01")
LIKELY, POSSIBLE = 0.3, 0.03  # of a role
MOST_RATES, MOST_TAX_LINES = 12, 6


class Figure(NamedTuple):
    amount: Decimal
    place: int  # among the tokens
    chance: float  # of the role that it was picked for


class TaxRow(NamedTuple):
    """A tax, and the printed amount that it is a rate of."""

    tax: Figure
    net: Decimal
    net_place: int | None  # None where only the amount with tax is printed


class Figures:
    def __init__(self, tokens: list[Token], tagging: Tagging) -> None:
        self.tokens, self.tagging = tokens, tagging
        self.places: dict[Decimal, list[int]] = {}
        for place, token in enumerate(tokens):
            if token.amount is not None:
                self.places.setdefault(token.amount, []).append(place)
        has_cents = any(amount % 1 for amount in self.places)
        self.unit = CENT if has_cents else Decimal(1)  # what the document rounds to

    def with_role(self, *roles: str, least: float = LIKELY, most: int = 6) -> list[Figure]:
        """Likeliest first. Zeros are left out."""
        chances = self.tagging.role(*roles)
        found = [
            Figure(amount, place, float(chances[place]))
            for amount, places in self.places.items()
            for place in places
            if amount and chances[place] > least
        ]
        return sorted(found, key=lambda figure: -figure.chance)[:most]

    def row(self, place: int) -> int:
        return self.tokens[place].segment.row

    @cached_property
    def printed_rates(self) -> list[Decimal]:
        """A table's heading may hold the only percent sign."""
        rates = [token.percent for token in self.tokens if token.percent]
        rates += [figure.amount for figure in self.with_role("tax_rate")]
        return [rate for rate in dict.fromkeys(rates) if 0 < rate < 30][:MOST_RATES]

    def is_rate_of(self, tax: Decimal, net: Decimal) -> bool:
        """By a printed rate, give or take rounding. With none printed, by a common one exactly."""
        rates = self.printed_rates or [Decimal(str(rate)) for rate in COMMON_RATES]
        slack = self.unit * Decimal("1.5" if self.printed_rates else "0.6")
        return abs(tax) > slack and any(abs(net * rate / 100 - tax) <= slack for rate in rates)

    @cached_property
    def tax_lines(self) -> list[list[Figure]]:
        """What may be the tax at one rate, or on one night. Equal amounts are grouped."""
        groups: dict[Decimal, list[Figure]] = {}
        for figure in self.with_role("tax_line", "tax", least=POSSIBLE, most=60):
            groups.setdefault(figure.amount, []).append(figure)
        return list(groups.values())[:MOST_TAX_LINES]

    @cached_property
    def tax_tables(self) -> list[list[TaxRow]]:
        """Every way to read two or three of the tax lines as rows of one table."""
        rows = [list(self._tax_rows(group))[:3] for group in self.tax_lines]
        return [
            list(table)
            for count in (2, 3)
            for some in combinations(rows, count)
            for table in product(*some)
        ]

    def _tax_rows(self, prints: list[Figure]) -> Iterator[TaxRow]:
        tax, nets = prints[0], set()
        rows = {self.row(figure.place) for figure in prints}
        beside = [
            (amount, place)
            for amount, places in self.places.items()
            for place in places
            if self.row(place) in rows
        ]
        for amount, place in beside:
            if amount not in nets and self.is_rate_of(tax.amount, amount):
                nets.add(amount)
                yield TaxRow(tax, amount, place)
        for amount, _ in beside:
            if (net := amount - tax.amount) not in nets and self.is_rate_of(tax.amount, net):
                nets.add(net)
                yield TaxRow(tax, net, None)

    @cached_property
    def tip(self) -> Figure | None:
        return next(iter(self.with_role("tip", least=0.5)), None)

    @cached_property
    def payments(self) -> set[Decimal]:
        """What the payment lines say was charged: a card's amount, or cash less change."""
        paid = [abs(figure.amount) for figure in self.with_role("paid")]
        changes = [abs(figure.amount) for figure in self.with_role("change")]
        if changes:
            return {given - change for given in paid for change in changes}
        return {*paid, sum(paid, ZERO)} - {ZERO}

    @cached_property
    def goods(self) -> Decimal | None:
        """The sum of the purchases."""
        purchases = self.with_role("purchase", least=0.5, most=500)
        return sum((figure.amount for figure in purchases), ZERO) if purchases else None

    @cached_property
    def adjustments(self) -> list[Figure]:
        """All but the tax figures, with the likeliest discounts, fees, tips and roundings first."""
        is_tax = self.tagging.role("tax", "tax_line", "tax_base", "tax_gross")
        found = self.with_role("discount", "fee", "tip", "rounding", least=-1, most=300)
        return [figure for figure in found if is_tax[figure.place] < 0.7]
