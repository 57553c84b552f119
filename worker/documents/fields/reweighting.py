"""What holds for real documents more often than for the generated ones that taught the tagger."""

from dataclasses import replace

from worker.documents.tagger.candidates import Option, Tagging, ranked
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

# Training shows many loose pages, so that absence is learned. Whole documents lack less.
ABSENCE_ODDS = {
    "vendor": 0.05,
    "total": 0.05,
    "date": 0.2,
    "subtotal": 0.2,
    "invoice_number": 0.3,
    "iban": 0.002,
}
CUT_LINE_ODDS = 0.3
LETTERLESS_ODDS = 0.03
LATER_DATE_ODDS = 0.3
ROLE_POWER = 0.5
LEAST_FOR_IBAN = 0.005


def with_priors(tagging: Tagging, tokens: list[Token]) -> Tagging:
    """For the shipped tagger only: a project's own has learned from real documents."""
    options = {
        spec: _weighed(spec.name, found, tokens, tagging) if spec.name in ABSENCE_ODDS else found
        for spec, found in tagging.options.items()
    }
    return replace(tagging, options=options)


def _weighed(
    name: str, options: list[Option], tokens: list[Token], tagging: Tagging
) -> list[Option]:
    if name == "iban":
        options = _with_every_iban(options, tokens)
    weights = [option.probability * _odds(name, option, tokens, tagging) for option in options]
    scale = min(1.0, sum(option.probability for option in options)) / max(sum(weights), 1e-30)
    return ranked(
        [replace(o, probability=w * scale) for o, w in zip(options, weights, strict=True)]
    )


def _with_every_iban(options: list[Option], tokens: list[Token]) -> list[Option]:
    """The tagger overlooks an IBAN in the middle of a sentence."""
    found = {option.value: option for option in options}
    for index, token in enumerate(tokens):
        if token.shape == Shape.IBAN:
            value = "".join(token.text.split())
            option = found.get(value, Option(value, 0, (index, index + 1)))
            found[value] = replace(option, probability=max(option.probability, LEAST_FOR_IBAN))
    return list(found.values())


def _odds(name: str, option: Option, tokens: list[Token], tagging: Tagging) -> float:
    if option.value is None:
        return ABSENCE_ODDS[name]
    start, end = option.span
    if name == "vendor":
        cuts = sum(
            0 < edge < len(tokens) and tokens[edge - 1].segment is tokens[edge].segment
            for edge in (start, end)
        )
        has_letters = any(map(str.isalpha, option.value))
        role = float(tagging.role("vendor")[start:end].mean()) ** ROLE_POWER
        return CUT_LINE_ODDS**cuts * (1 if has_letters else LETTERLESS_ODDS) * role
    if name == "date" and start and (before := tokens[start - 1]).dates:
        # Of two dates that are run together, the later one is the day to pay.
        is_later = before.segment is tokens[start].segment and before.dates < tokens[start].dates
        return LATER_DATE_ODDS if is_later else 1
    return 1
