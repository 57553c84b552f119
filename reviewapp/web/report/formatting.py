"""Numbers as the report prints them."""

import math
from datetime import date
from html import escape
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from reviewapp.services.common.spreadsheets import Column, Row, Style, Table

NUMERIC = {
    Style.COUNT: ",.0f",
    Style.NUMBER: ",.1f",
    Style.SCORE: ",.3f",
    Style.SHARE: ".1%",
    Style.HOURS: ",.2f",
    Style.MONEY: ",.2f",
}
UNITS = ((2 * 86_400, 86_400, "days"), (2 * 3_600, 3_600, "h"), (120, 60, "min"))


def shown(value: Any, style: str, missing: str = "") -> str:
    if value is None:
        return missing or "–"
    if isinstance(value, str):
        return value
    if isinstance(value, date):
        return f"{value.day} {value:%b %Y}"
    if style == Style.SECONDS:
        size, unit = next(((size, unit) for least, size, unit in UNITS if value >= least), (1, "s"))
        return f"{value / size:,.1f} {unit}"
    return format(value, f"z{NUMERIC[Style(style)]}").replace("-", "−")


def roughly(value: float) -> str:
    """An estimate, with fewer decimals the larger it is."""
    decimals = 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    return f"{value:z,.{decimals}f}".replace("-", "−")


def small_share(share: float) -> str:
    """Two figures, however small: an upper bound must not be printed as zero."""
    decimals = max(1, -1 - math.floor(math.log10(share))) if share else 0
    return f"{share:.{decimals}%}"


def is_numeric(column: Column) -> bool:
    return column.style not in (Style.TEXT, Style.DATE)


def rows_html(table: Table) -> SafeString:
    """Built here, since a template takes half a second over a year of daily rows."""
    classes = ["number" if is_numeric(column) else "" for column in table.columns]

    def line(tag: str, texts: list[str]) -> str:
        cells = (
            f'<{tag} class="{kind}{" muted" * (text == "0")}">{escape(text)}</{tag}>'
            for kind, text in zip(classes, texts, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    def data(row: Row) -> str:
        return line(
            "td", [shown(row[each.key], each.style, each.missing) for each in table.columns]
        )

    head = line("th", [column.title for column in table.columns])
    foot = f"<tfoot>{data(table.footer)}</tfoot>" if table.footer else ""
    return mark_safe(f"<thead>{head}</thead><tbody>{''.join(map(data, table.rows))}</tbody>{foot}")
