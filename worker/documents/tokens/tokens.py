"""The units that the tagger reads. A date, an amount or an IBAN is always one token."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from reviewapp.schema.errors import AmbiguousValue, InvalidValue
from reviewapp.schema.readings import Box, DocumentText
from reviewapp.schema.values.amounts import decimal_mark_of, parse_amount
from reviewapp.schema.values.dates import date_readings
from worker.documents.tokens.patterns import CURRENCY, Shape, mend_digits, split
from worker.documents.tokens.segments import Segment, arrange, union, word_boxes

_CURRENCY = re.compile(CURRENCY, re.IGNORECASE)


@dataclass(slots=True, eq=False)
class Token:
    text: str
    shape: Shape
    segment: Segment
    box: Box
    words: list[int]  # positions in DocumentText.words
    offset: int  # where the token starts in its first word
    score: float
    amount: Decimal | None = None
    is_ambiguous: bool = False  # "1.234" with nothing to say which mark is the decimal one
    dates: tuple[date, ...] = ()


def tokenize(text: DocumentText) -> list[Token]:
    boxes = word_boxes(text)
    tokens = [t for segment in arrange(text, boxes) for t in _cut(segment, text, boxes)]
    mark = decimal_mark_of(token.text for token in tokens if token.shape == Shape.AMOUNT)
    for token in tokens:
        if token.shape in (Shape.AMOUNT, Shape.NUMBER):
            _read_amount(token, mark)
        if token.shape == Shape.DATE or (token.shape == Shape.NUMBER and len(token.text) == 8):
            token.dates = date_readings(token.text)
    return tokens


def join(tokens: list[Token]) -> str:
    """The text as printed."""
    return "".join(token.text if token.offset else " " + token.text for token in tokens).strip()


def currency_marks(text: str) -> list[str]:
    return [mark.rstrip(".").upper() for mark in _CURRENCY.findall(text)]


def _cut(segment: Segment, text: DocumentText, boxes: list[Box]) -> list[Token]:
    line = ""
    starts: list[int] = []
    for index in segment.words:
        if starts:
            # Two spaces keep a quantity and a price from being read as one grouped number.
            line += " " if text.words[index].line == text.words[index - 1].line else "  "
        starts.append(len(line))
        line += text.words[index].text
    tokens = []
    for start, end, shape in split(line):
        first = bisect_right(starts, start) - 1
        words = segment.words[first : bisect_right(starts, end - 1)]
        box = union([boxes[index] for index in words])
        score = min(text.words[index].score for index in words)
        tokens.append(
            Token(line[start:end], shape, segment, box, words, start - starts[first], score)
        )
    return tokens


def _read_amount(token: Token, decimal_mark: str | None) -> None:
    printed = _CURRENCY.sub(" ", mend_digits(token.text))
    printed = re.sub(r" ?([.,]) ?(?=\d)", r"\1", printed)
    try:
        token.amount = parse_amount(printed, decimal_mark)
    except AmbiguousValue:
        # Prices with three decimals are rare, so thousands are the better guess.
        token.amount = parse_amount(printed, "," if "." in printed else ".")
        token.is_ambiguous = True
    except InvalidValue:
        token.shape = Shape.WORD
