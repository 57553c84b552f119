"""Chooses the figures that are a document's line amounts: a stretch of one column that adds up."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate, groupby, islice, pairwise, permutations, takewhile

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


@dataclass(frozen=True, slots=True)
class Sums:
    """What a table may add up to, without signs. Printed figures have their last row."""

    tagged: Collection[Decimal]
    captioned: dict[Decimal, int]
    anywhere: dict[Decimal, int]


def choose_amounts(
    rows: list[Row], headers: list[Header], totals: Collection[Decimal]
) -> Choice | None:
    """`totals` has the sums that the tagger read, without their signs."""
    printed: dict[Decimal, int] = {}
    for row in rows:
        if row.money and "total" in row.meanings:
            printed |= {abs(piece.value): row.index for piece in row.money}
    first_sum = min(printed.values(), default=len(rows))
    columns = [
        [_entry(row, piece, headers, row.index > first_sum) for row, piece in column]
        for column in _columns(rows)
    ]
    anywhere = {abs(piece.value): row.index for row in rows for piece in row.money}
    sums = Sums(totals, printed, anywhere)
    choices = [
        _judge(stretch, column, sums, cost)
        for column in columns
        for entries, cost in _variants(column)
        for stretch in _stretches(entries, column, {*totals, *list(printed)[-MOST_STRETCHES:]})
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
        # "300" may stand among amounts that have cents.
        is_whole = row.pieces[-1] in row.figures and sum(map(str.isdigit, row.pieces[-1].text)) < 10
        for piece in dict.fromkeys(row.money + row.pieces[-1:] * is_whole):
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


def _entry(row: Row, piece: Piece, headers: list[Header], is_after_sum: bool) -> Entry:
    before = row.pieces[: row.pieces.index(piece)]
    is_product = bool(factors([p for p in before if p.number is not None], piece.value))
    # Further into a long text, "tax" or "total" is part of a description.
    runs = [words for run in row.runs if (words := [p for p in run if p.is_word and p in before])]
    is_bare = len(row.figures) <= 2
    captions = caption_meanings(text_of(runs[0][:4] + runs[-1][:4] * is_bare)) if runs else set()
    if not is_after_sum and sum(map(len, runs)) > 1:  # "oil change", "protein bar"
        captions.discard("payment")
    if row.pieces[0].token.dates and "total" not in captions:  # a hotel charges tax by the night
        captions.clear()
    captions |= row.meanings & {"carried"}
    header = header_above(headers, row)
    return Entry(row, piece, piece.value, header, is_product, frozenset(captions))


def _variants(column: list[Entry]) -> Iterator[tuple[list[Entry], float]]:
    """Ways to read a column, each with what it costs to prefer it to the plainest."""
    column = [entry for entry in column if entry.is_product or "carried" not in entry.captions]
    with_whole = [entry for entry in column if not entry.is_sum]
    column = [entry for entry in column if entry.piece.is_money or _is_headed_amount(entry)]
    plain = [entry for entry in column if not entry.is_sum]
    yield plain, 0.0
    signed = [
        replace(entry, amount=-abs(entry.amount)) if "discount" in entry.captions else entry
        for entry in plain
    ]
    others = (
        signed,
        with_whole,
        [entry for entry in plain if "discount" not in entry.captions],  # already taken off
        [entry for entry in plain if _has_quantity(entry)],  # the rest are notes on these
        [entry for entry in plain if any(piece.is_word for piece in entry.row.pieces)],
        column,  # a product may be called "Total Care"
    )
    yield from ((entries, 1.5) for entries in others if entries != plain)


def _is_headed_amount(entry: Entry) -> bool:
    header = entry.header
    return bool(entry.is_product and header and header.role_of(entry.piece) in ("amount", "price"))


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
    groups = groupby(entries, lambda entry: (sums_above[entry.row], _layout(entry.header)))
    yield from (list(group) for _, group in islice(groups, MOST_STRETCHES))


def _layout(header: Header | None) -> tuple[str | None, ...]:
    """The same for a header that is repeated on each page."""
    return tuple(column.role for column in header.columns) if header else ()


def _judge(entries: list[Entry], column: list[Entry], sums: Sums, cost: float) -> Choice:
    """The score adds up the evidence for and against, in rough log odds."""
    first, last, count = entries[0], entries[-1], len(entries)
    total = abs(sum((entry.amount for entry in entries), Decimal(0)))
    own = {entry.row for entry in entries}
    column = [e for e in column if e.piece.is_money or e.is_sum or e.row in own]
    before = [entry for entry in column if entry.row.index < first.row.index]
    after = [entry for entry in column if entry.row.index > last.row.index]
    inside = column[len(before) : len(column) - len(after)]
    charged = sum(bool(entry.amount) for entry in entries)
    is_several = charged > 1
    is_followed = next((abs(entry.amount) for entry in after if entry.amount), None) == total
    products = sum(entry.is_product for entry in entries)
    adds_up = bool(total) and (
        total in sums.tagged
        or sums.captioned.get(total, -1) > last.row.index
        or (is_followed and (is_several or first.is_product))
        or (products > 1 and sums.anywhere.get(total, -1) > last.row.index)
    )
    score = 1 + min(count, 8) / 4 - cost
    score += adds_up * (5 + is_several + is_followed + (total in sums.tagged))
    score += 2.5 * products / max(charged, 1)
    score -= 7 * sum(entry.is_sum for entry in entries) / count + 3 * first.is_sum
    score -= 2.5 * (len({_layout(entry.header) for entry in entries}) - 1)
    score -= min(3, sum(entry.is_sum and "carried" not in entry.captions for entry in inside))
    # What follows the last subtotal, such as shipping, is an adjustment and not a line.
    tail = list(takewhile(lambda entry: "total" not in entry.captions, reversed(inside)))
    score -= 3 * (len(tail) < min(len(inside), 4) and not any(e.is_product for e in [last, *tail]))
    score -= sum(
        FAR < distance(a.row, b.row) < float("inf") and not a.header for a, b in pairwise(entries)
    )
    score -= not any(piece.is_word for entry in entries for piece in entry.row.pieces)
    score += _start_score(first, before)
    if after and not after[0].is_sum and not is_followed:
        score -= 1.5 * (distance(last.row, after[0].row) < FAR)
    # One amount that equals the total may well be the total.
    return Choice(
        entries, adds_up and (is_several or first.is_product or bool(first.header)), score
    )


def _start_score(first: Entry, before: list[Entry]) -> float:
    """A table starts under its header. It does not start halfway, nor under the sums."""
    header = first.header
    if header and not (before and before[-1].row.index > header.last):
        role = header.role_of(first.piece)
        return (
            2 * header.has("description", "quantity")
            + (role == "amount")
            - 3 * (role in ("tax", "quantity", "discount", "balance"))
            - 2 * (role == "price" and header.has("amount"))
            - 4 * (header.has("tax") and not header.has("description", "quantity", "price"))
        )
    if before and distance(before[-1].row, first.row) < FAR:
        return -6 if any(entry.is_sum for entry in before[-6:]) else -min(6, 1.5 * len(before))
    return -2 * any(entry.is_sum for entry in before)
