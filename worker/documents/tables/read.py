"""Reads a project's tables, and the fields of a bank statement."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from reviewapp.schema.arithmetic import with_arithmetic
from reviewapp.schema.builtin import STATEMENT_FIELDS
from reviewapp.schema.fields import DateOrder, FieldSpec, FieldType, Value
from reviewapp.schema.readings import CellReading, DocumentText, FieldReading, RowReading
from reviewapp.schema.reasons import Reason
from reviewapp.schema.tables import LINES, MAX_ROWS, TABLES, TAX_LINES, TRANSACTIONS
from worker.documents.tables.headers import find_headers
from worker.documents.tables.lines import read_lines
from worker.documents.tables.own_columns import read_own_columns
from worker.documents.tables.rows import printed_rows
from worker.documents.tables.statement import read_statement
from worker.documents.tables.tax_lines import read_tax_lines
from worker.documents.tokens.tokens import Token

# The trust that a table which was not found is not there.
NO_TAX, NOT_FOUND = 0.9, 0.4
_STATEMENT_TYPES = {spec.name: spec.type for spec in STATEMENT_FIELDS}


def read_tables(
    text: DocumentText,
    tokens: list[Token],
    fields: Sequence[FieldSpec],
    tagged: Mapping[str, str | None],
    is_credit: bool = False,
    order: DateOrder | None = None,
    readings: Mapping[str, FieldReading] | None = None,
) -> dict[str, FieldReading]:
    """`tagged` has the tagger's value for each built-in field, with amounts as printed, and
    `readings` the project's other fields. A statement's field replaces a less sure reading."""
    tables = [spec for spec in fields if spec.type == FieldType.TABLE]
    readings = readings or {}
    rows = printed_rows(text, tokens)
    headers = find_headers(rows)
    builtin = {spec.name for spec in tables if _is_builtin(spec)}
    found: dict[str, list[RowReading]] = {}
    result: dict[str, FieldReading] = {}
    subtotal, tax, total = (
        Decimal(value) if (value := tagged.get(name)) else None
        for name in ("subtotal", "tax", "total")
    )
    if builtin & {LINES.name, TAX_LINES.name}:
        net = abs(total) - abs(tax) if total and tax else None
        totals = {abs(amount) for amount in (subtotal, net, total) if amount}
        found[LINES.name], line_rows = read_lines(rows, headers, totals, is_credit)
        if TAX_LINES.name in builtin:
            found[TAX_LINES.name] = read_tax_lines(rows, headers, line_rows, tax, is_credit)
    others: dict[str, Value] = {name: reading.predicted for name, reading in readings.items()}
    if TRANSACTIONS.name in builtin:
        found[TRANSACTIONS.name], statement = read_statement(rows, headers, order)
        if statement["bank"].value is None and "bank" in readings:
            statement["bank"] = FieldReading(tagged.get("vendor"), NOT_FOUND)
        for spec in fields:
            if spec.name in statement and _STATEMENT_TYPES[spec.name] == spec.type:
                result[spec.name] = _better(statement[spec.name], readings.get(spec.name), spec)
        others |= {name: each.value for name, each in (statement | result).items()}
    for spec in tables:
        if spec.name in builtin:
            absent = NO_TAX if spec.name == TAX_LINES.name and not tax else NOT_FOUND
            reading = with_arithmetic(spec, _table(spec, found[spec.name], absent), others)
        elif own := read_own_columns(spec, rows, order):
            reading = _table(spec, own, NOT_FOUND)
        else:
            reading = FieldReading(None, 0.0, reasons=[Reason.UNTRAINED])
        result[spec.name] = _with_doubt_on_wrong_rows(reading)
    return result


def _better(by_rule: FieldReading, other: FieldReading | None, spec: FieldSpec) -> FieldReading:
    """A project's own model may have learned the field. Currency has only the general rules."""
    if other is None or (spec.type == FieldType.CURRENCY and other.value != by_rule.value):
        return by_rule
    return other if other.model_confidence > by_rule.model_confidence else by_rule


def _is_builtin(spec: FieldSpec) -> bool:
    return spec.name in TABLES and set(TABLES[spec.name].columns) <= set(spec.columns)


def _table(spec: FieldSpec, rows: list[RowReading], absent: float) -> FieldReading:
    """A column that an admin added to a built-in table is left for a person."""
    unread = CellReading(None, 0.0)
    kept = [
        RowReading({column.name: row.cells.get(column.name, unread) for column in spec.columns})
        for row in rows[:MAX_ROWS]
    ]
    least = min((each.confidence for row in kept for each in row.cells.values()), default=absent)
    return FieldReading(None, least if len(rows) <= MAX_ROWS else 0.0, rows=kept)


def _with_doubt_on_wrong_rows(reading: FieldReading) -> FieldReading:
    """So that the review page opens on the amount that the arithmetic points to."""
    rows = [
        replace(row, cells=row.cells | {"amount": replace(row.cells["amount"], confidence=0.2)})
        if row.fails and "amount" in row.cells
        else row
        for row in reading.rows
    ]
    least = min((each.confidence for row in rows for each in row.cells.values()), default=1.0)
    return replace(reading, rows=rows, model_confidence=min(reading.model_confidence, least))
