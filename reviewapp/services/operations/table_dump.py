"""Whole tables as plain rows, in a form that both databases give and take unchanged."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.apps import apps
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.db.models.functions import Cast

CHUNK = 1_000
# The first two describe running processes. A session's key would sign in whoever read the backup.
LEFT_OUT = ("reviewapp.heartbeat", "reviewapp.wakeup", "sessions.session")
# JSON has no type for these, so they are saved as text.
CODED = (
    models.BinaryField, models.DateField, models.DecimalField, models.DurationField,
    models.TimeField, models.UUIDField,
)  # fmt: skip

Table = type[models.Model]


def tables(registry: Apps = apps) -> list[Table]:
    """Those of every installed app."""
    return [
        table
        for table in registry.get_models(include_auto_created=True)
        if table._meta.managed and not table._meta.proxy and table._meta.label_lower not in LEFT_OUT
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
    """By SQL, because saving through the models would set new creation times."""
    by_name, quote = {each.column: each for each in columns(table)}, connection.ops.quote_name
    coded = [(place, by_name[name]) for place, name in enumerate(names) if _is_coded(by_name[name])]
    target = f"{quote(table._meta.db_table)} ({', '.join(map(quote, names))})"
    count, rows, database = 0, iter(rows), connections[DEFAULT_DB_ALIAS]
    while chunk := list(islice(rows, CHUNK)):
        for row in chunk:
            for place, column in coded:
                row[place] = column.get_db_prep_save(column.to_python(row[place]), database)
        _insert_chunk(target, chunk)
        count += len(chunk)
    return count


def _insert_chunk(target: str, chunk: list[list[Any]]) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in chunk:
                    copy.write_row(row)
        else:
            places = ", ".join(["%s"] * len(chunk[0]))
            cursor.executemany(f"INSERT INTO {target} VALUES ({places})", chunk)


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
    return isinstance(column, CODED)
