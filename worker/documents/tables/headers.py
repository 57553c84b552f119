"""Finds the header rows of tables, and the column that a piece of text stands in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile

from worker.documents.tables.rows import Piece, Row, distance, overlap, text_of
from worker.documents.tables.vocabulary import heading_role
from worker.documents.tokens.patterns import Shape

SPACE = 0.62  # the widest gap between two words of one heading, in line heights
MONEY_ROLES = frozenset({"amount", "price", "debit", "credit", "balance"})
MOST_WORDS = 30


@dataclass(slots=True, eq=False)
class Column:
    text: str
    left: float
    right: float
    role: str | None
    has_code: bool = False  # an article's number shares the column with its description


@dataclass(slots=True, eq=False)
class Header:
    columns: list[Column]  # from left to right
    first: int  # its first and last row
    last: int
    is_flush_left: bool = False  # the first column starts where its heading does
    is_guessed: bool = False  # not printed

    def has(self, *roles: str) -> bool:
        return any(column.role in roles for column in self.columns)

    def column_of(self, pieces: Sequence[Piece]) -> Column:
        return max(self.columns, key=lambda column: overlap(column.left, column.right, pieces))

    def role_of(self, piece: Piece) -> str | None:
        return self.column_of([piece]).role

    def under(self, row: Row, wanted: Collection[Column]) -> list[Piece]:
        """The text in some columns. It may be wider than their headings, or beside them."""
        found = []
        for run in row.runs:
            if self.is_flush_left and run[-1].right < self.columns[0].left:
                continue  # such as an address beside the table
            column = self.column_of(run)
            if column not in wanted:
                is_loose = overlap(column.left, column.right, run) <= 0
                beside = self._neighbours(run) if is_loose and any(p.is_word for p in run) else []
                touched = [c for c in wanted if overlap(c.left, c.right, run) > 1]
                if not (near := touched or [c for c in beside if c in wanted]):
                    continue
                column = near[0]
            found += [piece for piece in run if not self._is_next_door(piece, column, wanted)]
        return found

    def _neighbours(self, run: list[Piece]) -> list[Column]:
        before = [column for column in self.columns if column.right <= run[0].left]
        return before[-1:] + self.columns[len(before) : len(before) + 1]

    def _is_next_door(self, piece: Piece, own: Column, wanted: Collection[Column]) -> bool:
        """Close columns are read as one run of text."""
        other = self.column_of([piece])
        if other in wanted or overlap(other.left, other.right, [piece]) <= 0:
            return False
        return piece.right < own.left + 0.3 or (piece.left > own.right and not piece.is_word)


def find_headers(rows: list[Row]) -> list[Header]:
    headers: list[Header] = []
    for row in rows:
        if row.index <= (headers[-1].last if headers else -1) or not is_all_words(row):
            continue
        roles = [column.role for column in headings(row)]
        known = set(roles) - {None}
        if len(known) < 2 + bool(row.figures) or 2 * roles.count(None) > len(roles) + 1:
            continue
        header = header_at(rows, row)
        if header.has(*MONEY_ROLES) or {"description", "quantity"} <= known:
            headers.append(header)
    return headers


def header_above(headers: list[Header], row: Row) -> Header | None:
    return next((header for header in reversed(headers) if header.last < row.index), None)


def is_all_words(row: Row) -> bool:
    has_value = row.money or any(piece.token.shape == Shape.DATE for piece in row.pieces)
    return not has_value and 1 < len(row.pieces) <= MOST_WORDS


def header_at(rows: list[Row], row: Row) -> Header:
    """With the rows above and below that hold the rest of its wrapped headings."""

    def belongs(other: Row) -> bool:
        reach = 1.6 * abs(other.index - row.index)
        if other.figures or abs(distance(row, other)) > reach:
            return False
        found = headings(other)
        is_title = (
            len(found) == 1 and found[0].left < row.pieces[0].right and other.index < row.index
        )
        is_short = not is_title and all(len(column.text.split()) <= 3 for column in found)
        return is_short and any(column.role or column.text[0] == "(" for column in found)

    above = list(takewhile(belongs, reversed(rows[max(row.index - 3, 0) : row.index])))
    below = list(takewhile(belongs, rows[row.index + 1 : row.index + 4]))
    columns = headings(row)
    for other in above + below:
        for part in headings(other):
            same = [c for c in columns if min(c.right, part.right) - max(c.left, part.left) > 0.3]
            if len(same) == 1:
                texts = (part.text, same[0].text) if other in above else (same[0].text, part.text)
                same[0].text = " ".join(texts)
                roles = {same[0].role, part.role}
                same[0].has_code |= roles == {"code", "description"}
                if "description" in roles and roles <= {"description", "code", None}:
                    same[0].role = "description"
                elif same[0].role not in ("description", "date"):
                    same[0].role = heading_role(same[0].text)
            elif not same:
                columns.append(part)
    columns.sort(key=lambda column: column.left)
    last = row.index + len(below)
    starts = [run[0].left for other in rows[last + 1 : last + 4] for run in other.runs]
    is_flush_left = any(-0.4 < start - columns[0].left < 1.5 for start in starts)
    return Header(columns, row.index - len(above), last, is_flush_left)


def headings(row: Row) -> list[Column]:
    groups: list[list[Piece]] = []
    for piece in row.pieces:
        if groups and _continues(groups[-1], piece):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    texts = map(text_of, groups)
    return [
        Column(text, group[0].left, group[-1].right, heading_role(text))
        for group, text in zip(groups, texts, strict=True)
    ]


def _continues(heading: list[Piece], piece: Piece) -> bool:
    if piece.run != heading[-1].run or piece.left - heading[-1].right > SPACE:
        return False
    if heading[-1].text.endswith("%") and len(heading[-1].text) > 1:
        return False
    # Till rolls leave only one space between headings, and these never share one.
    roles = {heading_role(heading[-1].text), heading_role(piece.text)}
    return not ("quantity" in roles and roles & {"description", "price", "amount"})
