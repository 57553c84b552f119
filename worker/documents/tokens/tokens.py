"""The units that the tagger reads. A date, an amount or an IBAN is always one token."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from reviewapp.schema.errors import AmbiguousValue, InvalidValue
from reviewapp.schema.fields import DateOrder
from reviewapp.schema.readings import Box, DocumentText
from reviewapp.schema.values.amounts import decimal_mark_of, parse_amount
from reviewapp.schema.values.currencies import (
    SIGNS,
    THREE_DECIMALS,
    currency_marks,
    without_currency,
)
from reviewapp.schema.values.dates import date_readings, dates_by_order
from reviewapp.schema.values.letters import narrow
from worker.documents.tokens.ibans import unwrap_ibans
from worker.documents.tokens.patterns import Shape, mend_digits, split
from worker.documents.tokens.segments import Segment, arrange, union, word_boxes

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_HAS_CENTS = re.compile(r"[.,]\d\d(?!\d)")
_SPACED = re.compile(r"\W?\d{1,3}(?:\s\d{3}){1,2}")
_THREE_DECIMALS = re.compile(r"\W?\d+[.,]\d{3}")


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
    percent: Decimal | None = None
    dates: tuple[date, ...] = ()  # every reading, with the one that best fits the page first
    date_by_order: dict[DateOrder, date] = field(default_factory=dict)


def tokenize(text: DocumentText) -> list[Token]:
    boxes = word_boxes(text)
    segments = arrange(text, boxes)
    unwrap_ibans(segments, text.words)
    tokens = [token for segment in segments for token in _cut(segment, text, boxes)]
    _read_numbers(tokens)
    _read_dates(tokens)
    return tokens


def join(tokens: list[Token]) -> str:
    """The text as printed."""
    return "".join(token.text if token.offset else " " + token.text for token in tokens).strip()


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


def _figures(token: Token) -> str:
    return mend_digits(narrow(token.text))


def _read_numbers(tokens: list[Token]) -> None:
    amounts = [_figures(token) for token in tokens if token.shape == Shape.AMOUNT]
    codes = [
        m
        for t in tokens
        if t.shape == Shape.WORD and t.text.isupper()
        for m in currency_marks(t.text)
    ]
    mark = decimal_mark_of(amounts + codes)
    has_cents = sum(bool(_HAS_CENTS.search(amount)) for amount in amounts) > 2
    currencies = {SIGNS.get(each, each) for each in codes + currency_marks(" ".join(amounts))}
    for token in tokens:
        # Whether "145 200" or "0.500" looks like money depends on the other amounts.
        if token.shape == Shape.NUMBER and (
            (not has_cents and _SPACED.fullmatch(token.text))
            or (currencies & THREE_DECIMALS and _THREE_DECIMALS.fullmatch(token.text))
        ):
            token.shape = Shape.AMOUNT
        if token.shape in (Shape.AMOUNT, Shape.NUMBER):
            _read_amount(token, mark)
        elif token.shape == Shape.PERCENT:
            token.percent = Decimal(_figures(token).strip("% ").replace(",", "."))


def _read_dates(tokens: list[Token]) -> None:
    for token in tokens:
        is_compact = token.shape == Shape.NUMBER and len(token.text) == 8 and token.text.isdecimal()
        if token.shape == Shape.DATE or (is_compact and date_readings(token.text)):
            token.date_by_order = dates_by_order(_figures(token))
    dated = [token for token in tokens if token.date_by_order]
    printed = [token.date_by_order for token in dated if token.shape == Shape.DATE]

    def misfit(order: DateOrder) -> tuple[int, int]:
        days = [each[order] for each in printed if order in each]
        return len(printed) - len(days), (max(days) - min(days)).days // 62 if days else 0

    orders = sorted(_ORDERS, key=misfit)
    for token in dated:
        readings = (token.date_by_order[o] for o in orders if o in token.date_by_order)
        token.dates = tuple(dict.fromkeys(readings))


def _read_amount(token: Token, decimal_mark: str | None) -> None:
    printed = _figures(token)
    # These two signs change how the figures beside them are read: "¥1,200-" and "12€50".
    if not re.fullmatch(r"¥[\d,]+-|[\d ]+€\d\d", printed):
        printed = without_currency(printed)
    printed = re.sub(r" ?([.,]) ?(?=\d)", r"\1", printed)
    try:
        token.amount = parse_amount(printed, decimal_mark)
    except AmbiguousValue:
        # Prices with three decimals are rare, so thousands are the better guess.
        token.amount = parse_amount(printed, "," if "." in printed else ".")
        token.is_ambiguous = True
    except InvalidValue:
        token.shape = Shape.WORD
