"""What holds for real documents more often than for the generated ones that taught the tagger."""

import re
from dataclasses import replace

from reviewapp.schema.values.amounts import format_amount
from worker.documents.fields.checks import caption_of
from worker.documents.fields.options import reweighed
from worker.documents.tagger.candidates import Option, Tagging
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

# Training shows many loose pages, so that absence is learned. Whole documents lack less.
ABSENCE_ODDS = {
    "vendor": 0.05,
    "total": 0.05,
    "date": 0.2,
    "subtotal": 0.3,
    "invoice_number": 0.3,
    "iban": 0.002,
}
CUT_LINE_ODDS = 0.3
LETTERLESS_ODDS = 0.03
LATER_DATE_ODDS = 0.3
CAPTIONED_ODDS, SUBTOTAL_AS_TOTAL_ODDS = 1.0, 0.002
_SUBTOTAL = re.compile("subtota?l")
LEAST_FOR_IBAN = 0.005


def with_priors(tagging: Tagging, tokens: list[Token]) -> Tagging:
    """For the shipped tagger only: a project's own has learned from real documents."""
    options = {
        spec: _weighed(spec.name, found, tokens) if spec.name in ABSENCE_ODDS else found
        for spec, found in tagging.options.items()
    }
    return replace(tagging, options=options)


def _weighed(name: str, options: list[Option], tokens: list[Token]) -> list[Option]:
    if name == "iban":
        options = _with_every_iban(options, tokens)
    if name == "subtotal":
        options = _with_captioned_subtotal(options, tokens)
    return reweighed(options, [o.probability * _odds(name, o, tokens) for o in options])


def _with_captioned_subtotal(options: list[Option], tokens: list[Token]) -> list[Option]:
    """With no tax line below it, the tagger passes over an amount that is plainly the subtotal.

    Where that amount includes the tax, the arithmetic rules it out again.
    """
    found = {option.value: option for option in options}
    for index, token in enumerate(tokens):
        if token.amount and token.shape == Shape.AMOUNT and _is_subtotal(tokens, index):
            value = format_amount(token.amount)
            option = found.get(value, Option(value, 0, (index, index + 1)))
            least = CAPTIONED_ODDS * found[None].probability
            found[value] = replace(option, probability=max(option.probability, least))
    return list(found.values())


def _is_subtotal(tokens: list[Token], index: int) -> bool:
    return bool(_SUBTOTAL.search(caption_of(tokens, index)))


def _with_every_iban(options: list[Option], tokens: list[Token]) -> list[Option]:
    """The tagger overlooks an IBAN in the middle of a sentence."""
    found = {option.value: option for option in options}
    for index, token in enumerate(tokens):
        if token.shape == Shape.IBAN:
            value = "".join(token.text.split())
            option = found.get(value, Option(value, 0, (index, index + 1)))
            found[value] = replace(option, probability=max(option.probability, LEAST_FOR_IBAN))
    return list(found.values())


def _odds(name: str, option: Option, tokens: list[Token]) -> float:
    if option.value is None:
        return ABSENCE_ODDS[name]
    start, end = option.span
    if name == "vendor":
        cuts = sum(
            0 < edge < len(tokens) and tokens[edge - 1].segment is tokens[edge].segment
            for edge in (start, end)
        )
        has_letters = any(map(str.isalpha, option.value))
        return CUT_LINE_ODDS**cuts * (1 if has_letters else LETTERLESS_ODDS)
    if name == "total":  # a receipt that is cut off under its subtotal has no total
        prints = [i for i, token in enumerate(tokens) if token.amount == tokens[start].amount]
        return SUBTOTAL_AS_TOTAL_ODDS if all(_is_subtotal(tokens, i) for i in prints) else 1
    if name == "date" and start and (before := tokens[start - 1]).dates:
        # Of two dates that are run together, the later one is the day to pay.
        is_later = before.segment is tokens[start].segment and before.dates < tokens[start].dates
        return LATER_DATE_ODDS if is_later else 1
    return 1
