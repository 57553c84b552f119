"""Documents made ready for training, from people's answers or from the generator."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import AnsweredDocument
from worker.documents.tagger.model import ROLES
from worker.documents.tagger.spans import Span, allowed_tokens
from worker.documents.tagger.windows import Window, windows_of
from worker.documents.tokens.tokens import Token, tokenize
from worker.synthetic.documents import make_document
from worker.synthetic.scanning import Scan, scan
from worker.training.alignment import find_answer, find_terms

TAGGED_FIELDS = [spec for spec in DOCUMENT_FIELDS.values() if spec.type != FieldType.CURRENCY]
UNKNOWN_ROLE = -100  # the target that cross_entropy skips


@dataclass(frozen=True, slots=True)
class EncodedDocument:
    windows: list[Window]
    allowed: dict[FieldType, Tensor]
    # No spans means "absent". A field that is left out teaches nothing.
    targets: dict[FieldSpec, list[Span]]
    roles: Tensor | None = None


def encode_answered(document: AnsweredDocument, fields: Sequence[FieldSpec]) -> EncodedDocument:
    tokens = tokenize(document.text)
    allowed = allowed_tokens(tokens)
    targets: dict[FieldSpec, list[Span]] = {}
    roles = None
    for field in fields:
        if tokens and field.name in document.answers and field.type in allowed:
            answer = document.answers[field.name]
            spans = [] if answer is None else find_answer(tokens, field.type, str(answer))
            if spans or answer is None:
                targets[field] = spans
            elif (field.name, field.type) == ("tax", FieldType.AMOUNT) and (
                terms := find_terms(tokens, str(answer))
            ):
                targets[field] = []
                roles = torch.full((len(tokens),), UNKNOWN_ROLE)
                roles[terms] = ROLES.index("tax_line")
    return EncodedDocument(windows_of(tokens), allowed, targets, roles)


def encode_generated(seed: int) -> EncodedDocument:
    rng = random.Random(seed)
    project = "receipts" if rng.random() < 0.58 else "invoices"
    document = make_document(project, seed, flaws=0.015, any_country=True)
    is_clean = rng.random() < (0.15 if project == "receipts" else 0.55)
    scanned = scan(document.sheet, seed, 0 if is_clean else rng.random())
    tokens = tokenize(scanned.text)
    roles = [_roles(token, scanned) for token in tokens]
    targets: dict[FieldSpec, list[Span]] = {}
    for field in TAGGED_FIELDS:
        if field.name not in document.answers:
            continue
        answer = document.answers[field.name]
        spans = [] if answer is None else find_answer(tokens, field.type, str(answer))
        marked = [(start, end) for start, end in spans if field.name in roles[start]]
        is_summed = field.name == "tax" and document.is_tax_summed
        if answer is None or is_summed:
            targets[field] = []
        elif marked:
            targets[field] = marked
    numbers = torch.tensor([ROLES.index(role[0]) if role else 0 for role in roles])
    return EncodedDocument(windows_of(tokens), allowed_tokens(tokens), targets, numbers)


def _roles(token: Token, scanned: Scan) -> list[str]:
    characters = [role for word in token.words for role in scanned.roles[word]]
    return max(characters[token.offset :][: len(token.text.replace(" ", ""))], default="").split()
