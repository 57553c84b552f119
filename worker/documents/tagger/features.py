"""What each token looks like and where it stands, as small whole numbers."""

import re
from bisect import bisect
from collections import Counter
from itertools import groupby

import numpy as np

from reviewapp.schema.values import fold
from worker.documents.tagger import amount_features
from worker.documents.tokens.segments import Segment, union
from worker.documents.tokens.tokens import Token

LEVELS = 16
TRAITS = 20 + 11 + amount_features.TRAITS
_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 30, 45)
_GAPS = (-0.1, 0.15, 0.4, 0.8, 1.4, 2.5, 5, 12)
_SITE = re.compile(r"(?:www\.|@|//)(?:www\.)?([\w-]+)|([\w-]+)\.(?:com|net|org)\b", re.IGNORECASE)


def traits_of(tokens: list[Token]) -> np.ndarray:
    """One row for each token, with values below LEVELS."""
    segments = list(dict.fromkeys(token.segment for token in tokens))
    places = _segment_traits(segments)
    folded = [fold(token.text) for token in tokens]
    repeats = Counter(folded)
    sites = " ".join({fold(a or b) for s in segments for a, b in _SITE.findall(s.text)})
    days = sorted({token.dates[0] for token in tokens if token.dates})
    day_counts = Counter(token.dates[:1] for token in tokens)
    rows = []
    for segment, group in groupby(zip(tokens, folded, strict=True), lambda pair: pair[0].segment):
        members = list(group)
        for place, (token, word) in enumerate(members):
            rows.append(
                (
                    *places[segment],
                    token.shape,
                    bool(token.offset),
                    min(place, 6),
                    min(len(members) - 1 - place, 6),
                    bisect(_COUNTS, len(word)),
                    min(repeats[word], 4),
                    len(word) > 2 and word in sites,
                    bisect((0.6, 0.8), token.score),
                    1 + min(bisect(days, token.dates[0]) - 1, 3) if token.dates else 0,
                    1 + min(len(days) - bisect(days, token.dates[0]), 3) if token.dates else 0,
                    min(day_counts[token.dates[:1]], 3) if token.dates else 0,
                )
            )
    return np.hstack([np.array(rows, dtype=np.int64), amount_features.amount_traits(tokens)])


def _segment_traits(segments: list[Segment]) -> dict[Segment, tuple[int, ...]]:
    traits: dict[Segment, tuple[int, ...]] = {}
    repeats = Counter(fold(segment.text) for segment in segments)
    first_page, last_page = segments[0].page, segments[-1].page
    for page, group in groupby(segments, lambda segment: segment.page):
        members = list(group)
        left, top, right, bottom = union([segment.box for segment in members])
        width, height = max(right - left, 1e-6), max(bottom - top, 1e-6)
        rows = sorted({segment.row for segment in members})
        # Specks and stray figures above a letterhead do not count as its first lines.
        worded = sorted({s.row for s in members if sum(map(str.isalpha, s.text)) > 2})
        sizes = sorted(segment.box[3] - segment.box[1] for segment in members)
        for segment in members:
            x0, y0, x1, y1 = segment.box
            traits[segment] = (
                (page == first_page) + 2 * (page == last_page),
                bisect((15, 22, 30, 40, 55), width),
                int(11.9 * (x0 - left) / width),
                int(11.9 * (x1 - left) / width),
                bisect((0.03, 0.07, 0.15, 0.3), abs((x0 + x1 - left - right) / 2 / width)),
                int(11.9 * (y0 - top) / height),
                bisect(_COUNTS, segment.row - rows[0]),
                bisect(_COUNTS, bisect(worded, segment.row)),
                bisect(_COUNTS, rows[-1] - segment.row),
                bisect((0.7, 0.87, 1.15, 1.4, 1.8, 2.5), y1 - y0),
                min(len(sizes) - bisect(sizes, 1.05 * (y1 - y0)), 4),
                1 + bisect(_GAPS, y0 - segment.above.box[3]) if segment.above else 0,
                1 + bisect(_GAPS, segment.below.box[1] - y1) if segment.below else 0,
                1 + bisect(_GAPS, x0 - segment.left.box[2]) if segment.left else 0,
                1 + bisect(_GAPS, segment.right.box[0] - x1) if segment.right else 0,
                min(segment.place_in_block, 6) + 7 * segment.ends_block,
                min(repeats[fold(segment.text)], 3),
                _likeness(segment, segment.above),
                _likeness(segment, segment.below),
                bisect(_COUNTS, sum(map(str.isalpha, segment.text))),
            )
    return traits


def _likeness(segment: Segment, other: Segment | None) -> int:
    """The lines of one name or address share their size and their case."""
    if other is None:
        return 0
    ratio = (other.box[3] - other.box[1]) / max(segment.box[3] - segment.box[1], 1e-6)
    same_case = segment.text.isupper() == other.text.isupper()
    return 1 + bisect((0.55, 0.8, 1.25, 1.8), ratio) + 5 * same_case
