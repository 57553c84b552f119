"""From tags on tokens to a score for every run of tokens that could be a field's value."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from reviewapp.schema.fields import FieldType
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

LONGEST = 48
IMPOSSIBLE = -1e4
Span = tuple[int, int]  # start and end, as in a slice


def allowed_tokens(tokens: list[Token]) -> dict[FieldType, Tensor]:
    """For each type that is tagged, the tokens that can be part of a value."""
    flags = {
        FieldType.TEXT: [True] * len(tokens),
        FieldType.AMOUNT: [token.amount is not None for token in tokens],
        FieldType.DATE: [bool(token.dates) for token in tokens],
        FieldType.IBAN: [token.shape == Shape.IBAN for token in tokens],
    }
    return {kind: torch.tensor(values, dtype=torch.bool) for kind, values in flags.items()}


def span_log_probabilities(tags: Tensor, kind: FieldType, allowed: Tensor) -> tuple[Tensor, Tensor]:
    """One softmax over the whole document: by start and length - 1, and for "absent"."""
    if kind == FieldType.TEXT:
        begins, inside, ends = tags.unbind(1)
        ends = pad(ends.masked_fill(~allowed, IMPOSSIBLE), (0, LONGEST - 1), value=IMPOSSIBLE)
        insides = pad(inside, (0, LONGEST - 1)).unfold(0, LONGEST, 1).cumsum(1)
        scores = begins[:, None] + insides + ends.unfold(0, LONGEST, 1)
    else:
        scores = tags.sum(1, keepdim=True)
    scores = scores.masked_fill(~allowed[:, None], IMPOSSIBLE)
    flat = pad(scores.flatten(), (0, 1)).log_softmax(0)
    return flat[:-1].view_as(scores), flat[-1]
