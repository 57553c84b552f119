"""Amounts that are not printed as such, but follow from those that are."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import product
from math import prod

from rapidfuzz.distance import Levenshtein

from reviewapp.schema.values.amounts import format_amount
from worker.documents.fields.amounts.figures import ZERO, Figure, Figures
from worker.documents.fields.amounts.proofs import amount_of, table_for
from worker.documents.tagger.candidates import Option, ranked

# The tagger says "absent" where only parts are printed, but may also take one part for the whole.
PART_FOR_WHOLE = 0.03
SUMMED_NET_ODDS, ADDED_TIP_ODDS, MISREAD_ODDS, UNREAD_ODDS = 1.0, 3.0, 0.1, 0.03
BROKEN_ODDS, OVERLOOKED_ODDS = 0.3, 0.15
MOST_SUMS = 4


def with_summed_tax(taxes: list[Option], figures: Figures) -> list[Option]:
    """Where a document prints a tax for each rate and no sum, the sum is the tax."""
    absent = next(option for option in taxes if option.value is None)
    choices = [
        (prod(chance for _, chance in choice), [term for terms, _ in choice for term in terms])
        for choice in product(*(_ways_to_count(group, figures) for group in figures.tax_lines))
    ]
    whole = sum(chance for chance, _ in choices)
    sums = sorted((c for c in choices if c[1]), key=lambda choice: -choice[0])[:MOST_SUMS]
    moved = sum(chance for chance, _ in sums) / whole
    taxes = [
        replace(o, probability=o.probability * (1 - moved)) if o is absent else o for o in taxes
    ]
    for chance, terms in sums:
        share = (absent.probability + PART_FOR_WHOLE * (len(terms) > 1)) * chance / whole
        amount = sum((term.amount for term in terms), ZERO)
        taxes = _with(taxes, amount, share, sorted(term.place for term in terms), figures)
    return taxes


def _ways_to_count(prints: list[Figure], figures: Figures) -> list[tuple[list[Figure], float]]:
    """An amount is left out, counted once, or counted each time that it is printed."""
    is_line = figures.tagging.role("tax_line")
    first = prints[0]
    chance = min(0.98, 0.5 * (first.chance + float(is_line[first.place])))
    lines = [figure for figure in prints if is_line[figure.place] > 0.3]
    if len(lines) < 2:
        return [([], 1 - chance), ([first], chance)]
    # A summary repeats a line once, further down. Two equal taxes are neighbours, as are nights.
    is_repeat = (
        len(lines) == 2 and abs(figures.row(lines[0].place) - figures.row(lines[1].place)) > 3
    )
    once = 0.8 if is_repeat else 0.1
    return [([], 1 - chance), ([first], chance * once), (lines, chance * (1 - once))]


def with_summed_net(subtotals: list[Option], total: Option, figures: Figures) -> list[Option]:
    """Likewise for a tax table that prints the amount before tax for each rate."""
    table = table_for(amount_of(total), figures)
    places = [row.net_place for row in table if row.net_place is not None]
    if not table or len(places) < len(table):
        return subtotals
    absent = next(option for option in subtotals if option.value is None)
    net = sum((row.net for row in table), ZERO)
    share = SUMMED_NET_ODDS * absent.probability + PART_FOR_WHOLE
    return _with(subtotals, net, share, places, figures)


def with_charge(totals: list[Option], figures: Figures) -> list[Option]:
    """A negative amount under positive purchases is the payment of the total, not a refund."""
    best, amount = totals[0], amount_of(totals[0])
    if amount and amount < 0 and -amount in figures.places and (figures.goods or 0) > 0:
        return _with(totals, -amount, 2 * best.probability, [], figures)
    return totals


def with_tip(totals: list[Option], figures: Figures) -> list[Option]:
    """A tip below the total, which no amount above it accounts for, is still to be added."""
    best, tip = totals[0], figures.tip
    amount = amount_of(best)
    if (
        not tip
        or not amount
        or not 0 < tip.amount < amount
        or amount - tip.amount in figures.places
    ):
        return totals
    if figures.row(tip.place) <= min(map(figures.row, figures.places[amount])):
        return totals
    share = ADDED_TIP_ODDS * best.probability * tip.chance
    return _with(totals, amount + tip.amount, share, [*best.tokens, tip.place], figures)


def with_mended(options: list[list[Option]], figures: Figures) -> list[list[Option]]:
    """Where two of subtotal, tax and total fit a rate, OCR may have spoilt or lost the third."""
    mended = list(options)
    for field, amount, others in _implied([each[0] for each in options], figures):
        best = options[field][0]
        places = [place for other in others for place in other.tokens]
        if amount == amount_of(best):
            continue
        if amount in figures.places:
            # Against "absent" the odds are lower: a single purchase is not a printed subtotal.
            share = UNREAD_ODDS if best.value is None else OVERLOOKED_ODDS
            mended[field] = _with(options[field], amount, share, places, figures)
        elif pieces := _broken_print(amount, figures):
            mended[field] = _with(options[field], amount, BROKEN_ODDS, pieces, figures)
        elif best.value is None:
            # A total or a tax goes with the other two. A subtotal is often just not printed.
            if field and figures.printed_rates:
                mended[field] = _with(options[field], amount, UNREAD_ODDS, places, figures)
        elif _may_be_misread(best, amount, figures):
            share = MISREAD_ODDS * best.probability
            mended[field] = _with(options[field], amount, share, best.tokens, figures)
    return mended


def _implied(best: list[Option], figures: Figures) -> Iterator[tuple[int, Decimal, list[Option]]]:
    net, tax, total = map(amount_of, best)
    if tax and total and figures.is_rate_of(tax, total - tax):
        yield 0, total - tax, best[1:]
    if net and total and figures.is_rate_of(total - net, net):
        yield 1, total - net, best[::2]
    if net and tax and net + tax in figures.places and figures.is_rate_of(tax, net):
        yield 2, net + tax, best[:2]


def _broken_print(amount: Decimal, figures: Figures) -> list[int]:
    """Where OCR lost the decimal mark, as in "46 97", or read it as another sign."""
    units, _, cents = format_amount(abs(amount)).partition(".")
    pattern = re.compile(rf"(?<![\d.,]){units}[^\d.,]?\s?{cents}(?!\d)")
    for place, token in enumerate(figures.tokens):
        pair = [t for t in figures.tokens[place : place + 2] if t.segment is token.segment]
        found = token.score < 1 and pattern.search(" ".join(t.text for t in pair))
        if found and found.start() < len(token.text):
            return [place, place + 1] if found.end() > len(token.text) else [place]
    return []


def _may_be_misread(option: Option, meant: Decimal, figures: Figures) -> bool:
    """A PDF's own text is never misread: a wrong sum there is the vendor's, for a person to see."""
    is_scanned = all(figures.tokens[place].score < 1 for place in option.tokens)
    return is_scanned and Levenshtein.distance(str(option.value), format_amount(meant)) == 1


def _with(
    options: list[Option], amount: Decimal, share: float, terms: list[int], figures: Figures
) -> list[Option]:
    """The options, with more probability for an amount. It is derived only if it is not printed."""
    value = format_amount(amount)
    found = next((option for option in options if option.value == value), None)
    if found is None:
        printed = [place for place in terms if place in figures.places.get(amount, [])]
        place = next(iter(printed or figures.places.get(amount, [])), None)
        found = (
            Option(value, 0, terms=terms) if place is None else Option(value, 0, (place, place + 1))
        )
    others = [option for option in options if option.value != value]
    return ranked([*others, replace(found, probability=found.probability + share)])
