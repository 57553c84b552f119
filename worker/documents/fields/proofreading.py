"""Mends the common words that OCR misread in a name or an address. Proper names are left alone."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

# Each group holds characters that OCR takes for one another.
_LOOKALIKES = (
    "il1t7", "ij", "dl", "o0dqcu", "oae", "cge", "g6", "s5", "b83dh", "rk", "rp",
    "rn", "mhn", "ef", "uv", "vy",
    "aàáâäã", "eèéêë", "iìíîïı", "oòóôö", "uùúûü",
)  # fmt: skip
_CONFUSED = frozenset((a, b) for group in _LOOKALIKES for a in group for b in group)
_WORD = re.compile(r"\b\w/\w\b|[^\W_]+")
# A short word is one slip away from many real names, so OCR must have been in doubt.
_DOUBTFUL_BELOW = {3: 0.9, 4: 0.93, 5: 0.97, 6: 0.99}


@cache
def _common() -> frozenset[str]:
    text = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8")
    return frozenset(re.sub("#.*", "", text).split())


@cache
def _as_long_as(length: int) -> list[str]:
    return sorted(word for word in _common() if len(word) == length)


def proofread(text: str, scores: list[float]) -> str:
    """`scores` has OCR's confidence for each character. The length of the text stays the same."""
    words = [word for word in _WORD.finditer(text) if scores[word.start()] < 1]
    letters = list(text)
    for word in words:
        letters[slice(*word.span())] = _mend_word(word[0], scores[word.start()])
    for first, second in pairwise(words):
        read = f"{first[0]}_{second[0]}"
        for phrase in _as_long_as(len(read)):
            if "_" in phrase and read.lower() not in _common() and _slips(read, phrase) <= 2:
                head, tail = phrase.split("_")
                letters[slice(*first.span())] = _respell(first[0], head)
                letters[slice(*second.span())] = _respell(second[0], tail)
    return "".join(letters)


def _mend_word(word: str, score: float) -> str:
    if word.lower() in _common() or len(word) < 3 or word.isdigit():
        return word
    if re.fullmatch(r"\d[\dO]{4}", word):
        return word.replace("O", "0")
    is_malformed = re.search(r"\d|.I[a-z]|[a-z]I", word)
    if is_malformed or score < _DOUBTFUL_BELOW.get(len(word), 1):
        most = 2 if len(word) > 8 or re.search(r"[a-z]11", word) else 1
        near = [common for common in _as_long_as(len(word)) if _slips(word, common) <= most]
        if len(near) == 1:
            return _respell(word, near[0])
    return re.sub(r"(?<=[A-Z]{2})1(?=[A-Z]+$)", "I", word)


def _slips(read: str, meant: str) -> int:
    """How many characters differ, if all of them are look-alikes."""
    if (
        len(read) != len(meant)
        or len(read.lower()) != len(read)
        or read.find("_") != meant.find("_")
    ):
        return 99
    differing = [pair for pair in zip(read.lower(), meant, strict=True) if pair[0] != pair[1]]
    return len(differing) if _CONFUSED.issuperset(differing) else 99


def _respell(read: str, meant: str) -> str:
    is_capitals = not any(map(str.islower, read))
    return "".join(
        a if a.lower() == b else b.upper()[0] if is_capitals or place == 0 else b
        for place, (a, b) in enumerate(zip(read, meant, strict=True))
    )
