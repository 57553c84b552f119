"""Which texts may be replaced by a confirmed one, and which differences are only slips of OCR."""

import re
import unicodedata
from difflib import SequenceMatcher

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import fold

LONGEST_SLIP = 3
LOOK_ALIKES = {frozenset(pair) for pair in ("0o", "0d", "0q", "1i", "1l", "2z", "5s", "6g", "8b")}
COMPASS = {"north", "south", "east", "west", "nord", "süd", "sud", "ost", "est", "ouest"}
IDENTIFIER = re.compile(r"(^|[\W_])(number|num|no|nr|id|ref|reference|code|iban|serial)($|[\W_])")


def holds_names(spec: FieldSpec) -> bool:
    """Whether a field is for names or addresses. In a code, one character changes the meaning."""
    return spec.type == FieldType.TEXT and not IDENTIFIER.search(spec.name.casefold())


def is_name(spec: FieldSpec, value: str) -> bool:
    key = fold(value)
    is_vendor = spec.name == FieldRole.VENDOR  # such as "1&1"
    return holds_names(spec) and (is_vendor or sum(map(str.isalpha, key)) > len(key) / 2)


def is_another(read: str, known: str) -> bool:
    """Whether the difference could mean another branch or firm, rather than a slip of OCR."""
    ours, theirs = fold(read), fold(known)
    our_marks, their_marks = _distinguishing(read), _distinguishing(known)
    for edit, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if edit == "equal":
            continue
        looks_alike = b - a == d - c and all(
            frozenset(pair) in LOOK_ALIKES for pair in zip(ours[a:b], theirs[c:d], strict=True)
        )
        matters = any(our_marks[a:b]) or any(their_marks[c:d])
        if max(b - a, d - c) > LONGEST_SLIP or (matters and not looks_alike):
            return True
    return False


def _distinguishing(text: str) -> list[bool]:
    """For each folded character, whether it is in a part such as "12", "B", "III" or "East"."""
    marks = []
    for part in re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", text).casefold()):
        is_mark = not part.isalpha() or len(part) <= 2 or not part.strip("ivx") or part in COMPASS
        marks += [is_mark] * len(part)
    return marks
