"""Turns a field's options into what the worker hands back."""

from dataclasses import replace

from stdnum import iban

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import Candidate, FieldReading, Word
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values import fold
from worker.documents.fields.proofreading import proofread
from worker.documents.tagger.candidates import Option, Tagging
from worker.documents.tagger.model import ROLES
from worker.documents.tokens.patterns import mend_digits
from worker.documents.tokens.tokens import Token, join

MOST_ALTERNATIVES = 3
NEUTRAL = 0.5
TRUST_IF_READ_DIFFERENTLY = 0.7


def field_reading(
    spec: FieldSpec,
    options: list[Option],
    tokens: list[Token],
    tagging: Tagging,
) -> FieldReading:
    best, *others = options
    rivals = [option for option in others if option.value is not None]
    alternatives = [
        Candidate(
            str(_final_value(spec, option, tokens)),
            option.probability,
            _words(option, tokens),
        )
        for option in rivals[:MOST_ALTERNATIVES]
    ]
    signals = _signals(spec, options, tokens, tagging)
    if best.value is None:
        doubt = rivals[0].probability if rivals else 0.0 if tokens else NEUTRAL
        return FieldReading(None, 1 - doubt, alternatives=alternatives, signals=signals)
    words = _words(best, tokens)
    # A word's tag is right under every option that includes the word.
    shares = [(set(_words(option, tokens)), option.probability) for option in options]
    confidences = [min(1.0, sum(p for members, p in shares if word in members)) for word in words]
    if spec.type == FieldType.CURRENCY:  # one "$" stands for every dollar
        confidences = [best.probability] * len(words)
    checks = {
        Reason.DERIVED: bool(best.terms),
        Reason.BAD_IBAN: spec.type == FieldType.IBAN
        and not iban.is_valid(best.value, check_country=False),
    }
    value = _final_value(spec, best, tokens)
    if spec.type == FieldType.TEXT and value != best.value:
        signals["as_printed"] = 0.0
    return FieldReading(
        value,
        min(confidences),
        words,
        confidences,
        alternatives,
        [reason for reason, applies in checks.items() if applies],
        signals,
    )


def with_second_look(spec: FieldSpec, reading: FieldReading, words: list[Word]) -> FieldReading:
    """Where OCR read a value's words twice, agreement is a signal and a difference is a doubt."""
    own = [words[position] for position in reading.words]
    agreed = [fold(w.text) in fold(w.second_look) for w in own if w.second_look is not None]
    if not agreed or spec.type == FieldType.CURRENCY:
        return reading
    trust = 1.0 if all(agreed) else TRUST_IF_READ_DIFFERENTLY
    return replace(
        reading,
        model_confidence=trust * reading.model_confidence,
        word_confidences=[trust * confidence for confidence in reading.word_confidences],
        signals=reading.signals | {"second_look_agrees": float(all(agreed))},
    )


def _words(option: Option, tokens: list[Token]) -> list[int]:
    return list(dict.fromkeys(word for index in option.tokens for word in tokens[index].words))


def _final_value(spec: FieldSpec, option: Option, tokens: list[Token]) -> str | None:
    if spec.name in ("vendor", "address") and spec.type == FieldType.TEXT and option.value:
        return _proofread(option.value, tokens[slice(*option.span)])
    return option.value


def _proofread(value: str, own: list[Token]) -> str:
    scores = [t.score for t in own for _ in range(len(t.text) + (not t.offset))]
    start = max(0, "".join(" " * (not t.offset) + t.text for t in own).find(value))
    return proofread(value, scores[start:] + [1.0] * len(value))


def _signals(
    spec: FieldSpec, options: list[Option], tokens: list[Token], tagging: Tagging
) -> dict[str, float]:
    """Every field has the same signals. The checks fill in `sum_agrees`."""
    best = options[0]
    own = [tokens[index] for index in best.tokens]
    overlapping = sum(o.probability for o in options if set(o.tokens) & set(best.tokens))
    runner_up = options[1].probability if options[1:] else 0.0
    role = NEUTRAL
    if spec.name in ROLES and tokens:
        names = {"tax": ("tax", "tax_line"), "amount_due": ("amount_due", "total")}
        shares = tagging.role(*names.get(spec.name, (spec.name,)))
        role = float(shares[best.tokens].min() if own else 1 - shares.max())
    return {
        "value_probability": min(1.0, best.probability),
        "margin": min(1.0, max(0.0, best.probability - runner_up)),
        "boundary": best.probability / overlapping if overlapping else 1.0,
        "role_agrees": min(1.0, max(0.0, role)),
        "repeated": float(_is_repeated(own, tokens)),
        "as_printed": float(all(mend_digits(token.text) == token.text for token in own)),
        "sum_agrees": NEUTRAL,
    }


def _is_repeated(own: list[Token], tokens: list[Token]) -> bool:
    """A second print of a value shows that OCR read the first one right."""
    if len(own) == 1 and own[0].amount is not None:
        return sum(token.amount == own[0].amount for token in tokens) > 1
    return bool(own) and fold(join(tokens)).count(fold(join(own))) > 1
