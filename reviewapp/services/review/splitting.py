"""Working out the parts of a file that holds several documents, so that none is left behind."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from reviewapp.models import Item
from reviewapp.schema.readings import Box, Word
from reviewapp.services.common.errors import Conflict, Refused

MOST_STRAY_WORDS = 5  # outside every box; more could be a document
MOST_PARTS = 200


class Part(NamedTuple):
    pages: list[int]
    box: Box | None


class TextLeftOut(Conflict):
    """Some of a page's text is in no part, and the person has not said that this is meant."""


def parts_of(
    item: Item, starts: Collection[int], boxes: Mapping[int, Sequence[Box]], drop_rest: bool = False
) -> list[Part]:
    """Each box is a part. Other pages run on from the page before, unless they start a part."""
    if (einvoice := item.reading.content.einvoice) and einvoice.is_drawn:
        raise Refused("This file is the XML of one e-invoice, so it cannot be split.")
    if not all(0 <= page < item.pages for page in (*starts, *boxes)):
        raise Refused(f"Choose pages from 1 to {item.pages}.")
    parts: list[Part] = []
    for page in range(item.pages):
        if boxes.get(page):
            parts += [Part([page], box) for box in dict.fromkeys(boxes[page])]
        elif page in starts or not parts or parts[-1].box:
            parts.append(Part([page], None))
        else:
            parts[-1].pages.append(page)
    if not 2 <= len(parts) <= MOST_PARTS:
        raise Refused(
            f"A split needs 2 to {MOST_PARTS} parts. Draw a box around each document"
            + (", or mark the pages on which a new one starts." if item.pages > 1 else ".")
        )
    for page, drawn in boxes.items():
        if not all(0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1 for box in drawn):
            raise Refused(f"A box on page {page + 1} is not on the page.")
        words = [word for word in item.reading.content.text.words if word.page == page]
        stray = [word.text for word in words if not any(_is_in(word, box) for box in drawn)]
        if len(stray) > MOST_STRAY_WORDS and not drop_rest:
            raise TextLeftOut(
                f"{len(stray)} words on page {page + 1} are in no box, starting with "
                f"“{' '.join(stray[:8])}”. They could be another document."
            )
    return parts


def _is_in(word: Word, box: Box) -> bool:
    left, top, right, bottom = word.box
    return box[0] <= (left + right) / 2 <= box[2] and box[1] <= (top + bottom) / 2 <= box[3]
