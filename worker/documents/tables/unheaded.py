"""Where a statement has no known header, its columns are where dated rows have their figures."""

from worker.documents.tables.days import day_at
from worker.documents.tables.headers import Column, Header
from worker.documents.tables.rows import Piece, Row, overlap


def inferred_header(rows: list[Row]) -> list[Header]:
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
            if group is None:
                groups.append(group := [])
            group.append(piece)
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
    return [Header(columns, dated[0][0].index, dated[0][0].index - 1, is_guessed=True)]
