"""A table with an admin's own columns, read where their names are the printed headings."""

from contextlib import suppress

from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import DateOrder, FieldSpec, FieldType
from reviewapp.schema.readings import CellReading, RowReading
from reviewapp.schema.values import canonical, fold
from reviewapp.schema.values.letters import plain_letters
from worker.documents.tables.headers import Column, Header, header_at, headings, is_all_words
from worker.documents.tables.rows import (
    Piece,
    Row,
    amount_cell,
    cell,
    distance,
    number_cell,
    text_cell,
    text_of,
)
from worker.documents.tables.vocabulary import heading_role
from worker.documents.tables.wrapping import wrapped_rows

TRUST, DOUBT = 0.7, 0.3  # no arithmetic checks these cells
END_GAP = 5.0  # line heights without a row, after which the table has ended


def read_own_columns(spec: FieldSpec, rows: list[Row], order: DateOrder | None) -> list[RowReading]:
    """No rows unless a printed header has more than half of the columns."""
    found = []
    for row in filter(is_all_words, rows):
        if _match(spec, headings(row)):
            header = header_at(rows, row)
            if 2 * len(columns := _match(spec, header.columns)) > len(spec.columns):
                found.append((header, columns))
    ends = [header.first for header, _ in found[1:]] + [len(rows)]
    return [
        reading
        for (header, columns), end in zip(found, ends, strict=False)
        for reading in _rows_under(spec, header, columns, rows, end, order)
    ]


def _match(spec: FieldSpec, printed: list[Column]) -> dict[FieldSpec, Column]:
    """By the same words, then by part of them, then by the same meaning: `quantity` and "Qté"."""
    matched: dict[FieldSpec, Column] = {}
    for closeness in range(3):
        for own in spec.columns:
            name, role = fold(plain_letters(own.name)), heading_role(own.name)
            for column in printed:
                text = fold(plain_letters(column.text))
                is_part = len(name) > 2 and name in text and len(column.text.split()) <= 4
                is_same = (name == text, is_part, role and role == column.role)[closeness]
                if is_same and own not in matched and column not in matched.values():
                    matched[own] = column
    return matched


def _rows_under(
    spec: FieldSpec,
    header: Header,
    columns: dict[FieldSpec, Column],
    rows: list[Row],
    end: int,
    order: DateOrder | None,
) -> list[RowReading]:
    def read(own: FieldSpec, block: list[Row]) -> CellReading:
        if own not in columns:
            return CellReading(None, DOUBT)
        pieces = [piece for row in block for piece in header.under(row, [columns[own]])]
        return _cell(own, pieces, order)

    # Text wraps and figures do not, so a figure marks a new row.
    marking = [own for own in columns if own.type != FieldType.TEXT] or list(columns)[:1]
    anchors: list[Row] = []
    body = set()
    for row in rows[header.last + 1 : end]:
        filled = [own for own in columns if read(own, [row]).value]
        if "carried" in row.meanings and len(filled) < len(columns):
            continue
        is_sum = "total" in row.meanings and row.money and len(filled) < len(columns)
        if is_sum or (anchors and END_GAP < distance(anchors[-1], row) < float("inf")):
            break
        body.add(row)
        if set(filled) & set(marking) and 2 * len(filled) >= len(columns):
            anchors.append(row)
    blocks = wrapped_rows(rows, anchors, body.__contains__, lambda _: False)
    return [
        RowReading(
            {c.name: read(c, block if c.type == FieldType.TEXT else [anchor]) for c in spec.columns}
        )
        for anchor, block in zip(anchors, blocks, strict=True)
    ]


def _cell(own: FieldSpec, pieces: list[Piece], order: DateOrder | None) -> CellReading:
    if own.type == FieldType.TEXT or not pieces:
        return text_cell(pieces, TRUST)
    if own.type in (FieldType.AMOUNT, FieldType.NUMBER):
        as_cell = amount_cell if own.type == FieldType.AMOUNT else number_cell
        for piece in pieces:
            if (
                number := piece.token.percent if piece.number is None else piece.number
            ) is not None:
                return as_cell(number, piece, TRUST)
    with suppress(InvalidValue):
        value = canonical(own.type, text_of(pieces), order)
        return cell(str(value) if value else None, pieces, TRUST)
    return cell(None, pieces, DOUBT)
