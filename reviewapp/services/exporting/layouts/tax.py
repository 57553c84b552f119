"""Splitting a document's total by tax rate. The parts always add up to the total exactly."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from reviewapp.schema.arithmetic import CENT, tax_line_holds
from reviewapp.schema.fields import Row
from reviewapp.schema.values.amounts import format_amount
from reviewapp.schema.values.currencies import NO_DECIMALS, THREE_DECIMALS

ZERO = Decimal(0)
CASH_ROUNDING = Decimal("0.05")


@dataclass(frozen=True, slots=True)
class Part:
    """What a document charges at one rate. On a credit note the amounts are negative."""

    rate: Decimal  # in percent
    net: Decimal
    tax: Decimal

    @property
    def gross(self) -> Decimal:
        return self.net + self.tax

    @property
    def rate_text(self) -> str:
        return f"{self.rate.normalize():f}"


class CannotSplit(Exception):
    """The message says what to correct."""


def smallest_unit(currency: str | None) -> Decimal:
    if currency in NO_DECIMALS:
        return Decimal(1)
    return Decimal("0.001") if currency in THREE_DECIMALS else CENT


def rounded(amount: Decimal, unit: Decimal = CENT) -> Decimal:
    return amount.quantize(unit, ROUND_HALF_UP)


def from_tax_lines(
    total: Decimal, tax: Decimal | None, rows: Sequence[Row], unit: Decimal
) -> list[Part]:
    """The printed tax is kept. A rounding difference goes into the net of the largest part."""
    by_rate = defaultdict(list)
    for number, row in enumerate(rows, 1):
        part = _part_of(row, number, unit)
        by_rate[abs(part.rate)].append(part)
    parts = [
        Part(rate, _sum(each.net for each in same), _sum(each.tax for each in same))
        for rate, same in by_rate.items()
    ]
    if total * _sum(each.gross for each in parts) < 0:  # a credit note's rows, typed as printed
        parts = [Part(each.rate, -each.net, -each.tax) for each in parts]
    slack = max(CASH_ROUNDING, unit)
    for name, stated, found in (
        ("total", total, _sum(each.gross for each in parts)),
        ("tax", tax, _sum(each.tax for each in parts)),
    ):
        if stated is not None and abs(stated - found) > slack:
            raise CannotSplit(
                f"By the tax lines the {name} is {format_amount(found)}, not "
                f"{format_amount(stated)}. Correct them; a tip or a deposit needs a row at 0%."
            )
    largest = max(parts, key=lambda each: abs(each.gross))
    rest = total - _sum(each.gross for each in parts)
    parts[parts.index(largest)] = replace(largest, net=largest.net + rest)
    return [each for each in parts if each.net or each.tax] or parts[:1]


def _part_of(row: Row, number: int, unit: Decimal) -> Part:
    rate, net, tax = (
        Decimal(cell) if (cell := row.get(name)) else None for name in ("rate", "net", "tax")
    )
    if rate is None or net is None:
        raise CannotSplit(f"Row {number} of the tax lines needs a rate and a net amount.")
    if tax_line_holds(row) is False and not _fits(rate, net, tax or ZERO, unit):
        raise CannotSplit(f"In row {number} of the tax lines, the tax is not {rate}% of the net.")
    return Part(rate, net, rounded(net * rate / 100, unit) if tax is None else tax)


def from_tax(total: Decimal, tax: Decimal, rates: Iterable[Decimal], unit: Decimal) -> list[Part]:
    """For a document with no tax lines: one of the known rates must explain all of its tax."""
    if not tax:
        return [Part(ZERO, total, ZERO)]
    net = total - tax
    fitting = [rate for rate in rates if rate and _fits(rate, net, tax, unit)]
    if not fitting:
        raise CannotSplit(
            f"No tax rate of the layout gives {format_amount(tax)} on {format_amount(net)}. "
            "Enter the tax lines, or add the rate to the layout."
        )
    return [Part(min(fitting, key=lambda rate: abs(net * rate / 100 - tax)), net, tax)]


def _fits(rate: Decimal, net: Decimal, tax: Decimal, unit: Decimal) -> bool:
    """Tax that was rounded line by line is a little off, and more so on a long invoice."""
    slack = min(10 * unit, 2 * unit + abs(tax) / 2_000)
    return abs(net * rate / 100 - tax) <= slack


def converted(amounts: Sequence[Decimal], rate: Decimal) -> list[Decimal]:
    """Each divided by the exchange rate, in cents that add up to the converted sum."""
    each = [rounded(amount / rate) for amount in amounts]
    each[each.index(max(each, key=abs))] += rounded(_sum(amounts) / rate) - _sum(each)
    return each


def _sum(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)
