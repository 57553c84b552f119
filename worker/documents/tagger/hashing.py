"""Hashes of a token's spelling, which stand in for a vocabulary."""

import re
import unicodedata
from functools import lru_cache
from zlib import crc32

from reviewapp.schema.values.currencies import currency_marks
from worker.documents.tokens.patterns import Shape

BUCKETS = 2**15
LONGEST = 28
# Chinese and Japanese words are a character or two long, and no space parts them.
IDEOGRAPHS = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
# OCR often reads these as the plain letter, and Unicode does not take them apart.
_PLAIN_LETTERS = str.maketrans("øłıđð", "olidd")


@lru_cache(maxsize=50_000)
def spelling_hashes(text: str, shape: Shape) -> tuple[int, ...]:
    """Pieces of words let a misread or compound caption resemble the ones that were learned."""
    if shape == Shape.AMOUNT:
        pieces = ["=amount", f"=amount {bool(currency_marks(text))}"]
    elif shape not in (Shape.WORD, Shape.NUMBER):
        pieces = [f"={shape.name}"]
    else:
        plain = unicodedata.normalize("NFKD", text[:LONGEST].casefold()).translate(_PLAIN_LETTERS)
        word = re.sub(r"\d", "0", "".join(filter(str.isalnum, plain)))
        pieces = [f"={word}", f"~{_outline(text)}"]
        if IDEOGRAPHS.search(word):
            pieces += [word[i : i + n] for n in (1, 2) for i in range(len(word) - n + 1)]
        elif any(map(str.isalpha, word)):
            edged = f"<{re.sub('0+', '0', word)}>"
            pieces += [edged[i : i + n] for n in (3, 5) for i in range(len(edged) - n + 1)]
    return tuple(crc32(piece.encode(errors="replace")) % BUCKETS for piece in pieces)


def _outline(text: str) -> str:
    """ "Xx:" for "Total:", and "X-0" for "INV-2041"."""
    classes = "".join(
        "0" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in text
    )
    return re.sub(r"(.)\1+", r"\1", classes)[:6]
