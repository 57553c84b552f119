"""The line items of an invoice or a receipt."""

import re
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal

from reviewapp.schema.readings import RowReading
from worker.documents.tables.headers import Header
from worker.documents.tables.line_amounts import SUM_CAPTIONS, Entry, choose_amounts, factors
from worker.documents.tables.rows import (
    PROVEN,
    Piece,
    Row,
    amount_cell,
    number_cell,
    text_cell,
    text_of,
)
from worker.documents.tables.wrapping import wrapped_rows

# How far a cell is trusted where only its own row's arithmetic holds, and where none does.
MULTIPLIES, UNPROVEN = 0.8, 0.45
WRAPPED_TEXT = 0.94  # no sum shows where a description ends
_NOTE = re.compile(
    r"[•*]|[^:]{2,40}: ?\S*\d|[^\W\d][\w.-]* ?: \S"
)  # "GTIN: 4012345", under a description
_TIMES = re.compile(r"[x×*@à]|pcs?|ea|stk?|kg|pc\.", re.IGNORECASE)
_CODE = re.compile(r"\S*\d\S*")
_COUNT = re.compile(r"(\d{1,3}) ?[x×]?", re.IGNORECASE)


def read_lines(
    rows: list[Row], headers: list[Header], totals: Collection[Decimal], is_credit: bool
) -> tuple[list[RowReading], set[Row]]:
    """The lines, and the printed rows that they take up."""
    choice = choose_amounts(rows, headers, totals)
    if choice is None:
        return [], set()
    entries = {entry.row: entry for entry in choice.entries}
    in_header = {index for header in headers for index in range(header.first, header.last + 1)}

    def is_free(row: Row) -> bool:
        return row.index not in in_header and not (
            row.money and row.meanings & {"carried", *SUM_CAPTIONS}
        )

    # Some tills print the figures first and the name under them.
    first = choice.entries[0].row
    is_name_above = first.index > 0 and is_free(rows[first.index - 1])

    def starts_above(row: Row) -> bool:
        return is_name_above and not _has_name(row, entries[row])

    blocks = wrapped_rows(rows, list(entries), is_free, starts_above)
    sign = -1 if is_credit and sum(entry.amount for entry in choice.entries) > 0 else 1
    lines = [
        _line(entry, block, sign, choice.adds_up)
        for entry, block in zip(choice.entries, blocks, strict=True)
    ]
    return lines, set(entries)


def _line(entry: Entry, block: list[Row], sign: int, adds_up: bool) -> RowReading:
    quantity, price, is_proven = _quantity_and_price(entry, block)
    used = [piece for piece in (quantity, price, entry.piece) if piece]
    parts = _description(entry, block, used)
    trust = PROVEN if adds_up else MULTIPLIES if is_proven else UNPROVEN
    count = _count(quantity) if quantity else None
    unit_price = price.value * (sign if (count or 0) >= 0 else 1) if price else None
    factor_trust = max(trust, PROVEN) if is_proven else trust * (MULTIPLIES if price else 1)
    text_trust = trust * (UNPROVEN if not parts else WRAPPED_TEXT if len(parts) > 1 else 1)
    return RowReading(
        {
            "description": text_cell([piece for part in parts for piece in part], text_trust),
            "quantity": number_cell(count, quantity, factor_trust),
            "unit_price": amount_cell(unit_price, price, factor_trust),
            "amount": amount_cell(sign * entry.amount, entry.piece, trust),
        }
    )


def _count(piece: Piece) -> Decimal:
    if piece.token.is_ambiguous and piece.value % 1000 == 0:  # "2,000" is two, to three places
        return piece.value / 1000
    found = _COUNT.fullmatch(piece.text)
    return Decimal(found[1]) if found else piece.value


def _quantity_and_price(entry: Entry, block: list[Row]) -> tuple[Piece | None, Piece | None, bool]:
    """The third value says whether their product is the amount."""
    header = entry.header
    near = sorted(block, key=lambda row: abs(row.index - entry.row.index - 0.1))[:3]

    def role(piece: Piece) -> str | None:
        return header.role_of(piece) if header else None

    def fit(pair: tuple[Piece, Piece]) -> tuple[int, ...]:
        quantity, price = pair
        named = (role(quantity) == "quantity") + (role(price) == "price")
        named -= role(quantity) == "code"
        is_whole, is_first = quantity.value % 1 == 0, quantity.left < price.left
        is_each = price.value == entry.amount
        is_count = not quantity.is_money
        return named == 2, is_each and is_count, named, is_count, is_whole, is_first

    figures = [[p for p in row.figures if p is not entry.piece] for row in near]
    for own in figures:
        if pairs := factors(own, entry.amount):
            quantity, price = max(pairs, key=fit)
            if role(quantity) != "code" or not (header and header.has("quantity")):
                return quantity, price, True
    everything = [piece for own in figures for piece in own]
    counts = [piece for piece in everything if role(piece) == "quantity"]
    prices = [p for p in everything if role(p) == "price" and p.is_money]
    if not (header and header.has("quantity", "code")):
        pieces = [piece for piece in entry.row.pieces if any(map(str.isalnum, piece.text))]
        counts = [p for p in pieces[:1] if p is not entry.piece and _COUNT.fullmatch(p.text)]
        prices = prices or [p for p in figures[0] if p.is_money and counts]
    count, each = next(iter(counts), None), next(iter(prices), None)
    return count, each, bool(count and each and _count(count) * each.value == entry.amount)


def _has_name(row: Row, entry: Entry) -> bool:
    words = _text(row, entry, [entry.piece])
    return sum(len(p.text) for p in words if p.is_word and not _TIMES.fullmatch(p.text)) > 2


def _description(entry: Entry, block: list[Row], used: list[Piece]) -> list[list[Piece]]:
    """Its pieces, row by row."""
    named = [row for row in block if _has_name(row, entry)]
    if not named:
        part = _text(entry.row, entry, used) or _text(entry.row, replace(entry, header=None), used)
        return [part] if part else []
    holding = [row for row in named if any(piece in row.pieces for piece in used)]
    above = [row for row in named if row.index <= entry.row.index]
    has_column = bool(entry.header and entry.header.has("description"))
    main = (holding if has_column else []) or above[-1:] or named
    return _wrapped(entry, block, main[0], used) if has_column else [_text(main[0], entry, used)]


def _wrapped(entry: Entry, block: list[Row], main: Row, used: list[Piece]) -> list[list[Piece]]:
    """Only under a heading. With no columns to go by, a row with no price may be anything."""
    parts = [_text(main, entry, used)]
    for row in reversed(block[: block.index(main)]):
        if (part := _text(row, entry, used)) and abs(part[0].left - parts[0][0].left) < 0.5:
            parts.insert(0, part)
    for row in block[block.index(main) + 1 :]:
        part = _text(row, entry, used)
        is_other_text = len(row.runs) > 3 and not row.figures
        if is_other_text or (
            part and _NOTE.match(text_of(row.pieces[row.pieces.index(part[0]) :]))
        ):
            break
        if part and (_has_name(row, entry) or not any(piece in row.pieces for piece in used)):
            parts.append(part)
    parts = [part for part in parts if part]
    has_code = entry.header and any(column.has_code for column in entry.header.columns)
    return parts[1:] if has_code and parts[1:] and _CODE.fullmatch(text_of(parts[0])) else parts


def _text(row: Row, entry: Entry, used: list[Piece]) -> list[Piece]:
    header = entry.header
    wanted = [c for c in header.columns if c.role == "description"] if header else []
    if header and wanted:
        pieces = header.under(row, wanted)
    else:
        runs = [run for run in row.runs if any(piece.is_word for piece in run)]
        runs = [run for run in runs if run[0].left < entry.piece.left] or runs
        # Without headings, the longest text is the description, and its close neighbours.
        longest = max(runs, key=lambda run: sum(len(p.text) for p in run if p.is_word), default=[])
        pieces = [p for run in runs if run is longest or not _has_figure(run) for p in run]
    # The description ends where the figures begin.
    start = next((at for at, piece in enumerate(pieces) if piece.is_word), 0)
    end = next((at for at, p in enumerate(pieces) if at > start and p in used), len(pieces))
    lead = max((at + 1 for at, piece in enumerate(pieces[:start]) if piece in used), default=0)
    pieces = [piece for piece in pieces[lead:end] if piece not in used]
    while pieces and (pieces[-1].text in "@×*$€£" or pieces[-1].text == "x"):
        pieces.pop()
    return pieces[1:] if pieces and lead and pieces[0].text in "xX×*" else pieces


def _has_figure(run: list[Piece]) -> bool:
    return any(piece.is_money or piece.token.percent is not None for piece in run)
