"""Runs of words as the numbers that a tagger reads."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

IGNORED = -100  # a tag that teaches nothing
LONGEST_WORD = 16
ALPHABET, LETTERS = 128, 27
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"0+", r"0[0,. ]*[.,]00", r"0+[-/.]0+[-/.]0+", r".*0.*", r"@.+", r"#.+", r"http.*",
        r"[A-Z]+", r"[A-Z][a-z]+", r"[A-Z].*", r"[a-z]+", r"\W+", r"(?s).*",
    )
]  # fmt: skip


@dataclass(slots=True)
class Sentence:
    words: list[str]
    tags: Tensor | None = None  # words × softmaxes
    vectors: Tensor | None = None  # words × width: BERT's, or pretrained word vectors

    @property
    def has_entity(self) -> bool:
        """Tag 0 is outside every entity."""
        return self.tags is not None and bool((self.tags > 0).any())


class Vocabulary:
    """Keeps hashes, so that a weights file holds no text. An unknown word is read by its shape."""

    def __init__(self, hashes: Sequence[int], counts: Sequence[int] = ()) -> None:
        self.hashes = list(hashes)
        self._rows = {value: row for row, value in enumerate(hashes, len(_SHAPES))}
        self._counts = torch.tensor([0] * len(_SHAPES) + list(counts))

    @classmethod
    def of(cls, sentences: Iterable[Sentence], most: int | None = None) -> "Vocabulary":
        counts = Counter(_read(word)[0] for sentence in sentences for word in sentence.words)
        commonest = counts.most_common(most)
        return cls([value for value, _ in commonest], [count for _, count in commonest])

    def __len__(self) -> int:
        return len(_SHAPES) + len(self.hashes)

    def rows(self, words: Sequence[str], forget: bool) -> Tensor:
        """With `forget`, rare words are often read as unknown, which is how shapes are learned."""
        pairs = [(self._rows.get(value, shape), shape) for value, shape in map(_read, words)]
        known, shapes = torch.tensor(pairs).T
        if not forget:
            return known
        return torch.where(torch.rand(len(words)) < 1 / (1 + self._counts[known]), shapes, known)


@lru_cache(maxsize=100_000)
def _read(word: str) -> tuple[int, int]:
    """A word's hash and shape. All digits are alike."""
    word = re.sub(r"\d", "0", word)
    shape = next(number for number, shape in enumerate(_SHAPES) if shape.fullmatch(word))
    return zlib.crc32(word.encode(errors="replace")), shape


def spell(words: Sequence[str], letters_only: bool) -> Tensor:
    """Words × characters, with a space at each end and in place of what the alphabet lacks."""
    spelled = b"".join(_characters(word, letters_only) for word in words)
    return torch.frombuffer(bytearray(spelled), dtype=torch.uint8).view(len(words), -1).long()


@lru_cache(maxsize=100_000)
def _characters(word: str, letters_only: bool) -> bytes:
    if len(word) > LONGEST_WORD:
        word = word[: LONGEST_WORD // 2] + word[-LONGEST_WORD // 2 :]
    codes = word.encode("ascii", errors="replace")
    if letters_only:
        codes = bytes(code - 96 if 97 <= code <= 122 else 0 for code in codes.lower())
    return (b"\0" + codes).ljust(LONGEST_WORD + 2, b"\0")
