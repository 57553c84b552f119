"""Chooses the figures that are a document's line amounts: a stretch of one column that adds up."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate, groupby, pairwise, permutations

from worker.documents.tables.headers import Header, header_above
from worker.documents.tables.rows import Piece, Row, distance, overlap, text_of
from worker.documents.tables.vocabulary import caption_meanings

SUM_CAPTIONS = {"total", "tax", "payment"}
MOST_COLUMNS = 12
MOST_FIGURES = 7  # of one row, that are tried as quantity and price
MOST_STRETCHES = 40
FAR = 9.0  # line heights between two amounts that are probably not of one table


@dataclass(frozen=True, slots=True)
class Entry:
    row: Row
    piece: Piece
    amount: Decimal
    header: Header | None
    is_product: bool
    captions: frozenset[str]

    @property
    def is_sum(self) -> bool:
        return not self.is_product and bool(self.captions & SUM_CAPTIONS)


@dataclass(frozen=True, slots=True)
class Choice:
    entries: list[Entry]
    adds_up: bool
    score: float


def choose_amounts(
    rows: list[Row], headers: list[Header], totals: Collection[Decimal]
) -> Choice | None:
    """`totals` has the sums that the tagger read, without their signs."""
    columns = [[_entry(row, p, headers) for row, p in column] for column in _columns(rows)]
    printed: dict[Decimal, int] = {}  # each captioned sum, and the last row that has it
    for row in rows:
        if row.money and "total" in row.meanings:
            printed |= {abs(piece.value): row.index for piece in row.money}
    choices = [
        _judge(stretch, column, totals, printed, cost)
        for column in columns
        for entries, cost in _variants(column)
        for stretch in _stretches(entries, column, {*totals, *printed})
    ]
    best = max(choices, key=lambda choice: choice.score, default=None)
    return best if best and best.score > 0 else None


def factors(figures: list[Piece], amount: Decimal) -> list[tuple[Piece, Piece]]:
    """The pairs, in both orders, whose product is the amount."""
    pairs = permutations(figures[-MOST_FIGURES:], 2)
    return [(a, b) for a, b in pairs if amount and _is_product(a.value, b.value, amount)]


@lru_cache(maxsize=4096)
def _is_product(quantity: Decimal, price: Decimal, amount: Decimal) -> bool:
    rounding = min(abs(quantity), abs(price), abs(amount)) / 200
    return abs(abs(quantity * price) - abs(amount)) <= Decimal("0.006") + min(rounding, Decimal(1))


def _columns(rows: list[Row]) -> list[list[tuple[Row, Piece]]]:
    """Figures that stand above each other, and, for crooked photos, the last of each row."""
    columns: list[list[tuple[Row, Piece]]] = []
    for row in rows:
        for piece in row.money:
            shared = [
                (overlap(last.left, last.right, [piece]), at)
                for at, (above, last) in enumerate(column[-1] for column in columns)
                if above is not row
            ]
            most, at = max(shared, default=(0.0, 0))
            if most > 0:
                columns[at].append((row, piece))
            else:
                columns.append([(row, piece)])
    columns = sorted(columns, key=len, reverse=True)[:MOST_COLUMNS]
    last = [(row, row.money[-1]) for row in rows if row.money]
    return columns + [last] * (last not in columns)


def _entry(row: Row, piece: Piece, headers: list[Header]) -> Entry:
    before = row.pieces[: row.pieces.index(piece)]
    is_product = bool(factors([p for p in before if p.number is not None], piece.value))
    # Further into a long text, "tax" or "total" is part of a description.
    runs = [words for run in row.runs if (words := [p for p in run if p.is_word and p in before])]
    is_bare = len(row.figures) <= 2
    captions = caption_meanings(text_of(runs[0][:4] + runs[-1][:4] * is_bare)) if runs else set()
    captions |= row.meanings & {"carried"}
    header = header_above(headers, row)
    return Entry(row, piece, piece.value, header, is_product, frozenset(captions))


def _variants(column: list[Entry]) -> Iterator[tuple[list[Entry], float]]:
    """Ways to read a column, each with what it costs to prefer it to the plainest."""
    column = [entry for entry in column if entry.is_product or "carried" not in entry.captions]
    plain = [entry for entry in column if not entry.is_sum]
    yield plain, 0.0
    signed = [
        replace(entry, amount=-abs(entry.amount)) if "discount" in entry.captions else entry
        for entry in plain
    ]
    others = (
        signed,
        [entry for entry in plain if "discount" not in entry.captions],  # already taken off
        [entry for entry in plain if _has_quantity(entry)],  # the rest are notes on these
        [entry for entry in plain if any(piece.is_word for piece in entry.row.pieces)],
        column,  # a product may be called "Total Care"
    )
    yield from ((entries, 1.5) for entries in others if entries != plain)


def _has_quantity(entry: Entry) -> bool:
    header = entry.header
    return bool(header and any(header.role_of(p) == "quantity" for p in entry.row.figures))


def _stretches(
    entries: list[Entry], column: list[Entry], totals: set[Decimal]
) -> Iterator[list[Entry]]:
    """Those that come to one of the totals or to the figure under them, and those between sums."""
    sums = [Decimal(0), *accumulate(entry.amount for entry in entries)]
    starts: dict[Decimal, int] = {}
    following = {above.row: below.amount for above, below in pairwise(column)}
    found = []
    for end, entry in enumerate(entries, 1):
        starts.setdefault(sums[end - 1], end - 1)
        for total in {*totals, abs(following.get(entry.row, Decimal(0)))} - {Decimal(0)}:
            found += [
                (starts[s], end) for s in (sums[end] - total, sums[end] + total) if s in starts
            ]
    found.sort(key=lambda span: span[0] - span[1])
    yield from (entries[start:end] for start, end in found[:MOST_STRETCHES])
    sums_above = dict(
        zip((e.row for e in column), accumulate(e.is_sum for e in column), strict=True)
    )
    for _, group in groupby(entries, lambda e: (sums_above[e.row], _layout(e.header))):
        yield list(group)


def _layout(header: Header | None) -> tuple[str | None, ...]:
    """The same for a header that is repeated on each page."""
    return tuple(column.role for column in header.columns) if header else ()


def _judge(
    entries: list[Entry],
    column: list[Entry],
    totals: Collection[Decimal],
    printed: dict[Decimal, int],
    cost: float,
) -> Choice:
    """The score adds up the evidence for and against, in rough log odds."""
    first, last, count = entries[0], entries[-1], len(entries)
    total = abs(sum(entry.amount for entry in entries))
    before = [entry for entry in column if entry.row.index < first.row.index]
    after = [entry for entry in column if entry.row.index > last.row.index]
    inside = column[len(before) : len(column) - len(after)]
    charged = sum(bool(entry.amount) for entry in entries)
    is_several = charged > 1
    is_followed = next((abs(entry.amount) for entry in after if entry.amount), None) == total
    adds_up = bool(total) and (
        total in totals or printed.get(total, -1) > last.row.index or (is_followed and is_several)
    )
    score = 1 + min(count, 8) / 4 - cost
    score += adds_up * (5 + is_several + is_followed + (total in totals))
    score += 2.5 * sum(entry.is_product for entry in entries) / max(charged, 1)
    score -= 7 * sum(entry.is_sum for entry in entries) / count + 3 * first.is_sum
    score -= 2.5 * (len({_layout(entry.header) for entry in entries}) - 1)
    score -= min(3, sum(entry.is_sum and "carried" not in entry.captions for entry in inside))
    score -= sum(
        FAR < distance(a.row, b.row) < float("inf") and not a.header for a, b in pairwise(entries)
    )
    score -= not any(piece.is_word for entry in entries for piece in entry.row.pieces)
    header = first.header
    if header and not (before and before[-1].row.index > header.last):
        role = header.role_of(first.piece)
        score += 2 * header.has("description", "quantity") + (role == "amount")
        score -= 3 * (role in ("tax", "quantity", "discount", "balance"))
        score -= 2 * (role == "price" and header.has("amount"))
        score -= 4 * (header.has("tax") and not header.has("description", "quantity", "price"))
    elif before and distance(before[-1].row, first.row) < FAR:
        # Under the sums come payments and tax, and a table does not start halfway.
        score -= 6 if any(entry.is_sum for entry in before[-6:]) else min(6, 1.5 * len(before))
    elif any(entry.is_sum for entry in before):
        score -= 2
    if after and not after[0].is_sum and not is_followed:
        score -= 1.5 * (distance(last.row, after[0].row) < FAR)
    # One amount that equals the total may well be the total.
    return Choice(entries, adds_up and (is_several or first.is_product or bool(header)), score)
