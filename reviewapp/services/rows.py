"""Whole tables as plain rows, in a form that both databases give and take unchanged."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.apps import apps
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection, models
from django.db.models.functions import Cast

CHUNK = 1_000
# These describe running processes, or are Django's permissions, which go unused.
LEFT_OUT = ("heartbeat", "prompt", "user_groups", "user_user_permissions")

Table = type[models.Model]


def tables(registry: Apps = apps) -> list[Table]:
    return [
        table
        for table in registry.get_app_config("reviewapp").get_models(include_auto_created=True)
        if table._meta.model_name not in LEFT_OUT
    ]


def columns(table: Table) -> list[Any]:
    """The primary key first."""
    return sorted(table._meta.fields, key=lambda column: not column.primary_key)


def column_names(table: Table) -> list[str]:
    return [column.column for column in columns(table)]


def read(table: Table) -> Iterator[tuple[Any, ...]]:
    """JSON stays text, which is quicker, and keeps its null apart from SQL's."""
    wanted = [
        Cast(column.name, models.TextField()) if _is_json(column) else column.attname
        for column in columns(table)
    ]
    rest = ordered = table._default_manager.order_by("pk").values_list(*wanted)
    while chunk := list(rest[:CHUNK]):
        yield from chunk
        rest = ordered.filter(pk__gt=chunk[-1][0])


def insert(table: Table, names: list[str], rows: Iterable[list[Any]]) -> int:
    """Past the models, which would set their own times. Times, decimals and bytes are text."""
    by_name, quote = {each.column: each for each in columns(table)}, connection.ops.quote_name
    fields, listed = [by_name[name] for name in names], ", ".join(map(quote, names))
    places = ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quote(table._meta.db_table)} ({listed}) VALUES ({places})"
    coded = [(place, column) for place, column in enumerate(fields) if _is_coded(column)]
    count, rows = 0, iter(rows)
    with connection.cursor() as cursor:
        while chunk := list(islice(rows, CHUNK)):
            for row in chunk:
                for place, column in coded:
                    row[place] = column.get_db_prep_save(column.to_python(row[place]), connection)
            cursor.executemany(statement, chunk)
            count += len(chunk)
    return count


def empty(tables: list[Table]) -> None:
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table._meta.db_table)}")


def continue_ids(tables: list[Table]) -> None:
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _is_json(column: models.Field) -> bool:
    return isinstance(column, models.JSONField)


def _is_coded(column: models.Field) -> bool:
    return isinstance(column, models.DateField | models.DecimalField | models.BinaryField)
