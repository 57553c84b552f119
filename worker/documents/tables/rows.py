"""The printed rows of a document, as tables need them: level, and free of watermarks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from statistics import median

from reviewapp.schema.readings import CellReading, DocumentText
from reviewapp.schema.values import MAX_LENGTH, clean_text
from reviewapp.schema.values.amounts import format_amount, format_number
from worker.documents.tables.vocabulary import caption_meanings
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token
from worker.text import reading_order

PROVEN = 0.97  # the trust in a figure that is part of a sum that holds
WATERMARK_HEIGHT = 2.6  # in line heights
_DECIMALS = re.compile(r"\d[.,]\d{1,4}(?!\d)")
_WORD = re.compile(r"[^\W\d_]{2}|[\u3040-\u9fff]")


@dataclass(slots=True, eq=False)
class Piece:
    """A token in its row. Lengths are in the document's usual line height."""

    token: Token
    text: str
    left: float
    right: float
    middle: float
    run: int
    number: Decimal | None
    is_money: bool = False

    @property
    def is_word(self) -> bool:
        return self.token.shape == Shape.WORD and bool(_WORD.search(self.text))

    @property
    def value(self) -> Decimal:
        return self.number or Decimal(0)


@dataclass(eq=False)
class Row:
    page: int
    pieces: list[Piece]  # from left to right
    index: int = 0
    money: list[Piece] = field(default_factory=list)

    @cached_property
    def middle(self) -> float:
        return median(piece.middle for piece in self.pieces)

    @cached_property
    def runs(self) -> list[list[Piece]]:
        return [list(run) for _, run in groupby(self.pieces, lambda piece: piece.run)]

    @cached_property
    def figures(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.number is not None]

    @cached_property
    def meanings(self) -> set[str]:
        return caption_meanings(text_of(self.pieces))


def overlap(left: float, right: float, pieces: Sequence[Piece]) -> float:
    """How much of the pieces lies between two edges; if none, the distance, as a negative."""
    return min(right, pieces[-1].right) - max(left, pieces[0].left)


def distance(upper: Row, lower: Row) -> float:
    return lower.middle - upper.middle if upper.page == lower.page else float("inf")


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(p.text if p.token.offset else " " + p.text for p in pieces).strip()


def cell(value: str | None, pieces: Sequence[Piece], trust: float) -> CellReading:
    words = list(dict.fromkeys(word for piece in pieces for word in piece.token.words))
    return CellReading(value, trust * min((p.token.score for p in pieces), default=1.0), words)


def text_cell(pieces: Sequence[Piece], trust: float) -> CellReading:
    text = clean_text(text_of(pieces))[:MAX_LENGTH].strip(" :")
    return cell(text if text.strip("-") else None, pieces, trust)


def amount_cell(value: Decimal | None, piece: Piece | None, trust: float) -> CellReading:
    return _figure_cell(None if value is None else format_amount(value), piece, trust)


def number_cell(value: Decimal | None, piece: Piece | None, trust: float) -> CellReading:
    return _figure_cell(None if value is None else format_number(value), piece, trust)


def _figure_cell(value: str | None, piece: Piece | None, trust: float) -> CellReading:
    """Once a sum has proven a figure, OCR's doubt about it no longer counts."""
    read = cell(value, [piece] if piece else [], trust)
    return replace(read, confidence=trust) if trust >= PROVEN else read


def printed_rows(text: DocumentText, tokens: list[Token]) -> list[Row]:
    if not tokens:
        return []
    # One unit for all pages, so that a column has the same place on each.
    height = max(median(word.box[3] - word.box[1] for word in text.words), 1e-4)
    rows = []
    for page, own in groupby(tokens, lambda token: token.segment.page):
        width, length = text.page_sizes[page]
        pieces, has_watermark = [], False
        for token in own:
            _, top, _, bottom = text.words[token.words[0]].box
            if bottom - top > WATERMARK_HEIGHT * height and token.shape == Shape.WORD:
                has_watermark = True
            else:
                pieces.append(_piece(token, text, width / length / height, 1 / height))
        levels = _level_again(pieces) if has_watermark else _as_read(pieces)
        rows += [Row(page, _whole_figures(_without_overprint(level))) for level in levels]
    has_cents = sum(bool(_DECIMALS.search(p.text)) for row in rows for p in row.figures) > 2
    for index, row in enumerate(rows):
        for piece in row.figures:
            piece.is_money = (
                piece.token.shape == Shape.AMOUNT
                or bool(_DECIMALS.search(piece.text))
                or (not has_cents and len(piece.text) < 8 and piece is row.figures[-1])
            )
        row.index, row.money = index, [piece for piece in row.figures if piece.is_money]
    return rows


def _piece(token: Token, text: DocumentText, across: float, down: float) -> Piece:
    first, last = text.words[token.words[0]], text.words[token.words[-1]]
    left, right = first.box[0], last.box[2]
    if first is last:  # a word may hold several tokens
        letter = (right - left) / max(len(first.text), 1)
        left += letter * token.offset
        right = left + letter * len(token.text)
    middle = (first.box[1] + first.box[3]) / 2 * down
    return Piece(token, token.text, left * across, right * across, middle, first.line, token.amount)


def _as_read(pieces: list[Piece]) -> list[list[Piece]]:
    pieces.sort(key=lambda piece: (piece.token.words[0], piece.token.offset))
    return [list(row) for _, row in groupby(pieces, lambda piece: piece.token.segment.row)]


def _level_again(pieces: list[Piece]) -> list[list[Piece]]:
    """A watermark is level with many rows, and so has joined some and broken others."""
    pieces.sort(key=lambda piece: (piece.token.words[0], piece.token.offset))
    runs = {str(number): list(run) for number, run in groupby(pieces, lambda piece: piece.run)}
    boxes = [
        [reading_order.Piece(key, (p.left, p.middle - 0.5, p.right, p.middle + 0.5)) for p in run]
        for key, run in runs.items()
    ]
    return [[p for run in row for p in runs[run[0].text]] for row in reading_order.rows(boxes)]


def _without_overprint(pieces: list[Piece]) -> list[Piece]:
    """A footer or a stamp that is printed across the cells of a row is no part of it."""
    runs: list[list[Piece]] = []
    for piece in pieces:
        last = runs[-1][-1] if runs else None
        if last and last.run == piece.run and (piece.token.offset or piece.left > last.right - 0.5):
            runs[-1].append(piece)
        else:
            runs.append([piece])

    def covers_others(run: list[Piece]) -> bool:
        return sum(overlap(run[0].left, run[-1].right, other) > 1 for other in runs) > 2

    kept = [run for run in runs if any(p.number is not None for p in run) or not covers_others(run)]
    return [piece for run in kept for piece in run] or pieces


def _whole_figures(pieces: list[Piece]) -> list[Piece]:
    """A price such as 3,3333 arrives as two tokens, since the tagger reads no such amounts."""
    joined: list[Piece] = []
    for piece in pieces:
        last = joined[-1] if joined and piece.token.offset else None
        if last and re.fullmatch(r"-?\d[\d.]{0,8},\d{1,6}", both := last.text + piece.text):
            last.text, last.right = both, piece.right
            last.number = Decimal(both.replace(".", "").replace(",", "."))
        else:
            joined.append(piece)
    return joined
