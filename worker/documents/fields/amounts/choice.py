"""Weighs every choice of subtotal, tax and total by the tagger's odds and by its arithmetic."""

from dataclasses import dataclass, replace
from itertools import product
from math import prod

from worker.documents.fields.amounts import derived
from worker.documents.fields.amounts.figures import Figures
from worker.documents.fields.amounts.proofs import Proofs, Sum, amount_of, proofs_of
from worker.documents.tagger.candidates import Option, Tagging, ranked
from worker.documents.tokens.tokens import Token

SUM_FIELDS = ("subtotal", "tax", "total")
CONSIDERED = 4
# The tagger is too sure of itself on real documents. A power below 1 lets arithmetic overrule it.
TRUST = 0.7
LEAST_PROBABILITY = 1e-5
# How much likelier a choice is for each thing that holds.
SUM_ODDS = {
    Sum.EXACT: 12.0, Sum.ADJUSTED: 4.0, Sum.UNCHECKED: 1.0, Sum.FAILS: 0.6, Sum.TAX_INCLUDED: 0.02,
}  # fmt: skip
UNTAXED_SUM_ODDS = 1.0  # two equal amounts prove nothing
RATE_ODDS, COMMON_RATE_ODDS, PAYMENT_ODDS, GOODS_ODDS = 4.0, 1.5, 3.0, 1.5
IMPLAUSIBLE_ODDS, OMITTED_TIP_ODDS = 0.05, 0.05


@dataclass(frozen=True, slots=True)
class Amounts:
    options: dict[str, list[Option]]  # for each of SUM_FIELDS, with the chosen one first
    proofs: Proofs
    signals: dict[str, dict[str, float]]

    @property
    def adds_up(self) -> bool:
        return self.proofs.sum not in (Sum.UNCHECKED, Sum.FAILS)

    @property
    def is_mismatch(self) -> bool:
        return self.proofs.sum == Sum.FAILS


def choose_amounts(tagged: list[list[Option]], tokens: list[Token], tagging: Tagging) -> Amounts:
    """`tagged` holds the tagger's options for each of SUM_FIELDS."""
    figures = Figures(tokens, tagging)
    subtotals, taxes, totals = map(_softened, tagged)
    totals = derived.with_charge(totals, figures)
    subtotals = derived.with_summed_net(subtotals, totals[0], figures)
    taxes = derived.with_summed_tax(taxes, figures)
    fields = derived.with_mended([subtotals, taxes, derived.with_tip(totals, figures)], figures)

    choices = [list(choice) for choice in product(*map(_considered, fields))]
    weights = [prod(o.probability for o in choice) * _odds(choice, figures) for choice in choices]
    _, chosen = max(zip(weights, choices, strict=True), key=lambda pair: pair[0])
    # With no words to go by, the tagger's options add up to less than 1.
    mass = min(1.0, sum(option.probability for option in tagged[2]))
    options = {}
    for field, name in enumerate(SUM_FIELDS):
        shares = dict.fromkeys((option.value for option in _considered(fields[field])), 0.0)
        for weight, choice in zip(weights, choices, strict=True):
            shares[choice[field].value] += mass * weight / sum(weights)
        found = ranked(
            [replace(o, probability=min(1.0, shares[o.value])) for o in _considered(fields[field])]
        )
        options[name] = sorted(found, key=lambda option: option.value != chosen[field].value)
    proofs = proofs_of(chosen, figures)
    return Amounts(options, proofs, _signals(chosen, proofs, figures))


def _softened(options: list[Option]) -> list[Option]:
    weights = [max(option.probability, LEAST_PROBABILITY) ** TRUST for option in options]
    return [replace(o, probability=w / sum(weights)) for o, w in zip(options, weights, strict=True)]


def _considered(options: list[Option]) -> list[Option]:
    return options[:CONSIDERED] + [o for o in options[CONSIDERED:] if o.value is None]


def _odds(choice: list[Option], figures: Figures) -> float:
    proofs = proofs_of(choice, figures)
    is_taxed = bool(amount_of(choice[1]))
    odds = SUM_ODDS[proofs.sum]
    if proofs.sum == Sum.EXACT and figures.tip:
        odds *= OMITTED_TIP_ODDS
    elif not is_taxed and proofs.sum == Sum.EXACT:
        odds = min(odds, UNTAXED_SUM_ODDS)
    return (
        odds
        * (RATE_ODDS if figures.printed_rates else COMMON_RATE_ODDS) ** proofs.rate
        * PAYMENT_ODDS ** (proofs.payment and not figures.tip)
        * GOODS_ODDS**proofs.goods
        * IMPLAUSIBLE_ODDS**proofs.is_implausible
    )


def _signals(chosen: list[Option], proofs: Proofs, figures: Figures) -> dict[str, dict[str, float]]:
    """Each proof goes to the fields that it speaks for. A signal that is left out says nothing."""
    net, tax, total = map(amount_of, chosen)
    signals: dict[str, dict[str, float]] = {name: {} for name in SUM_FIELDS}
    for name, option in zip(SUM_FIELDS, chosen, strict=True):
        own = signals[name]
        if proofs.sum != Sum.UNCHECKED:
            own["sum_agrees"] = {Sum.EXACT: 1.0, Sum.FAILS: 0.0}.get(proofs.sum, 0.9)
        if option.value is not None and tax:
            own["rate_agrees"] = 1.0 if proofs.rate else 0.3
        if proofs.goods and figures.goods == amount_of(option):
            own["goods_agree"] = 1.0
    if total and figures.payments:
        signals["total"]["payment_agrees"] = float(proofs.payment)
    # For an absent value: that nothing on the page looks like it.
    if net is None and tax and total:
        signals["subtotal"]["no_trace"] = float(total - tax not in figures.places)
    if tax is None:
        signals["tax"]["no_trace"] = float(not figures.printed_rates and not figures.tax_lines)
        if net is None:
            signals["subtotal"]["no_trace"] = signals["tax"]["no_trace"]
    return signals
