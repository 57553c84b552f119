"""Notices a file that holds several documents, by reading its parts one at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby

from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.readings import DocumentText, Word
from reviewapp.schema.values import fold
from worker.documents.fields.remembering import for_latest
from worker.documents.tagger.candidates import tag
from worker.documents.tagger.model import loaded
from worker.documents.tagger.windows import windows_of
from worker.documents.tokens.segments import word_boxes
from worker.documents.tokens.tokens import tokenize

_FIELDS = [DOCUMENT_FIELDS[name] for name in ("vendor", "invoice_number", "date", "total")]
FEWEST_WORDS = 6
SURE = 0.4
_TITLE = re.compile(
    r"\b(?:inv|invoice|receipt|credit|\w*rechnung(?:snummer|snr)?|gutschrift|factu\w+|avoir)\b",
    re.I,
)
# The least clear strip between two documents on a page, in line heights: side by side, stacked.
_GUTTERS = (1.5, 2.5)


@dataclass(frozen=True, slots=True)
class _Part:
    found: dict[str, str]
    letters: str
    is_titled: bool  # it calls itself an invoice, at its top or beside its number

    @property
    def is_headed(self) -> bool:
        return self.is_titled and "date" in self.found

    @property
    def is_whole(self) -> bool:
        return self.found.keys() >= {"vendor", "date", "total"}


@for_latest(documents=10_000)
def holds_several(text: DocumentText) -> bool:
    return any(_has_differing_parts(split, text) for split in _splits(text))


def _has_differing_parts(split: list[list[Word]], text: DocumentText) -> bool:
    """Most cuts take off a mere heading or footer, and the largest part then need not be read."""
    large_enough = [words for words in split if len(words) >= FEWEST_WORDS]
    largest = max(large_enough, key=len, default=[])
    others = [None if words is largest else _read(words, text) for words in large_enough]
    if not any(part.is_headed or part.is_whole for part in others if part):
        return False
    parts = [part or _read(largest, text) for part in others]
    return any(_differ(first, second) for first, second in combinations(parts, 2))


def _differ(first: _Part, second: _Part) -> bool:
    """Pages of one invoice share its number, and a card slip shares its receipt's total."""
    numbers = first.found.get("invoice_number"), second.found.get("invoice_number")
    if any(n and len(n) > 3 and n in first.letters and n in second.letters for n in numbers):
        return False
    if first.is_headed and second.is_headed and numbers[0] != numbers[1]:
        return True
    are_whole = first.is_whole and second.is_whole
    # The halves of one bill may each show a total, but one half then repeats the other's.
    return are_whole and not (
        first.found["total"] in second.letters or second.found["total"] in first.letters
    )


def _read(words: list[Word], text: DocumentText) -> _Part:
    tokens = tokenize(DocumentText(words, text.page_sizes))
    tagging = tag(loaded(None), tokens, windows_of(tokens), _FIELDS)
    found, is_titled = {}, False
    for spec, (best, *_) in tagging.options.items():
        if best.value and min(best.probability, tagging.role(spec.name)[best.span[0]]) > SURE:
            found[spec.name] = fold(best.value)
            if spec.name == "invoice_number":
                segment = tokens[best.span[0]].segment
                near = [s.text for s in (segment, segment.left, segment.above) if s]
                is_titled = any(map(_TITLE.search, near + [word.text for word in words[:12]]))
    return _Part(found, fold("".join(word.text for word in words)), is_titled)


def _splits(text: DocumentText) -> Iterator[list[list[Word]]]:
    """The ways to cut the file: into its pages, and each scanned page along its widest gaps."""
    pages = [list(words) for _, words in groupby(text.words, lambda word: word.page)]
    if len(pages) > 1:
        yield pages
    for words in pages:
        boxes = word_boxes(DocumentText(words, text.page_sizes))
        for axis, least in enumerate(_GUTTERS):
            extents = sorted((box[axis], box[axis + 2]) for box in boxes)
            gaps, reach = [], extents[0][1]
            for passed, (start, end) in enumerate(extents):
                if start - reach > least and FEWEST_WORDS <= passed <= len(words) - FEWEST_WORDS:
                    gaps.append((start - reach, start))
                reach = max(reach, end)
            for _, cut in sorted(gaps, reverse=True)[: 2 if len(pages) <= 3 else 0]:
                yield [
                    [w for w, box in zip(words, boxes, strict=True) if (box[axis] < cut) == side]
                    for side in (True, False)
                ]
