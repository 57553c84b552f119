"""Whether a built-in table adds up, and which row is wrong if it does not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from reviewapp.schema.fields import FieldSpec, Row, Value, rows_of
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.reasons import Reason
from reviewapp.schema.tables import LINES, TABLES, TAX_LINES
from reviewapp.schema.values.amounts import CANONICAL_NUMBER, format_amount

CENT = Decimal("0.01")
Values = Mapping[str, Value]


@dataclass(frozen=True, slots=True)
class TableCheck:
    """Rows are counted from 0. A table that cannot be checked has these defaults."""

    wrong_rows: tuple[int, ...] = ()
    proven_rows: tuple[int, ...] = ()  # their own arithmetic holds
    found: Decimal | None = None  # the rows' sum; for transactions, with the opening balance
    expected: Decimal | None = None  # what the document's other fields say that it should be
    against: str = ""  # which those are, in words: "the subtotal"
    sum_agrees: bool | None = None
    # For transactions: the balance after each, from the last printed balance and the amounts since.
    running: tuple[Decimal | None, ...] = ()

    @property
    def fails(self) -> bool:
        return bool(self.wrong_rows) or self.sum_agrees is False

    @property
    def sentence(self) -> str:
        """How the sum stands."""
        if self.found is None:
            return ""
        found = f"The rows come to {format_amount(self.found)}"
        if self.expected is None:
            return f"{found}."
        if self.sum_agrees:
            return f"{found}, which agrees with {self.against}."
        return f"{found}, but {self.against} is {format_amount(self.expected)}."


def check_table(spec: FieldSpec, table: Value, others: Values) -> TableCheck:
    """`others` has the document's other fields by name. All values are canonical."""
    rows, builtin = rows_of(table), TABLES.get(spec.name)
    if not rows or not builtin or not set(builtin.columns) <= set(spec.columns):
        return TableCheck()
    subtotal, tax, total = (_number(others, name) for name in ("subtotal", "tax", "total"))
    if builtin == LINES:
        net = total - tax if total is not None and tax is not None else None
        targets = {"the subtotal": subtotal, "the total less tax": net, "the total": total}
        return _check_sum(_column(rows, "amount"), list(map(line_holds, rows)), targets)
    if builtin == TAX_LINES:
        holds = list(map(tax_line_holds, rows))
        return _check_sum(_column(rows, "tax"), holds, {"the tax": tax})
    opening, closing = _number(others, "opening_balance"), _number(others, "closing_balance")
    return _check_balances(rows, opening, closing)


def with_arithmetic(spec: FieldSpec, reading: FieldReading, others: Values) -> FieldReading:
    """A table's reading, with its wrong rows marked and the evidence that its sums give."""
    check = check_table(spec, reading.predicted, others)
    signals = {"table_rows_proven": len(check.proven_rows) / max(len(reading.rows), 1)}
    if check.sum_agrees is not None:
        signals["table_sum_agrees"] = float(check.sum_agrees)
    return replace(
        reading,
        rows=[replace(row, fails=at in check.wrong_rows) for at, row in enumerate(reading.rows)],
        reasons=reading.reasons + [Reason.TABLE_MISMATCH] * check.fails,
        signals=reading.signals | signals,
    )


def line_holds(row: Row) -> bool | None:
    """Whether quantity times price is the amount. None if a figure is missing, or if the gap is
    what a column that is not kept would explain: a discount, tax, or a price per 100."""
    quantity, price, amount = (_number(row, name) for name in ("quantity", "unit_price", "amount"))
    if quantity is None or price is None or amount is None:
        return None
    # Any of the three may carry the minus sign of a refund.
    product, amount = abs(quantity * price), abs(amount)
    # The printed price may be rounded, which the quantity multiplies.
    if abs(product - amount) <= CENT + min(abs(quantity) * CENT / 2, product / 200):
        return True
    if not product:
        return False
    share = round(amount / product * 200) / Decimal(200)  # to half a percent
    is_round_share = share <= Decimal("1.3") and abs(product * share - amount) <= CENT
    return None if is_round_share or abs(product / 1000 - amount) <= CENT else False


def tax_line_holds(row: Row) -> bool | None:
    rate, net, tax = (_number(row, name) for name in ("rate", "net", "tax"))
    if rate is None or net is None or tax is None:
        return None
    # Tax is often rounded line by line, and in some currencies to whole units.
    slack = 1 if net % 1 == tax % 1 == 0 else 3 * CENT
    return abs(net * rate / 100 - tax) <= slack


def _check_sum(
    amounts: Sequence[Decimal | None],
    holds: Sequence[bool | None],
    targets: Mapping[str, Decimal | None],
) -> TableCheck:
    found = sum(filter(None, amounts), Decimal(0))
    wrong = tuple(at for at, held in enumerate(holds) if held is False)
    check = TableCheck(wrong, tuple(at for at, held in enumerate(holds) if held), found)
    known = {name: target for name, target in targets.items() if target is not None}
    if not known:
        return check
    against = next((name for name in known if abs(found - known[name]) <= CENT), None)
    if against:
        return replace(check, expected=known[against], against=against, sum_agrees=True)
    against, expected = next(iter(known.items()))
    wrong = wrong or _explaining(amounts, range(len(amounts)), found - expected)
    return replace(check, wrong_rows=wrong, expected=expected, against=against, sum_agrees=False)


def _check_balances(
    rows: list[Row], opening: Decimal | None, closing: Decimal | None
) -> TableCheck:
    amounts, balances = _column(rows, "amount"), _column(rows, "balance")
    oldest_first = range(len(rows))
    # Some banks print the newest payment first.
    wrong, proven, running = min(
        (
            _follow(amounts, balances, order, opening)
            for order in (oldest_first, oldest_first[::-1])
        ),
        key=lambda followed: len(followed[0]) - len(followed[1]),
    )
    check = TableCheck(tuple(sorted(wrong)), tuple(sorted(proven)), running=tuple(running))
    if opening is None:
        return check
    found = opening + sum(filter(None, amounts))
    if closing is None:
        return replace(check, found=found)
    if found != closing and not wrong:
        unproven = sorted(set(oldest_first) - set(proven))
        check = replace(check, wrong_rows=_explaining(amounts, unproven, found - closing))
    return replace(
        check,
        found=found,
        expected=closing,
        against="the closing balance",
        sum_agrees=found == closing,
    )


def _follow(
    amounts: Sequence[Decimal | None],
    balances: Sequence[Decimal | None],
    order: range,
    opening: Decimal | None,
) -> tuple[list[int], list[int], list[Decimal | None]]:
    """Wrong rows, proven rows and running balances. A balance may be printed only once a day."""
    running: list[Decimal | None] = [None] * len(amounts)
    wrong: list[int] = []
    proven: list[int] = []
    since: list[int] = []
    # After a mismatch either the amount or the balance was misread, so both are followed.
    reached = [] if opening is None else [opening]
    for at in order:
        since.append(at)
        reached = [each + (amounts[at] or 0) for each in reached]
        balance = balances[at]
        running[at] = balance if balance in reached or not reached else reached[0]
        if balance is None:
            continue
        starts = [balance]
        if balance in reached:
            proven += since
        elif reached:
            wrong += _explaining(amounts, since, reached[0] - balance) or [at]
            starts.append(reached[0])
        since, reached = [], starts
    return wrong, proven, running


def _explaining(
    amounts: Sequence[Decimal | None], among: Sequence[int], excess: Decimal
) -> tuple[int, ...]:
    """The rows that would explain a sum's excess: one too many, a wrong sign, or no amount."""
    suspects = tuple(at for at in among if amounts[at] in (excess, excess / 2))
    return suspects or tuple(at for at in among if amounts[at] is None)


def _column(rows: Sequence[Row], name: str) -> list[Decimal | None]:
    return [_number(row, name) for row in rows]


def _number(values: Values, name: str) -> Decimal | None:
    """None also where a project has a field of this name that holds no number."""
    value = values.get(name)
    return Decimal(value) if isinstance(value, str) and CANONICAL_NUMBER.fullmatch(value) else None
