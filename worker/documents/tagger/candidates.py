"""The values that the tagger's scores leave open for each field."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.values import MAX_LENGTH, clean_text, fold
from reviewapp.schema.values.amounts import format_amount
from worker.documents.tagger.model import ROLES, Tagger, head_name
from worker.documents.tagger.spans import Span, allowed_tokens, span_log_probabilities
from worker.documents.tagger.windows import Window
from worker.documents.tokens.tokens import Token, join

MOST_SPANS = 40
LEAST_PROBABILITY = 1e-4


@dataclass(slots=True)
class Option:
    """One value, with the probability of all the places that print it. None is "absent"."""

    value: str | None
    probability: float
    span: Span = (0, 0)  # the likeliest of those places
    terms: list[int] = field(default_factory=list)  # for a sum, the tokens that were added

    @property
    def tokens(self) -> list[int]:
        return self.terms or list(range(*self.span))


@dataclass(frozen=True, slots=True)
class Tagging:
    options: dict[FieldSpec, list[Option]]  # likeliest first
    roles: np.ndarray

    def role(self, *names: str) -> np.ndarray:
        """For each token, the probability that it has one of these roles."""
        return self.roles[:, [ROLES.index(name) for name in names]].sum(axis=1)


@torch.inference_mode()
def tag(
    tagger: Tagger, tokens: list[Token], windows: list[Window], fields: Sequence[FieldSpec]
) -> Tagging:
    if not tokens:
        return Tagging({spec: [Option(None, 0.5)] for spec in fields}, np.zeros((0, len(ROLES))))
    vectors = tagger(windows, len(tokens))
    allowed = allowed_tokens(tokens)
    options = {}
    for spec in fields:
        tags = tagger.heads[head_name(spec)](vectors).cpu()
        options[spec] = options_of(tags, spec.type, tokens, allowed[spec.type])
    return Tagging(options, tagger.roles(vectors).softmax(1).cpu().numpy())


def options_of(
    tags: torch.Tensor, kind: FieldType, tokens: list[Token], allowed: torch.Tensor
) -> list[Option]:
    present, absent = span_log_probabilities(tags, kind, allowed)
    return ranked([Option(None, absent.exp().item()), *_pooled(present.exp(), tokens, kind)])


def ranked(options: list[Option]) -> list[Option]:
    return sorted(options, key=lambda option: -option.probability)


def _pooled(probabilities: torch.Tensor, tokens: list[Token], kind: FieldType) -> list[Option]:
    best = probabilities.flatten().topk(min(MOST_SPANS, probabilities.numel()))
    options: dict[str, Option] = {}
    for probability, index in zip(best.values.tolist(), best.indices.tolist(), strict=True):
        if probability < LEAST_PROBABILITY:
            break
        start, extra = divmod(index, probabilities.shape[1])
        span = start, start + extra + 1
        value = _value(tokens[slice(*span)], kind)
        if key := fold(value) if kind == FieldType.TEXT else value:
            options.setdefault(key, Option(value, 0, span)).probability += probability
    return list(options.values())


def _value(tokens: list[Token], kind: FieldType) -> str:
    """A date that reads both ways is day-first here; its order is settled later."""
    first = tokens[0]
    if kind == FieldType.AMOUNT and first.amount is not None:
        return format_amount(first.amount)
    if kind == FieldType.DATE:
        return first.dates[0].isoformat()
    if kind == FieldType.IBAN:
        return re.sub(r"\s", "", first.text)
    return clean_text(join(tokens)).lstrip("#.").strip(" ,:;*|·•-–")[:MAX_LENGTH]
