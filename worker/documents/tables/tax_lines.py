"""The tax at each rate: figures of which one is that share of another."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, permutations

from reviewapp.schema.arithmetic import CENT
from reviewapp.schema.readings import RowReading
from worker.documents.tables.headers import Header, header_above
from worker.documents.tables.rows import PROVEN, Piece, Row, amount_cell, number_cell

HIGHEST_RATE = 28
MOST_FIGURES = 7
MOST_CANDIDATES = 10
# By how many proofs a row has: its own product, and the sum of the tax.
TRUST = (0.4, 0.8, PROVEN)


@dataclass(frozen=True, slots=True)
class TaxLine:
    rate: Piece
    tax: Piece
    net: Decimal | None = None
    net_piece: Piece | None = None  # None if the net is the printed gross less the tax


def read_tax_lines(
    rows: list[Row],
    headers: list[Header],
    line_rows: Collection[Row],
    tax: Decimal | None,
    is_credit: bool,
) -> list[RowReading]:
    """`tax` is all of the tax, as the tagger read it."""
    others = [row for row in rows if row not in line_rows]
    money = [piece for row in others for piece in row.money]
    found: dict[tuple[Decimal, Decimal], TaxLine] = {}
    for row in others:
        if line := _in_row(row, rows, header_above(headers, row), money):
            key = _rate(line.rate), abs(line.tax.value)
            # Two authorities may levy the same tax, and then stand in neighbouring rows.
            is_twin = key in found and found[key].tax in rows[row.index - 1].pieces
            if is_twin and tax and 2 * key[1] <= abs(tax):
                found[-key[0], key[1]] = line
            elif key not in found or (line.net_piece and not found[key].net_piece):
                found[key] = line
    candidates = list(found.values())[:MOST_CANDIDATES]
    agreeing = _adding_up(candidates, tax) or _single_rate(rows, money, tax)
    lines = agreeing or [line for line in candidates if line.net is not None]
    sign = -1 if is_credit and sum(line.net or line.tax.value for line in lines) > 0 else 1
    return [_reading(line, sign, bool(agreeing)) for line in lines]


def _rate(piece: Piece) -> Decimal:
    return piece.value if piece.token.percent is None else piece.token.percent


def _is_share(rate: Decimal, net: Decimal, tax: Decimal) -> bool:
    slack = 1 if net % 1 == tax % 1 == 0 and abs(tax) > 20 else 2 * CENT
    return bool(net) and abs(abs(net) * rate / 100 - abs(tax)) <= slack


def _in_row(row: Row, rows: list[Row], header: Header | None, money: list[Piece]) -> TaxLine | None:
    if not row.money or "discount" in row.meanings:
        return None
    nearby = rows[max(row.index - 5, 0) : row.index + 1]
    is_about_tax = any("tax" in each.meanings for each in nearby)
    percents = [p for p in row.pieces if p.token.percent is not None and _rate(p) <= HIGHEST_RATE]
    bare = [p for p in row.figures if 0 <= p.value <= HIGHEST_RATE and is_about_tax]
    figures = row.money[-MOST_FIGURES:]
    for rate in (percents or bare)[:MOST_FIGURES]:
        lines = list(_with_rate(rate, [piece for piece in figures if piece is not rate]))
        # At no tax, any two figures fit, so the heading or the caption has to say so.
        is_named = "tax" in row.meanings or bool(header and header.role_of(rate) == "tax")
        if lines and (_rate(rate) or is_named):
            return lines[0]
    if not percents or "tax" not in row.meanings or not _rate(percents[0]):
        return None
    tax = next((piece for piece in figures if piece.left > percents[0].left), figures[-1])
    net = next(
        (p for p in reversed(money) if _is_share(_rate(percents[0]), p.value, tax.value)), None
    )
    return TaxLine(percents[0], tax, net.value if net else None, net)


def _with_rate(rate: Piece, figures: list[Piece]) -> Iterator[TaxLine]:
    pairs = [
        (a, b) for a, b in permutations(figures[::-1], 2) if bool(b.value) == bool(_rate(rate))
    ]
    for net, tax in pairs:
        if _is_share(_rate(rate), net.value, tax.value):
            yield TaxLine(rate, tax, net.value, net)
    for gross, tax in pairs:
        if _is_share(_rate(rate), gross.value - tax.value, tax.value):
            yield TaxLine(rate, tax, gross.value - tax.value)


def _adding_up(lines: list[TaxLine], tax: Decimal | None) -> list[TaxLine]:
    """The most lines whose tax is the document's."""
    subsets = (some for count in range(len(lines), 0, -1) for some in combinations(lines, count))
    for some in subsets if tax is not None else ():
        if (
            abs(abs(sum((line.tax.value for line in some), Decimal(0))) - abs(tax or Decimal(0)))
            <= CENT
        ):
            return list(some)
    return []


def _single_rate(rows: list[Row], money: list[Piece], tax: Decimal | None) -> list[TaxLine]:
    """The rate may be printed elsewhere than the tax, as on each line item."""
    levied = next((piece for piece in money if tax and abs(piece.value) == abs(tax)), None)
    rates = {_rate(p): p for row in rows for p in row.pieces if p.token.percent}
    return [
        TaxLine(piece, levied, net.value, net)
        for rate, piece in list(rates.items())[:MOST_CANDIDATES]
        for net in money
        if levied and rate <= HIGHEST_RATE and _is_share(rate, net.value, levied.value)
    ][:1]


def _reading(line: TaxLine, sign: int, adds_up: bool) -> RowReading:
    trust = TRUST[adds_up + (line.net is not None)]
    net = None if line.net is None else sign * line.net
    return RowReading(
        {
            "rate": number_cell(_rate(line.rate), line.rate, trust),
            "net": amount_cell(net, line.net_piece, trust),
            "tax": amount_cell(sign * line.tax.value, line.tax, trust),
        }
    )
