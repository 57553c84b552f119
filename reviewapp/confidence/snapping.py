"""Matches a misread name or address to a spelling that a person confirmed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.values import fold

LEAST_SIMILARITY = 0.88
LEAST_LENGTH = 8
IDENTIFIER = re.compile(r"(^|[\W_])(number|num|no|nr|id|ref|reference|code|iban|serial)($|[\W_])")


@dataclass(frozen=True, slots=True)
class Match:
    value: str
    similarity: float  # 1 when the texts are equal but for case, spaces and punctuation
    count: int


def is_name(spec: FieldSpec, value: str) -> bool:
    """Whether a value is a name or an address. In a code, one character changes the meaning."""
    key = fold(value)
    return (
        spec.type is FieldType.TEXT
        and not IDENTIFIER.search(spec.name.casefold())
        and sum(map(str.isalpha, key)) > len(key) / 2
    )


def nearest(value: str, confirmed: Mapping[str, int]) -> Match | None:
    key = fold(value)
    matcher = SequenceMatcher(b=key, autojunk=False)
    matches = []
    for known, count in confirmed.items():
        other = fold(known)
        matcher.set_seq1(other)
        if count < 1 or matcher.real_quick_ratio() < LEAST_SIMILARITY:
            continue
        if re.sub(r"\D", "", other) != re.sub(r"\D", "", key):
            continue
        if other == key or (len(key) >= LEAST_LENGTH and matcher.ratio() >= LEAST_SIMILARITY):
            matches.append(Match(known, matcher.ratio(), count))
    return max(matches, key=lambda match: (match.similarity, match.count), default=None)
