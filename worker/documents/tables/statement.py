"""A bank statement's fields and its transactions."""

import re
from collections import Counter
from datetime import date
from itertools import pairwise

from reviewapp.schema.fields import DateOrder
from reviewapp.schema.readings import CellReading, FieldReading, RowReading
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values.currencies import currency_codes, currency_marks
from worker.documents.tables.balances import Balance, Ledger, settle
from worker.documents.tables.days import PrintedDay, day_at, likeliest_order
from worker.documents.tables.headers import Header
from worker.documents.tables.payments import Payment, find_payments
from worker.documents.tables.rows import (
    PROVEN,
    Piece,
    Row,
    amount_cell,
    cell,
    overlap,
    text_cell,
    text_of,
)
from worker.documents.tables.vocabulary import caption_meanings
from worker.documents.tokens.patterns import Shape

# The trust in a value that is found by its caption, and in one that is merely likely.
CAPTIONED, LIKELY = 0.85, 0.45
_ACCOUNT = re.compile(r"(?:[A-Z]{2} ?)?[\dXx*•]\w*(?:[-./ ](?:\w*[\d*]\w*|[A-Z]{4}(?= \d)))*")
Period = tuple[PrintedDay, PrintedDay]


def read_statement(
    rows: list[Row], headers: list[Header], hint: DateOrder | None
) -> tuple[list[RowReading], dict[str, FieldReading]]:
    payments = find_payments(rows, headers)
    own = {piece for payment in payments for piece in payment.description}
    taken = {payment.row for payment in payments}
    others = [row for row in rows if row not in taken and own.isdisjoint(row.pieces)]
    days = [payment.day for payment in payments if payment.day]
    period = _period(others)
    dated = [p.token.dates[0] for row in others or rows for p in row.pieces if p.token.dates]
    latest = max(dated, default=date.today())
    order, is_sure = likeliest_order([*days, *(period or ())], latest, hint)
    if period:
        latest = period[1].under(order, latest) or latest
    is_sure = is_sure and (bool(dated) or all(day.has_year for day in days))
    read = [payment.day.under(order, latest) if payment.day else None for payment in payments]
    known = [day for day in read if day]
    ledger = settle(rows, payments, bool(known) and known[0] > known[-1])

    fields = {
        "bank": _field(_bank(others)),
        "account": _field(_account(others)),
        "opening_balance": _balance(ledger.opening, ledger),
        "closing_balance": _balance(ledger.closing, ledger),
    }
    # A payment abroad names another currency in its description.
    codes = {c: p for row in others for p in row.pieces for c in currency_marks(p.text)}
    if len(named := codes.keys() & currency_codes()) == 1:
        fields["currency"] = _field(cell(code := named.pop(), [codes[code]], PROVEN))
    ends = period or (_day_beside(ledger.opening), _day_beside(ledger.closing))
    for name, printed, outermost in zip(
        ("period_from", "period_to"), ends, (min, max), strict=True
    ):
        if printed and (day := printed.under(order, latest)):
            fields[name] = _field(cell(str(day), printed.pieces, CAPTIONED if is_sure else LIKELY))
        else:
            fields[name] = _field(cell(str(outermost(known)) if known else None, [], LIKELY))
    transactions = [
        _transaction(payment, read[at], ledger, at, is_sure) for at, payment in enumerate(payments)
    ]
    return transactions, fields


def _transaction(
    payment: Payment, day: date | None, ledger: Ledger, at: int, is_order_sure: bool
) -> RowReading:
    trust = PROVEN if ledger.adds_up else CAPTIONED if payment.balance else LIKELY
    printed = payment.day.pieces if payment.day else []
    balance = payment.balance.piece if payment.balance else None
    return RowReading(
        {
            "date": cell(
                str(day) if day else None, printed, trust if day and is_order_sure else LIKELY
            ),
            "description": text_cell(payment.description, trust if payment.description else LIKELY),
            "amount": amount_cell(ledger.amounts[at], payment.amount.piece, trust),
            "balance": amount_cell(ledger.balances[at], balance, trust),
        }
    )


def _field(found: CellReading) -> FieldReading:
    is_derived = found.value is not None and not found.words
    return FieldReading(
        found.value,
        found.confidence,
        found.words,
        [found.confidence] * len(found.words),
        reasons=[Reason.DERIVED] * is_derived,
    )


def _balance(balance: Balance | None, ledger: Ledger) -> FieldReading:
    if balance is None:
        return _field(CellReading(None, LIKELY))
    reading = _field(
        amount_cell(balance.value, balance.piece, PROVEN if ledger.adds_up else LIKELY)
    )
    reading.signals["sum_agrees"] = float(ledger.adds_up)
    return reading


def _days_in(row: Row) -> list[PrintedDay]:
    days: list[PrintedDay] = []
    for at, piece in enumerate(row.pieces):
        if not (days and piece in days[-1].pieces) and (day := day_at(row.pieces[at:])):
            days.append(day)
    return days


def _day_beside(balance: Balance | None) -> PrintedDay | None:
    days = _days_in(balance.row) if balance and balance.row else []
    return next((day for day in days if day.has_year), None)


def _period(rows: list[Row]) -> Period | None:
    """Two dates with a dash or a word between them. The first may leave its year to the second."""
    found = []
    for row in rows:
        if not any(piece.token.dates for piece in row.pieces):
            continue
        for first, last in pairwise(_days_in(row)):
            between = row.pieces.index(last.pieces[0]) - row.pieces.index(first.pieces[-1]) - 1
            is_captioned = "period" in row.meanings
            if last.has_year and 1 - is_captioned <= between <= 2 + is_captioned:
                found.append((is_captioned, (first, last)))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _account(rows: list[Row]) -> CellReading:
    """The first number after or under a caption for it, or else the first IBAN."""
    for row, below in zip(rows, [*rows[1:], None], strict=False):
        for at, piece in enumerate(row.pieces if "account" in row.meanings else ()):
            if "account" not in caption_meanings(text_of(row.pieces[at : at + 2])):
                continue
            under = (
                [r for r in below.runs if overlap(piece.left, piece.right, r) > 0] if below else []
            )
            places = [row.pieces[start:] for start in range(at + 1, at + 5)] + under
            if found := next(filter(None, map(_account_at, places)), None):
                return found
    ibans = [[p] for row in rows for p in row.pieces if p.token.shape == Shape.IBAN]
    return text_cell(ibans[0], CAPTIONED) if ibans else CellReading(None, LIKELY)


def _account_at(pieces: list[Piece]) -> CellReading | None:
    run = [piece for piece in pieces if piece.run == pieces[0].run]
    if not run or run[0].token.shape in (Shape.DATE, Shape.AMOUNT):
        return None
    if run[0].token.shape == Shape.IBAN:
        return text_cell(run[:1], PROVEN)
    found = _ACCOUNT.match(text_of(run))
    if not found or sum(map(str.isdigit, found[0])) < 4 or len(found[0]) < 6:
        return None
    count = next(n for n in range(1, len(run) + 1) if len(text_of(run[:n])) >= len(found[0]))
    return text_cell(run[:count], CAPTIONED)


def _bank(rows: list[Row]) -> CellReading:
    """The short phrase with a word for "bank" that is printed most often, or first."""
    names = [
        run
        for row in rows
        if "bank" in row.meanings
        for run in row.runs
        if len(run) <= 6
        and caption_meanings(text := text_of(run)) & {"bank", "not_a_name"} == {"bank"}
        and not re.search(r"[\d:@]|www", text)
        and text.casefold() != "bank"
    ]
    counts = Counter(map(text_of, names))
    if not names:
        return CellReading(None, 0.0)
    return text_cell(max(names, key=lambda run: counts[text_of(run)]), CAPTIONED)
