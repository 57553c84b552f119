"""What the screen may show of a table. All that an audit hides is left out here."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.template.defaultfilters import pluralize

from reviewapp.models import Entry, Item
from reviewapp.schema.fields import FieldSpec, Value, rows_of
from reviewapp.schema.readings import CellReading, RowReading
from reviewapp.schema.tables import MAX_ROWS, TRANSACTIONS
from reviewapp.services.review import submit, table_checks, triage
from reviewapp.web.review.places import place_of

SURE = 0.9  # a cell with less confidence is marked as doubtful


@dataclass
class Table:
    columns: Sequence[FieldSpec]
    text: str  # its rows, as the form sends them
    offers: list[tuple[str, str]]  # other rows that can take their place: a title and their text
    has_running_balance: bool
    for_script: dict[str, Any]


def table_of(item: Item, entries: Sequence[Entry], entry: Entry, shown: Value) -> Table:
    spec, reading = entry.field.spec, entry.prediction.field_reading
    read = [] if submit.is_blind(item) or not reading else reading.rows
    offers = [(f"{_count(entry.predicted)} as read", entry.predicted)] if read else []
    offers += [
        (f"{_count(rows)} typed by {review.user}", rows)
        for review in triage.open_escalations(item)
        if (rows := rows_of(review.typed_rows.get(spec.name)))
    ]
    amounts = table_checks.amounts_of(item, entries, {})
    sure = 0 if entry.answered or submit.is_open_audit(item) else _sure_from(read, entry.waiting)
    return Table(
        spec.columns,
        _text(spec, shown),
        [(title, _text(spec, rows)) for title, rows in offers],
        spec.name == TRANSACTIONS.name,
        {
            "columns": [{"name": c.name, "title": c.title, "type": c.type} for c in spec.columns],
            "read": [_read_row(spec, row, item.reading.words, sure) for row in read],
            "check": asdict(table_checks.verdict_on(spec, rows_of(shown), amounts)),
            "mostRows": MAX_ROWS,
        },
    )


def _count(rows: Value) -> str:
    return f"{len(rows_of(rows))} row{pluralize(rows)}"


def _text(spec: FieldSpec, value: Value) -> str:
    """Written as the page's script writes it, so that equal rows give equal text."""
    rows = [{each.name: row.get(each.name) for each in spec.columns} for row in rows_of(value)]
    return json.dumps(rows, ensure_ascii=False, separators=(",", ":")) if rows else ""


def _sure_from(read: Sequence[RowReading], waiting: bool) -> float:
    """The confidence below which a cell is doubtful. In a waiting table, the least sure one is."""
    levels = sorted(cell.confidence for row in read for cell in row.cells.values())
    return max(SURE, levels[1]) if waiting and len(levels) > 1 else SURE


def _read_row(
    spec: FieldSpec, row: RowReading, words: list[list[Any]], sure: float
) -> dict[str, list[Any]]:
    cells = [row.cells.get(column.name, CellReading(None)) for column in spec.columns]
    return {
        "cells": [cell.value or "" for cell in cells],
        "places": [place_of(words, cell.words) for cell in cells],
        "doubts": [round(1 - cell.confidence, 4) * (cell.confidence < sure) for cell in cells],
    }
