"""Matches a misread name or address to a spelling that a person confirmed."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.values import fold

# One slip is allowed from this length on, and one more for each further CHARACTERS_PER_SLIP.
LEAST_LENGTH = 8
CHARACTERS_PER_SLIP = 12
LONGEST_SLIP = 3
LOOK_ALIKES = {frozenset(pair) for pair in ("0o", "0d", "0q", "1i", "1l", "2z", "5s", "6g", "8b")}
COMPASS = {"north", "south", "east", "west", "nord", "süd", "sud", "ost", "est", "ouest"}
IDENTIFIER = re.compile(r"(^|[\W_])(number|num|no|nr|id|ref|reference|code|iban|serial)($|[\W_])")

_fold = lru_cache(maxsize=20_000)(fold)


@dataclass(frozen=True, slots=True)
class Match:
    value: str
    slips: int  # 0 when the texts are equal but for case, spaces and punctuation
    count: int


def is_name(spec: FieldSpec, value: str) -> bool:
    """Whether a value is a name or an address. In a code, one character changes the meaning."""
    key = _fold(value)
    return (
        spec.type == FieldType.TEXT
        and not IDENTIFIER.search(spec.name.casefold())
        and sum(map(str.isalpha, key)) > len(key) / 2
    )


def nearest(value: str, confirmed: Mapping[str, int], may_be_misread: bool) -> Match | None:
    """The confirmed value that is the same as `value`, or else that OCR could have made it of."""
    key = _fold(value)
    same = [known for known in confirmed if _fold(known) == key]
    if same:
        return Match(same[0], 0, sum(confirmed[known] for known in same))
    if not may_be_misread or len(key) < LEAST_LENGTH:
        return None
    allowed, pairs = 1 + (len(key) - LEAST_LENGTH) // CHARACTERS_PER_SLIP, _pairs(key)
    matches = [
        Match(known, slips, count)
        for known, count in confirmed.items()
        # A slip spoils two pairs of neighbours at most, which rules most values out cheaply.
        if abs(len(other := _fold(known)) - len(key)) <= allowed
        and len(pairs - _pairs(other)) <= 2 * allowed
        and (slips := _slips(value, known)) is not None
        and slips <= allowed
    ]
    return max(matches, key=lambda match: (-match.slips, match.count), default=None)


def _pairs(key: str) -> set[str]:
    return set(map(str.__add__, key, key[1:]))


def _slips(read: str, known: str) -> int | None:
    """How many characters differ, or None if the difference could be another branch or firm."""
    ours, theirs, total = _fold(read), _fold(known), 0
    our_marks, their_marks = _distinguishing(read), _distinguishing(known)
    for edit, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if edit == "equal":
            continue
        size = max(b - a, d - c)
        looks_alike = b - a == d - c and all(
            frozenset(pair) in LOOK_ALIKES for pair in zip(ours[a:b], theirs[c:d], strict=True)
        )
        matters = any(our_marks[a:b]) or any(their_marks[c:d])
        if size > LONGEST_SLIP or (matters and not looks_alike):
            return None
        total += size
    return total


def _distinguishing(text: str) -> list[bool]:
    """For each folded character, whether it is in a part such as "12", "B", "III" or "East"."""
    marks = []
    for part in re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", text).casefold()):
        is_mark = not part.isalpha() or len(part) <= 2 or not part.strip("ivx") or part in COMPASS
        marks += [is_mark] * len(part)
    return marks
