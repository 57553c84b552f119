"""Records laid out as sheets: one with a row for each item, and one for each table's rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from reviewapp.models import Field
from reviewapp.schema.fields import FieldType, rows_of
from reviewapp.schema.roles import FieldRole
from reviewapp.services.common.spreadsheets import Column, Row, Style, Table
from reviewapp.services.exporting.records import Record

# Figures and dates leave as numbers and dates; all else is text. In its item's row, a table is
# the number of its rows.
TYPED: dict[str, tuple[Style, Callable[[Any], Any]]] = {
    FieldType.AMOUNT: (Style.AMOUNT, Decimal),
    FieldType.NUMBER: (Style.QUANTITY, Decimal),
    FieldType.DATE: (Style.DATE, date.fromisoformat),
    FieldType.TABLE: (Style.COUNT, len),
}
ABOUT_THE_ITEM = ("id", "status", "finished_at", "source", "source_url", "other_sources")
ORIGIN_COLUMNS = {f"origin_{key}": key for key in ("author", "title", "date", "id", "url")}


def further_columns(fields: Sequence[Field]) -> list[str]:
    """They come last, so that a program that reads by position finds the others in their places."""
    has_vendor = any(field.name == FieldRole.VENDOR for field in fields)
    return ["vendor_id"] * has_vendor + ["submitted_by", *ORIGIN_COLUMNS]


class Titles:
    """Keeps our own columns from taking the exact name of a field, or of a table's column."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self.taken = set(reserved)

    def column(self, key: str, title: str = "", style: Style = Style.TEXT) -> Column:
        title = title or key
        while title in self.taken:
            title = f"_{title}"
        self.taken.add(title)
        return Column(key, title, style)


def of_items(
    records: Iterable[Record],
    fields: Sequence[Field],
    details: Sequence[str],
    further: Sequence[str],
) -> Table:
    own = Titles(field.name for field in fields).column
    columns = [own("file")]
    for field in fields:
        key, style = f"{field.pk} value", style_of(field.type)
        counted = f"{field.name}_rows"
        columns.append(
            own(key, counted, style) if field.is_table else Column(key, field.name, style)
        )
    columns += map(own, ABOUT_THE_ITEM)
    for detail in details:
        columns += (own(f"{field.pk} {detail}", f"{field.name}_{detail}") for field in fields)
    columns += map(own, further)
    return Table("values", "Values", columns, map(_row_maker(fields, details), records))


def of_rows(
    records: Iterable[Record],
    table: Field,
    fields: Sequence[Field],
    details: Sequence[str],
    further: Sequence[str],
) -> Table:
    """Each row also names its document. The document's amounts are left out, since a sum down
    the column would count them once for each row."""
    cells = table.spec.columns
    beside = [each for each in fields if each.type not in (FieldType.AMOUNT, FieldType.TABLE)]
    own = Titles(each.name for each in cells).column
    columns = [own("file"), own("id"), own("row", style=Style.COUNT)]
    columns += (Column(f"cell {each.name}", each.name, style_of(each.type)) for each in cells)
    columns += [own("status"), *([own("version")] if "before" in details else [])]
    columns += (own(f"{table.pk} {detail}", detail) for detail in details if detail != "before")
    columns += (own(f"{each.pk} value", each.name, style_of(each.type)) for each in beside)
    columns += map(own, further)
    row_of = _row_maker([table, *beside], details)

    def rows() -> Iterator[Row]:
        for record in records:
            about = row_of(record)
            for version, listed in _versions(record["fields"].get(table.name, {})).items():
                for number, row in enumerate(rows_of(listed), 1):
                    in_row = {f"cell {c.name}": typed(c.type, row.get(c.name)) for c in cells}
                    yield {**about, **in_row, "row": number, "version": version}

    return Table(table.name, table.title, columns, rows())


def _versions(table: dict[str, Any]) -> dict[str, Any]:
    """A correction lists a table only if it changed, and then both as it was and as it is."""
    if "before" not in table:
        return {"": table.get("value")}
    changed = table["before"] != table["value"]
    return {"before": table["before"], "now": table["value"]} if changed else {}


def about_the_item(record: Record) -> dict[str, Any]:
    """The record with its lists as text. Of several origins, the first is given."""
    others = [each["source"] or each["source_url"] for each in record["other_sources"]]
    row = record | {"other_sources": " | ".join(others)}
    if origins := record.get("origins"):
        row |= {column: origins[0][key] for column, key in ORIGIN_COLUMNS.items()}
    return row


def _row_maker(fields: Sequence[Field], details: Sequence[str]) -> Callable[[Record], Row]:
    """What can be worked out once is, since the function runs for every item."""
    cells = [
        (
            f"{field.pk} {part}",
            field.name,
            part,
            TYPED[field.type][1] if field.type in TYPED and part in ("value", "before") else None,
        )
        for field in fields
        for part in ("value", *details)
    ]

    def row_of(record: Record) -> Row:
        row, values = about_the_item(record), record["fields"]
        for key, name, part, convert in cells:
            if name in values and (cell := values[name].get(part)) is not None:
                row[key] = convert(cell) if convert else cell
        return row

    return row_of


def typed(field_type: str, value: Any) -> Any:
    return TYPED[field_type][1](value) if value is not None and field_type in TYPED else value


def style_of(field_type: str) -> Style:
    return TYPED[field_type][0] if field_type in TYPED else Style.TEXT
