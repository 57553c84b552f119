"""Finds a statement's payments: rows with a date, and money in the columns for it."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from worker.documents.tables.days import PrintedDay, day_at
from worker.documents.tables.headers import Column, Header, header_above
from worker.documents.tables.rows import Piece, Row, overlap, text_of
from worker.documents.tables.vocabulary import caption_meanings
from worker.documents.tables.wrapping import wrapped_rows

MOVEMENTS = ("amount", "debit", "credit")
BALANCE_CAPTIONS = {"opening", "closing", "carried"}
_TRAILING_CREDIT = re.compile(r"CR\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Money:
    piece: Piece
    size: Decimal
    sign: int  # 0 where none is printed
    marks: list[Piece]

    @property
    def value(self) -> Decimal:
        return self.size * (self.sign or 1)


@dataclass(slots=True)
class Payment:
    row: Row
    header: Header
    day: PrintedDay | None
    amount: Money
    sign: int  # from the amount's mark or its column; 0 if neither says
    balance: Money | None
    used: list[Piece]
    description: list[Piece] = field(default_factory=list)


def signed(row: Row, piece: Piece) -> Money:
    """A figure with the sign that is printed on it or beside it."""
    size, at = abs(piece.value), row.pieces.index(piece)
    if _TRAILING_CREDIT.search(piece.text):  # on an invoice this means minus
        return Money(piece, size, 1, [])
    if piece.value < 0:
        return Money(piece, size, -1, [])
    for other in row.pieces[at + 1 : at + 2] + row.pieces[max(at - 1, 0) : at]:
        is_after = other.left > piece.left
        gap = -overlap(piece.left, piece.right, [other])
        if gap < 2.5 and (sign := _sign_of(other, words=is_after)):
            # A dash further off stands for an empty cell.
            if other.text.isalpha() or other.text == "+" or gap < 0.8:
                return Money(piece, size, sign, [other])
    return Money(piece, size, 0, [])


def _sign_of(piece: Piece, words: bool) -> int:
    if piece.text in ("+", "-", "−", "–"):
        return 1 if piece.text == "+" else -1
    meanings = caption_meanings(piece.text) if words and piece.text.strip(".").isalpha() else set()
    return ("money_in" in meanings) - ("money_out" in meanings)


def find_payments(rows: list[Row], headers: list[Header]) -> list[Payment]:
    headers = [h for h in headers if h.has(*MOVEMENTS) and h.has("date", "value_date")]
    payments = _under(rows, headers) if headers else []
    return payments or _under(rows, _inferred_header(rows))


def _under(rows: list[Row], headers: list[Header]) -> list[Payment]:
    payments: list[Payment] = []
    outside = {rows[at] for h in headers for at in range(max(h.first, 0), h.last + 1)}
    starts: set[Row] = set()  # rows that hold an amount, but not the start of their payment
    day, waiting, is_open = None, None, False
    for row in rows:
        header = header_above(headers, row)
        if header is None or row in outside:
            is_open = is_open or bool(payments)
            continue
        own = _day_in(row, header)
        payment = _payment(row, header, own)
        if row.money and _is_summary(row, own, payment):
            outside.add(row)
            day = day or own
            is_open = "opening" in row.meanings or "carried" in row.meanings
            if payments and not payment and "closing" not in row.meanings and own:
                _add_days_balance(payments[-1], row, header)
        elif payment and (own or (is_open and (waiting or day))):
            if not own and waiting and len(waiting[0].pieces) > len(waiting[1].pieces):
                starts.add(row)
            day = payment.day = own or (waiting[1] if waiting else day)
            payments.append(payment)
            waiting, is_open = None, True
        elif own:
            waiting, is_open = (row, own), True
            if len(row.pieces) == len(own.pieces) and not (
                payments and payments[-1].row.index == row.index - 1
            ):
                outside.add(row)  # a heading for the day
    # Where one payment has its amount on its last row, all have.
    blocks = wrapped_rows(
        rows, [p.row for p in payments], lambda row: row not in outside, lambda _: bool(starts)
    )
    for payment, block in zip(payments, blocks, strict=True):
        payment.description = [piece for row in block for piece in _text(row, payment)]
    return payments


def _is_summary(row: Row, day: PrintedDay | None, payment: Payment | None) -> bool:
    """A dated payment may go to a firm called Total, or be a "balance transfer"."""
    words = [piece for piece in row.pieces if piece.is_word and not (day and piece in day.pieces)]
    meanings = caption_meanings(text_of(words[:4]))
    if day and payment:
        is_bare = "balance" in meanings and len(words) == 1
        return (bool(meanings & BALANCE_CAPTIONS) or is_bare) and not payment.balance
    return bool(row.meanings & BALANCE_CAPTIONS or meanings & {"balance", "total"}) and not (
        payment and payment.balance and not meanings & BALANCE_CAPTIONS and len(row.money) == 2
    )


def _add_days_balance(payment: Payment, row: Row, header: Header) -> None:
    if not payment.balance and header.role_of(row.money[-1]) == "balance":
        payment.balance = signed(row, row.money[-1])


def _day_in(row: Row, header: Header) -> PrintedDay | None:
    role = "date" if header.has("date") else "value_date"
    column = next(column for column in header.columns if column.role == role)
    for at, piece in enumerate(row.pieces):
        if piece.left > column.right + 1:
            break
        is_in_column = column is header.columns[0] or header.column_of([piece]) is column
        if is_in_column and (day := day_at(row.pieces[at:])):
            return day
    return None


def _payment(row: Row, header: Header, day: PrintedDay | None) -> Payment | None:
    found: dict[str | None, Money] = {}
    for piece in row.figures:
        column = header.column_of([piece])
        run = next(run for run in row.runs if piece in run)
        is_alone = sum(len(other.text) for other in run if other.is_word) <= 3
        reach = overlap(column.left, column.right, [piece])
        is_in_column = reach > 0 or (is_alone and reach > -4)
        if is_in_column and (piece.is_money or is_alone) and not (day and piece in day.pieces):
            is_text = not is_alone and run[-1].is_word and len(run[-1].text) > 3 and len(run) > 4
            is_number = not piece.is_money and (row.money or len(piece.text) > 7 or not day)
            if not is_text and not is_number and (piece.value or column.role not in found):
                found[column.role] = signed(row, piece)
    moved = [role for role in MOVEMENTS if role in found]
    if not moved:
        return None
    role = max(moved, key=lambda role: (bool(found[role].size), role != "amount"))
    amount = found[role]
    used = [p for key in (*moved, "balance") if (m := found.get(key)) for p in (m.piece, *m.marks)]
    # A minus in the debit column repeats what the column says; in the credit column it reverses.
    sign = {"debit": -1, "credit": amount.sign or 1}.get(role, amount.sign)
    for piece in row.pieces if not sign and header.has("direction") else ():
        if header.role_of(piece) == "direction":
            sign = sign or _sign_of(piece, words=True)
    return Payment(row, header, day, amount, sign, found.get("balance"), used)


def _text(row: Row, payment: Payment) -> list[Piece]:
    columns = payment.header.columns
    wanted = [column for column in columns if column.role == "description"]
    wanted = wanted or [column for column in columns if column.role in (None, "code")]
    day = _day_in(row, payment.header)
    skipped = payment.used + (day.pieces if day else [])
    pieces = payment.header.under(row, wanted)
    if row is not payment.row and not day and pieces and pieces[0].left < columns[0].right - 1:
        return pieces if columns[0] in wanted else []  # a footnote, as wide as the table
    pieces = [piece for piece in pieces if piece not in skipped]
    if day and not payment.header.has("value_date") and (second := day_at(pieces)):
        return pieces[len(second.pieces) :]
    return pieces


def _inferred_header(rows: list[Row]) -> list[Header]:
    """Where no header is printed or known, the columns are where dated rows have their figures."""
    dated = [(row, day) for row in rows if row.money and (day := day_at(row.pieces))]
    dated = [(row, day) for row, day in dated if row.money[-1] not in day.pieces]
    groups: list[list[Piece]] = []
    most_in_a_row = 0
    for row, day in dated:
        words = [p for p in row.pieces if p.is_word and len(p.text) > 3 and p not in day.pieces]
        figures = [piece for piece in row.money if words and piece.left > words[-1].left][-2:]
        most_in_a_row = max(most_in_a_row, len(figures))
        for piece in figures:
            group = next((g for g in groups if overlap(g[0].left, g[0].right, [piece]) > 0), None)
            group.append(piece) if group else groups.append([piece])
    groups = sorted(sorted(groups, key=len)[-3:], key=lambda group: group[0].left)
    if not groups:
        return []
    roles = {1: ["amount"], 2: ["debit", "credit"], 3: ["debit", "credit", "balance"]}[len(groups)]
    if len(groups) == 2 == most_in_a_row:
        roles = ["amount", "balance"]
    first = dated[0][1].pieces
    columns = [Column("", first[0].left, first[-1].right, "date")]
    edges = [(min(p.left for p in group), max(p.right for p in group)) for group in groups]
    columns.append(Column("", first[-1].right + 0.5, edges[0][0] - 1, "description"))
    columns += [Column("", *edge, role) for edge, role in zip(edges, roles, strict=True)]
    return [Header(columns, dated[0][0].index, dated[0][0].index - 1)]
