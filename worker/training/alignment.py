"""Finds where a typed answer is printed."""

from bisect import bisect_left, bisect_right
from decimal import Decimal
from itertools import accumulate, combinations

from rapidfuzz import fuzz

from reviewapp.schema.fields import FieldType
from reviewapp.schema.values import fold
from worker.documents.tagger.spans import LONGEST, Span
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

LEAST_LIKENESS = 80
MOST_PLACES = 8
MOST_TERMS = 200


def find_answer(tokens: list[Token], kind: FieldType, answer: str) -> list[Span]:
    """Every place that could be the answer. Training works out which of them is meant."""
    if kind == FieldType.AMOUNT:
        amount = Decimal(answer)
        places = [i for i, token in enumerate(tokens) if token.amount == amount]
        if not places and amount < 0:  # a credit note may be printed without minus signs
            places = [i for i, token in enumerate(tokens) if token.amount == -amount]
        return [(place, place + 1) for place in places]
    if kind == FieldType.DATE:
        return [(i, i + 1) for i, token in enumerate(tokens) if answer in map(str, token.dates)]
    spans = _find_text([fold(token.text) for token in tokens], fold(answer))
    longest = LONGEST if kind == FieldType.TEXT else 1
    return [(start, end) for start, end in spans if end - start <= longest]


def find_terms(tokens: list[Token], answer: str) -> list[int]:
    """Two amounts in neighbouring rows that add up to an answer which is not printed itself."""
    amounts = [(i, t) for i, t in enumerate(tokens) if t.amount and t.shape == Shape.AMOUNT]
    pairs = [
        [i, j]
        for (i, first), (j, second) in combinations(amounts[-MOST_TERMS:], 2)
        if 0 < abs(first.segment.row - second.segment.row) <= 2
        and (first.amount or 0) + (second.amount or 0) == Decimal(answer)
    ]
    return pairs[0] if len(pairs) == 1 else []


def _find_text(words: list[str], answer: str) -> list[Span]:
    """The closest matches, since OCR and typists both make small mistakes."""
    if not answer:
        return []
    edges = list(accumulate(map(len, words), initial=0))
    whole = rest = "".join(words)
    exact = []
    for start, word in enumerate(words):
        if word and whole.startswith(answer, edges[start]):
            end = bisect_left(edges, edges[start] + len(answer))
            if edges[end] == edges[start] + len(answer):
                exact.append((start, end))
    if exact or len(answer) < 6:
        return exact
    likeness: dict[Span, float] = {}
    for _ in range(MOST_PLACES):
        match = fuzz.partial_ratio_alignment(answer, rest, score_cutoff=LEAST_LIKENESS - 5)
        if match is None:
            break
        first, last = bisect_right(edges, match.dest_start) - 1, bisect_left(edges, match.dest_end)
        for start in range(max(0, first - 2), min(first + 3, len(words))):
            for end in range(max(start + 1, last - 2), min(last + 2, len(words)) + 1):
                if words[start] and words[end - 1]:
                    likeness[start, end] = fuzz.ratio(answer, whole[edges[start] : edges[end]])
        rest = rest[: match.dest_start].ljust(match.dest_end) + rest[match.dest_end :]
    best = max([LEAST_LIKENESS, *likeness.values()])
    return [span for span, value in likeness.items() if value >= best]
