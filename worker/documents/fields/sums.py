"""Subtotal, tax and total, chosen together so that they add up where they can."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, product

from reviewapp.schema.values.amounts import format_amount
from worker.documents.tagger.candidates import Option, Tagging, ranked
from worker.documents.tokens.tokens import Token

ROUNDING = Decimal("0.05")
ZERO = Decimal(0)
CENT = Decimal("0.01")
# How much likelier three values are when they add up exactly.
AGREEMENT_ODDS = 6.0
CONSIDERED = 4


def amount_of(option: Option) -> Decimal | None:
    return None if option.value is None else Decimal(option.value)


def with_summed_tax(options: list[Option], tokens: list[Token], tagging: Tagging) -> list[Option]:
    """Where a document prints a tax for each rate and no sum, the sum is the tax."""
    is_line, is_tax = tagging.role("tax_line"), tagging.role("tax_line", "tax")
    lines = [i for i, t in enumerate(tokens) if t.amount and is_tax[i] > 0.4 and is_line[i] > 0.1]
    # A summary table may repeat the lines, while two equal taxes stand in neighbouring rows.
    terms: list[int] = []
    for index in lines:
        twins = [tokens[i].segment.row for i in terms if tokens[i].amount == tokens[index].amount]
        if not twins or abs(twins[0] - tokens[index].segment.row) == 1:
            terms.append(index)
    absent = next(option for option in options if option.value is None)
    if len(terms) == 1 and is_line[terms[0]] > 0.5:
        summed = Option(format_amount(tokens[terms[0]].amount or CENT), 0, (terms[0], terms[0] + 1))
    elif 2 <= len(terms) <= 6:
        summed = Option(
            format_amount(sum((tokens[i].amount or ZERO for i in terms), ZERO)), 0, terms=terms
        )
    else:
        return options
    moved = absent.probability * float(is_tax[terms].mean()) + 0.02
    summed = next((option for option in options if option.value == summed.value), summed)
    others = [option for option in options if option is not summed and option is not absent]
    return ranked(
        [
            *others,
            replace(summed, probability=summed.probability + moved),
            replace(absent, probability=max(absent.probability - moved, 1e-4)),
        ]
    )


def reconcile(
    subtotals: list[Option], taxes: list[Option], totals: list[Option]
) -> list[list[Option]]:
    """The same options, with the probabilities that they have once the sum is considered."""
    fields = [subtotals, taxes, totals]
    gains = [[0.0] * len(options) for options in fields]
    for choice in product(*(range(min(CONSIDERED, len(options))) for options in fields)):
        chosen = [options[i] for options, i in zip(fields, choice, strict=True)]
        subtotal, tax, total = map(amount_of, chosen)
        if subtotal and tax and total and abs(subtotal + tax - total) <= CENT:
            joint = chosen[0].probability * chosen[1].probability * chosen[2].probability
            for gain, index in zip(gains, choice, strict=True):
                gain[index] += (AGREEMENT_ODDS - 1) * joint
    result = []
    for options, gain in zip(fields, gains, strict=True):
        whole = max(1.0, sum(option.probability for option in options)) + sum(gain)
        pairs = zip(options, gain, strict=True)
        result.append(
            ranked([replace(o, probability=(o.probability + g) / whole) for o, g in pairs])
        )
    return result


def adjustments(tokens: list[Token], tagging: Tagging, chosen: Iterable[Option]) -> list[Decimal]:
    """Discounts, fees, tips and rounding: tagged as such, or printed among the chosen amounts."""
    taken = [index for option in chosen for index in option.tokens]
    rows = [tokens[index].segment.row for index in taken] or [0]
    values = {tokens[index].amount for index in taken}
    likely = tagging.role("discount", "fee", "tip", "rounding")
    found = [
        (float(likely[index]), abs(token.amount))
        for index, token in enumerate(tokens)
        if token.amount
        and index not in taken
        and (
            likely[index] > 0.3
            or (min(rows) < token.segment.row < max(rows) and token.amount not in values)
        )
    ]
    return [amount for _, amount in sorted(found, reverse=True)[:6]]


def is_explained(gap: Decimal, extras: list[Decimal]) -> bool:
    """Whether up to three of the extras, added or taken off, close a gap."""
    return abs(gap) <= ROUNDING or any(
        abs(gap - sum(sign * extra for sign, extra in zip(signs, some, strict=True))) <= 3 * CENT
        for count in (1, 2, 3)
        for some in combinations(extras, count)
        for signs in product((1, -1), repeat=count)
    )


def sum_agrees(subtotal: Option, tax: Option, total: Option, extras: list[Decimal]) -> bool | None:
    """None where there is too little to check."""
    net, levied, gross = amount_of(subtotal), amount_of(tax) or ZERO, amount_of(total)
    if net is None or gross is None:
        return None
    may_be_included = abs(levied) <= abs(gross) * Decimal("0.22")
    return is_explained(gross - net - levied, extras) or (
        may_be_included and is_explained(gross - net, extras)
    )
