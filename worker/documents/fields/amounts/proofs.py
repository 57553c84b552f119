"""Which of the sums on a page hold for one choice of subtotal, tax and total."""

from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from itertools import combinations, product

from worker.documents.fields.amounts.figures import CENT, ZERO, Figures, TaxRow
from worker.documents.tagger.candidates import Option

ROUNDING = Decimal("0.05")
HIGHEST_RATE = Decimal("0.35")


class Sum(Enum):
    UNCHECKED = auto()  # the subtotal or the total is absent
    EXACT = auto()
    ADJUSTED = auto()  # holds with discounts, fees, a tip or rounding
    TAX_INCLUDED = auto()  # holds only if the subtotal has the tax in it
    FAILS = auto()


@dataclass(frozen=True, slots=True)
class Proofs:
    sum: Sum
    rate: bool  # the tax is a rate of what it was charged on
    payment: bool  # the total is what was paid
    goods: bool  # the purchases add up to the subtotal or the total
    is_implausible: bool  # a tax above any rate or of the wrong sign, or one row for a whole table
    adjustments: list[Decimal]


def amount_of(option: Option) -> Decimal | None:
    return None if option.value is None else Decimal(option.value)


def proofs_of(chosen: list[Option], figures: Figures) -> Proofs:
    """`chosen` is a subtotal, a tax and a total."""
    net, tax, total = map(amount_of, chosen)
    adjustments = _adjustments(chosen, figures)
    untipped = total - figures.tip.amount if total and figures.tip else total
    bases = [net] if net else [gross - (tax or ZERO) for gross in {total, untipped} if gross]
    table = table_for(total, figures) or table_for(untipped, figures)
    return Proofs(
        _sum(net, tax or ZERO, total, adjustments, figures.unit),
        rate=tax is not None
        and (
            any(figures.is_rate_of(tax, base) for base in bases)
            or (bool(table) and abs(sum(row.tax.amount for row in table) - tax) <= figures.unit)
        ),
        payment=total is not None and abs(total) in figures.payments,
        goods=figures.goods is not None and figures.goods in (net, total, untipped),
        is_implausible=bool(tax and total and not 0 < tax / total < HIGHEST_RATE)
        or any(net == row.net or tax == row.tax.amount for row in table),
        adjustments=adjustments,
    )


def table_for(total: Decimal | None, figures: Figures) -> list[TaxRow]:
    """The rows of a tax table with several rates that adds up to this total, if there is one."""
    for table in figures.tax_tables if total else ():
        if (
            abs(sum(row.net + row.tax.amount for row in table) - (total or ZERO))
            <= 2 * figures.unit
        ):
            return table
    return []


def _sum(
    net: Decimal | None, tax: Decimal, total: Decimal | None, extras: list[Decimal], unit: Decimal
) -> Sum:
    if net is None or total is None:
        return Sum.UNCHECKED
    # A credit note may print a minus sign on only some of the three.
    net, tax, total = abs(net), abs(tax), abs(total)
    if tax > ROUNDING and net == total:
        return Sum.TAX_INCLUDED
    if abs(total - net - tax) <= unit:
        return Sum.EXACT
    # Nordic and Indian totals are rounded to a whole unit, often without a line that says so.
    is_rounded = total % 1 == 0 and total > 100 and abs(total - net - tax) <= Decimal("0.5")
    if is_rounded or is_explained(total - net - tax, extras):
        return Sum.ADJUSTED
    return Sum.TAX_INCLUDED if tax and is_explained(total - net, extras) else Sum.FAILS


def _adjustments(chosen: list[Option], figures: Figures) -> list[Decimal]:
    """Discounts, fees, tips and rounding: tagged as such, or printed among the chosen amounts."""
    rows = [figures.row(place) for option in chosen for place in option.tokens] or [0]
    printed = {place for option in chosen if not option.terms for place in option.tokens}
    amounts = set(map(amount_of, chosen))
    found = [
        figure
        for figure in figures.adjustments
        if figure.place not in printed
        and (
            figure.chance > 0.3
            or (min(rows) < figures.row(figure.place) < max(rows) and figure.amount not in amounts)
        )
    ]
    return [abs(figure.amount) for figure in found[:5]]


def is_explained(gap: Decimal, extras: list[Decimal]) -> bool:
    """Whether up to three of the extras, added or taken off, close a gap."""
    return abs(gap) <= ROUNDING or any(
        abs(gap - sum(sign * extra for sign, extra in zip(signs, some, strict=True))) <= 2 * CENT
        for count in (1, 2, 3)
        for some in combinations(extras, count)
        for signs in product((1, -1), repeat=count)
    )
