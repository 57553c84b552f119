"""Settles the signs of a statement's payments and its two balances, so that they add up."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise, product

from worker.documents.tables.payments import Money, Payment, signed
from worker.documents.tables.rows import Piece, Row, distance, overlap, text_of
from worker.documents.tables.vocabulary import caption_meanings

MOST_FIGURES = 40
MOST_UNSIGNED = 10  # payments between two balances, whose signs are all tried


@dataclass(frozen=True, slots=True)
class Balance:
    value: Decimal
    piece: Piece | None  # None if it is worked out, not printed
    row: Row | None = None


@dataclass(frozen=True, slots=True)
class Ledger:
    amounts: list[Decimal]
    balances: list[Decimal | None]
    opening: Balance | None
    closing: Balance | None
    adds_up: bool  # between two printed balances


@dataclass(frozen=True, slots=True)
class Signs:
    """A card's statement prints what is spent and owed as positive. Here both are negative."""

    amounts: int = 1
    balances: int = 1
    by_section: bool = False

    def balance(self, money: Money) -> Decimal:
        is_marked = money.sign > 0 or any(mark.text.isalpha() for mark in money.marks)
        return money.value if is_marked else self.balances * money.value


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    money: Money
    row: Row
    meanings: set[str]  # of its caption


def settle(rows: list[Row], payments: list[Payment], is_newest_first: bool) -> Ledger:
    figures = _captioned(rows, payments)
    steps = (-1, 1) if is_newest_first else (1, -1)
    # The plainest reading comes first, and wins a tie.
    ways = [Signs(), Signs(by_section=True)]
    if any(payment.header.is_guessed for payment in payments):  # debit and credit may be swapped
        ways.append(Signs(amounts=-1))
    ways.append(Signs(balances=-1))
    is_card = any("card" in row.meanings for row in rows)
    unsigned = sum(not payment.sign for payment in payments)
    if is_card and 2 * unsigned > len(payments) and all(payment.sign < 1 for payment in payments):
        ways.insert(0, Signs(amounts=-1, balances=-1))
    trials = [_trial(payments, figures, step, way) for way in ways for step in steps]
    return max(trials, key=lambda trial: trial[0])[1]


def _captioned(rows: list[Row], payments: list[Payment]) -> list[Figure]:
    """The figures outside the payments, with what the words before or above each one mean."""
    found = []
    taken = {payment.row for payment in payments}
    header = payments[0].header if payments else None
    for row in rows:
        start = 0
        for piece in row.money if row not in taken else ():
            at = row.pieces.index(piece)
            caption, start = [p for p in row.pieces[start:at] if p.is_word], at
            meanings = caption_meanings(text_of(caption))
            for above in reversed(rows[max(row.index - 2, 0) : row.index]):
                if len(text_of(caption)) <= 3 and not above.money and distance(above, row) < 4:
                    runs = [r for r in above.runs if overlap(piece.left, piece.right, r) > -0.5]
                    meanings = meanings or caption_meanings(" ".join(map(text_of, runs)))
            if piece is row.money[-1] and not meanings:
                meanings = row.meanings
            money = signed(row, piece)
            if header and row.index > header.last and header.role_of(piece) == "debit":
                found.append(Figure(replace(money, sign=money.sign or -1), row, meanings))
            found.append(Figure(money, row, meanings))
    half = MOST_FIGURES // 2
    return found if len(found) <= MOST_FIGURES else found[:half] + found[-half:]


def _trial(
    payments: list[Payment], figures: list[Figure], step: int, way: Signs
) -> tuple[float, Ledger]:
    """One way to read the statement, and how much of its arithmetic then holds."""
    ordered = payments[::step]
    signs = {payment.sign for payment in ordered}
    # A bank that marks only money in means money out by no mark.
    usual = -1 if 1 in signs and -1 not in signs else 1
    amounts = [
        way.amounts * p.amount.size * (p.sign or way.by_section * p.section or usual)
        for p in ordered
    ]
    balances = [way.balance(p.balance) if p.balance else None for p in ordered]
    known = [(at, balance) for at, balance in enumerate(balances) if balance is not None]
    proven = sum(
        _fit_signs(ordered, amounts, range(start + 1, end + 1), after - before)
        for (start, before), (end, after) in pairwise(known)
    )
    openings, closings = (_candidates(figures, end, way) for end in ("opening", "closing"))
    first = last = None
    if known:
        (head, earliest), (tail, latest) = known[0], known[-1]
        proven += any(
            weight and _fit_signs(ordered, amounts, range(head + 1), earliest - start.value)
            for weight, start in sorted(openings, key=lambda pair: -pair[0])
        )
        first = Balance(earliest - sum(amounts[: head + 1]), None)
        printed = ordered[-1].balance
        last = Balance(latest + sum(amounts[tail + 1 :]), printed.piece if printed else None)
    moved = sum(amounts, Decimal(0))
    pairs = [
        (a + b, start, end)
        for (a, start), (b, end) in product(openings, closings)
        if payments and a + b and start.piece is not end.piece and start.value + moved == end.value
    ]
    if pairs:
        weight, opening, closing = max(pairs, key=lambda pair: pair[0])
        ledger = Ledger(amounts[::step], balances[::step], opening, closing, True)
        return proven + 2 + weight / 10, ledger
    ends = _likeliest(openings[::step], first), _likeliest(closings[::-step], last)
    return proven, Ledger(amounts[::step], balances[::step], *ends, False)


def _candidates(figures: list[Figure], end: str, way: Signs) -> list[tuple[float, Balance]]:
    """For the "opening" or the "closing" balance, each with how clearly its caption says so."""
    days = {f: day for f in figures if "balance" in f.meanings and (day := _day_of(f.row))}
    # "Balance on 1 May" and "Balance on 31 May" differ only in their dates.
    outermost = (min if end == "opening" else max)(days.values(), default=None)
    other = "closing" if end == "opening" else "opening"

    def weight(figure: Figure) -> float:
        if end in figure.meanings:
            return 3
        if len(set(days.values())) > 1 and days.get(figure) == outermost:
            return 2
        return bool(figure.meanings & {"carried", "balance"})

    return [
        (weight(figure), Balance(way.balance(figure.money), figure.money.piece, figure.row))
        for figure in figures
        if other not in figure.meanings
    ]


def _day_of(row: Row) -> date | None:
    return next((piece.token.dates[0] for piece in row.pieces if piece.token.dates), None)


def _fit_signs(
    payments: list[Payment], amounts: list[Decimal], span: range, moved: Decimal
) -> bool:
    """Whether these payments move the balance so. Those with no printed sign get the one needed."""
    if sum(amounts[at] for at in span) == moved:
        return True
    unsigned = [at for at in span if not payments[at].sign]
    rest = sum(amounts[at] for at in span if payments[at].sign)
    for signs in product((-1, 1), repeat=len(unsigned)) if len(unsigned) <= MOST_UNSIGNED else ():
        tried = [sign * abs(amounts[at]) for sign, at in zip(signs, unsigned, strict=True)]
        if rest + sum(tried) == moved:
            for at, amount in zip(unsigned, tried, strict=True):
                amounts[at] = amount
            return True
    return False


def _likeliest(printed: list[tuple[float, Balance]], worked_out: Balance | None) -> Balance | None:
    """A captioned balance is kept even if the rows disagree, since that shows a row is missing."""
    weight, best = max(printed, key=lambda pair: pair[0], default=(0.0, None))
    if worked_out and weight <= 1:
        return next((each for _, each in printed if each.value == worked_out.value), worked_out)
    return best if weight else None
