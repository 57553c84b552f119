"""The tagger's input: a document cut into parts that attention can afford."""

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch

from reviewapp.schema.values import fold
from worker.documents.tagger.features import traits_of
from worker.documents.tagger.hashing import IDEOGRAPHS, spelling_hashes
from worker.documents.tokens.segments import Segment
from worker.documents.tokens.tokens import Token

MAX_TOKENS = 420
NEIGHBOURS = 9
_DOWN = torch.tensor([-14, -7, -3.6, -2, -0.55, 0.55, 2, 3.6, 7, 14])
_ACROSS = torch.tensor([-12, -4, -1, -1e-3, 1e-3, 1, 4, 12])
RELATIONS = (len(_DOWN) + 1) * (len(_ACROSS) + 1) * 3


@dataclass(frozen=True, slots=True)
class Window:
    positions: torch.Tensor  # of its tokens in the document
    hashes: torch.Tensor
    hash_counts: torch.Tensor
    traits: torch.Tensor
    segments: torch.Tensor
    # Rows of a table that holds the tokens, then the segments, then one row for "nothing".
    neighbours: torch.Tensor
    places: torch.Tensor  # left, right and middle
    values: torch.Tensor  # equal where tokens say the same

    def __len__(self) -> int:
        return len(self.positions)

    def relations(self) -> torch.Tensor:
        """For each pair of tokens, a number below RELATIONS for how one lies to the other."""
        left, right, middle = self.places.T
        down = torch.bucketize((middle - middle[:, None]).contiguous(), _DOWN)
        gap = (left - right[:, None]).clamp(min=0) - (left[:, None] - right).clamp(min=0)
        across = torch.bucketize(gap.contiguous(), _ACROSS)
        together = self.segments == self.segments[:, None]
        tie = torch.where(together, 1, 2 * (self.values == self.values[:, None]))
        return (down * (len(_ACROSS) + 1) + across) * 3 + tie


def windows_of(tokens: list[Token]) -> list[Window]:
    """Every token is in exactly one window. Short pages share one."""
    if not tokens:
        return []
    groups: list[list[int]] = []
    for _, group in groupby(range(len(tokens)), lambda i: tokens[i].segment.page):
        page = sorted(group, key=lambda i: tokens[i].words[0])
        if groups and len(groups[-1]) + len(page) <= MAX_TOKENS:
            groups[-1] += page
        else:
            groups += [
                part.tolist() for part in np.array_split(page, math.ceil(len(page) / MAX_TOKENS))
            ]
    traits = torch.from_numpy(traits_of(tokens)).to(torch.uint8)
    return [_window(sorted(group), tokens, traits) for group in groups]


def _window(positions: list[int], document: list[Token], traits: torch.Tensor) -> Window:
    tokens = [document[position] for position in positions]
    count = len(tokens)
    segments = {s: i for i, s in enumerate(dict.fromkeys(token.segment for token in tokens))}
    nothing = count + len(segments)
    around = {
        segment: [count + segments[s] if s in segments else nothing for s in _around(segment)]
        for segment in segments
    }
    neighbours = [
        [
            *(
                j if 0 <= j < count and tokens[j].segment is token.segment else nothing
                for j in (i - 1, i + 1)
            ),
            *around[token.segment],
        ]
        for i, token in enumerate(tokens)
    ]
    hashes = [spelling_hashes(token.text, token.shape) for token in tokens]
    page_tops, bottom = {}, 0.0
    for page, group in groupby(tokens, lambda token: token.segment.page):
        page_tops[page] = bottom
        bottom += max(token.box[3] for token in group) + 5
    values: dict[object, int] = {}
    return Window(
        torch.tensor(positions),
        torch.tensor([number for numbers in hashes for number in numbers]),
        torch.tensor([len(numbers) for numbers in hashes]),
        traits[positions],
        torch.tensor([segments[token.segment] for token in tokens]),
        torch.tensor(neighbours),
        torch.tensor(
            [
                (t.box[0], t.box[2], page_tops[t.segment.page] + (t.box[1] + t.box[3]) / 2)
                for t in tokens
            ]
        ),
        torch.tensor([values.setdefault(t.amount or fold(t.text), len(values)) for t in tokens]),
    )


def _around(segment: Segment) -> list[Segment | None]:
    beside = [segment.left, segment.right, segment.above, segment.below]
    return [segment, *beside, _caption(segment, "left"), _caption(segment, "above")]


def _caption(segment: Segment, side: str) -> Segment | None:
    """The nearest words to one side, looking past figures and currency signs."""
    other = getattr(segment, side)
    for _ in range(12):
        if other is None or sum(map(str.isalpha, other.text)) > 2 or _is_ideographic(other):
            return other
        other = getattr(other, side)
    return None


def _is_ideographic(segment: Segment) -> bool:
    return len(IDEOGRAPHS.findall(segment.text)) > 1
