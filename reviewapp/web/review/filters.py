"""Template filters for the review pages."""

from datetime import datetime
from difflib import SequenceMatcher
from itertools import zip_longest

from django import template
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.html import format_html_join

from reviewapp.models import Decision
from reviewapp.schema.fields import FieldSpec, FieldType, Row, Value, rows_of
from reviewapp.schema.values.dates import date_readings

register = template.Library()
MOST_CHANGES = 12


@register.filter
def said(value: Value) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list):
        return f"{len(value)} row{pluralize(value)}"
    return "Not on this document" if value is None else value


@register.filter
def table_body(value: Value, table: FieldSpec) -> str:
    """Built here, since a template loop over a long statement's cells is slow."""
    return format_html_join("", "<tr>{}</tr>", ([_cells(row, table)] for row in rows_of(value)))


def _cells(row: Row, table: FieldSpec) -> str:
    cells = ((column.type, row.get(column.name) or "") for column in table.columns)
    return format_html_join("", '<td class="{}">{}</td>', cells)


@register.filter
def row_changes(decision: Decision) -> list[str]:
    """How an answer changed a table that had rows."""
    columns, changes = decision.field.spec.columns, []
    old, new = (
        [tuple(row.get(column.name) or "–" for column in columns) for row in rows_of(value)]
        for value in (decision.previous, decision.value)
    )
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        before, after = old[start:end], new[new_start:new_end]
        if tag == "equal" or not (old and new):
            continue
        for number, (was, now) in enumerate(zip_longest(before, after), new_start + 1):
            if was and now:
                changed = [
                    each for each in zip(columns, was, now, strict=True) if each[1] != each[2]
                ]
                changes += [f"Row {number}, {of.title.lower()}: {a} → {b}" for of, a, b in changed]
            else:
                changes.append(f"{'Added' if now else 'Removed'}: {' · '.join(now or was)}")
    more = len(changes) - MOST_CHANGES
    return changes[:MOST_CHANGES] + [f"And {more} more."] * (more > 0)


@register.filter
def spelled(value: str, field_type: str) -> str:
    """A date with its month in words, since 09-07 and 07-09 look alike."""
    days = date_readings(value) if value and field_type == FieldType.DATE else ()
    return f"{days[0].day} {days[0]:%B %Y}" if days else value


@register.filter
def age(since: datetime) -> str:
    minutes = max(0, int((timezone.now() - since).total_seconds() // 60))
    if minutes < 120:
        return f"{minutes} min"
    return f"{minutes // 60} h" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days"
