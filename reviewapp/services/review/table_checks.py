"""Checking tables while a person types: cells that cannot be read, and rows that do not add up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from django.db.models import QuerySet

from reviewapp.models import Entry, Field, Item
from reviewapp.schema import arithmetic
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import FieldSpec, FieldType, Row, Value, rows_of
from reviewapp.schema.reasons import Reason
from reviewapp.schema.tables import MAX_ROWS, TAX_LINES
from reviewapp.schema.values.amounts import format_amount
from reviewapp.services.common import prepared
from reviewapp.services.common.errors import InvalidAnswers
from reviewapp.services.review import parse_answers, submit


@dataclass(frozen=True)
class Finding:
    row: int  # from 0, as is the column
    column: int
    kind: str  # "refused" if the cell cannot be read, "wrong" if its row does not add up
    sentence: str


@dataclass(frozen=True)
class Verdict:
    state: str = ""  # "agrees", "differs" or "refused"; empty with nothing to check against
    summary: str = ""
    findings: list[Finding] = field(default_factory=list)
    running: list[str] = field(default_factory=list)  # a statement's balance after each row


def check_typed(
    item: Item, entries: Sequence[Entry], typed: Mapping[str, Value]
) -> dict[str, Verdict]:
    """A verdict on each table of a review screen."""
    amounts = amounts_of(item, entries, typed)
    return {
        entry.field.name: _check_cells(item, entries, entry, typed.get(entry.field.name), amounts)
        for entry in entries
        if entry.field.is_table
    }


def amounts_of(
    item: Item, entries: Sequence[Entry], typed: Mapping[str, Value]
) -> dict[str, Value]:
    """What the tables are checked against. In a blind audit, nothing that the model read."""
    amounts: dict[str, Value] = {}
    for entry in entries:
        if entry.field.type != FieldType.AMOUNT:
            continue
        name, is_hidden = entry.field.name, submit.is_blind(item) and not entry.answered
        text = typed.get(name, None if is_hidden else entry.value)
        try:
            amounts |= parse_answers.parse(item, entries, {name: text})
        except InvalidAnswers:
            continue  # it is half typed
        # Without an optional subtotal that was left empty, net lines would never add up.
        if Reason.LEFT_EMPTY in entry.reasons and not (text or entry.waiting or entry.answered):
            amounts[name] = None if is_hidden else entry.predicted
    return amounts


def verdict_on(spec: FieldSpec, rows: list[Row], amounts: Mapping[str, Value]) -> Verdict:
    """For canonical rows."""
    check = arithmetic.check_table(spec, rows, amounts)
    running = ["" if each is None else format_amount(each) for each in check.running]
    names = [column.name for column in spec.columns]
    summed = "tax" if spec.name == TAX_LINES.name else "amount"
    findings = [
        Finding(at, names.index(summed), "wrong", _fault(rows[at], running[at] if running else ""))
        for at in check.wrong_rows
    ]
    state = "differs" if check.fails else "agrees" if check.sum_agrees else ""
    return Verdict(state, check.sentence, findings, running)


def _check_cells(
    item: Item, entries: Sequence[Entry], entry: Entry, typed: Value, amounts: Mapping[str, Value]
) -> Verdict:
    if len(rows_of(typed)) > MAX_ROWS:
        return Verdict("refused", f"A table can have at most {MAX_ROWS} rows.")
    spec, read_cell = entry.field.spec, parse_answers.cell_reader(item, entries, entry, typed)
    rows, refused = [], []
    for at, cells in enumerate(rows_of(typed)):
        row: Row = {}
        for number, column in enumerate(spec.columns):
            try:
                value = read_cell(column, cells.get(column.name))
                row[column.name] = None if value is None else str(value)
            except InvalidValue as problem:
                refused.append(Finding(at, number, "refused", f"{column.title}: {problem}"))
        rows.append(row)
    if not refused:
        return verdict_on(spec, rows, amounts)
    cells_refused = f"{len(refused)} cells" if len(refused) > 1 else "A cell"
    return Verdict("refused", f"{cells_refused} cannot be read.", refused)


def _fault(row: Row, running: str) -> str:
    """What is wrong with a row that the arithmetic points to."""

    def product(a: str, b: str) -> Decimal:
        return Decimal(str(row[a])) * Decimal(str(row[b]))

    if running and row["balance"] not in (running, None):
        return f"The balance before and this amount make {running}, not {row['balance']}."
    if arithmetic.line_holds(row) is False:
        amount = product("quantity", "unit_price")
        return f"{row['quantity']} × {row['unit_price']} is {amount:.2f}, not {row['amount']}."
    if arithmetic.tax_line_holds(row) is False:
        tax = product("rate", "net") / 100
        return f"{row['rate']}% of {row['net']} is {tax:.2f}, not {row['tax']}."
    if not (row.get("amount") or row.get("tax")):
        return "This row has no amount."
    return "The sum would agree without this row, or with its sign changed."


@prepared.rows
def table_names(project_id: int) -> QuerySet[Field, tuple[str]]:
    return Field.objects.filter(project=project_id).tables().values_list("name")
