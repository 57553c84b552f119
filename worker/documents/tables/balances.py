"""Settles the signs of a statement's payments and its two balances, so that they add up."""

from dataclasses import dataclass, replace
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


def _captioned(rows: list[Row], payments: list[Payment]) -> list[tuple[Money, Row, set[str]]]:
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
                found.append((replace(money, sign=money.sign or -1), row, meanings))
            found.append((money, row, meanings))
    half = MOST_FIGURES // 2
    return found if len(found) <= MOST_FIGURES else found[:half] + found[-half:]


def _trial(
    payments: list[Payment],
    figures: list[tuple[Money, Row, set[str]]],
    step: int,
    way: Signs,
) -> tuple[float, Ledger]:
    """One way to read the statement, and how much of its arithmetic then holds."""
    ordered = payments[::step]
    signs = {payment.sign for payment in ordered}
    # A bank that marks only money in means money out by no mark.
    usual = -1 if 1 in signs and -1 not in signs else 1

    def value(money: Money) -> Decimal:
        is_marked = money.sign > 0 or any(mark.text.isalpha() for mark in money.marks)
        return money.value if is_marked else way.balances * money.value

    amounts = [
        way.amounts * p.amount.size * (p.sign or way.by_section * p.section or usual)
        for p in ordered
    ]
    balances = [value(p.balance) if p.balance else None for p in ordered]
    known = [(at, balance) for at, balance in enumerate(balances) if balance is not None]
    proven = sum(
        _fit_signs(ordered, amounts, range(start + 1, end + 1), after - before)
        for (start, before), (end, after) in pairwise(known)
    )

    def candidates(meaning: str) -> list[tuple[float, Balance]]:
        weights = {meaning: 3.0, "carried": 1.0, "balance": 1.0}
        other = "closing" if meaning == "opening" else "opening"
        return [
            (
                max((weights.get(m, 0.0) for m in meanings), default=0.0),
                Balance(value(money), money.piece, row),
            )
            for money, row, meanings in figures
            if other not in meanings
        ]

    openings, closings = candidates("opening"), candidates("closing")
    if known:
        head = range(known[0][0] + 1)
        for weight, start in sorted(openings, key=lambda pair: -pair[0]):
            if weight and _fit_signs(ordered, amounts, head, known[0][1] - start.value):
                proven += 1
                break
    moved = sum(amounts, Decimal(0))
    pairs = [
        (a + b, start, end)
        for (a, start), (b, end) in product(openings, closings)
        if payments and a + b and start.piece is not end.piece and start.value + moved == end.value
    ]
    if pairs:
        weight, opening, closing = max(pairs, key=lambda pair: pair[0])
        score = proven + 2 + weight / 10
        return score, Ledger(amounts[::step], balances[::step], opening, closing, True)
    first = last = None
    if known:
        first = Balance(known[0][1] - sum(amounts[: known[0][0] + 1]), None)
        printed = ordered[-1].balance
        last = Balance(known[-1][1] + sum(amounts[known[-1][0] + 1 :]), printed and printed.piece)
    ends = _likeliest(openings[::step], first), _likeliest(closings[::-step], last)
    return proven, Ledger(amounts[::step], balances[::step], *ends, False)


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
