"""Reading and writing many rows at once, where Django would spend its time on each cell."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections, models

MOST_CELLS = 20_000  # in one statement. SQLite takes 32,766.
PLAIN_TYPES = (bool, int, float, str, bytes)


def insert(rows: Sequence[models.Model], unique: Sequence[str] = ()) -> None:
    """Save new rows of one model, and set their ids. Call inside a transaction.

    A row replaces a stored one that has the same values in the `unique` columns.
    """
    if not rows:
        return
    meta = rows[0]._meta
    fields = [field for field in meta.fields if field is not meta.auto_field]
    names = [f'"{field.attname}"' for field in fields]
    ending = f"RETURNING {meta.pk.attname}"
    if unique:
        replaced = ", ".join(f"{name} = excluded.{name}" for name in names)
        ending = f"ON CONFLICT ({', '.join(unique)}) DO UPDATE SET {replaced} {ending}"
    columns = [(field.attname, _adapter(field)) for field in fields]
    size, marks = MOST_CELLS // len(fields), f"({', '.join(['%s'] * len(fields))})"
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        for start in range(0, len(rows), size):
            part = rows[start : start + size]
            cursor.execute(
                f"INSERT INTO {meta.db_table} ({', '.join(names)}) "
                f"VALUES {', '.join([marks] * len(part))} {ending}",
                [adapt(row[name]) for row in map(vars, part) for name, adapt in columns],
            )
            for row, (pk,) in zip(part, cursor.fetchall(), strict=True):
                setattr(row, meta.pk.attname, pk)
                row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(
    model: type[models.Model], changes: Mapping[int, Mapping[str, Any]], key: str = "id"
) -> None:
    """Give each row its own new values. `changes` is by the value in the `key` column."""
    database, alike = connections[DEFAULT_DB_ALIAS], defaultdict(list)
    for found_by, values in changes.items():
        if values:
            alike[tuple(values)].append(found_by)
    for names, keys in alike.items():
        columns = [(name, _adapter(model._meta.get_field(name))) for name in names]
        settings = ", ".join(f'"{name}" = %s' for name in names)
        with database.cursor() as cursor:
            cursor.executemany(
                f"UPDATE {model._meta.db_table} SET {settings} WHERE {key} = %s",
                [[*(adapt(changes[each][name]) for name, adapt in columns), each] for each in keys],
            )


def select(sql: str, ids: Iterable[int]) -> list[tuple[Any, ...]]:
    """Rows as the database gives them. `{ids}` in the query stands for the list."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql.format(ids=", ".join(f"{each:d}" for each in ids) or "NULL"))
        return cursor.fetchall()


def raw_rows(chosen: models.QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """The rows of a `values_list`, without Django's conversion of each cell."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        try:
            cursor.execute(*chosen.query.sql_with_params())
        except EmptyResultSet:
            return []
        return cursor.fetchall()


def parse_all(texts: Iterable[str | None]) -> list[Any]:
    """JSON texts, in one call rather than one each."""
    return json.loads(f"[{','.join(text or 'null' for text in texts)}]")


@cache
def _adapter(field: Any) -> Callable[[Any], Any]:
    if isinstance(field, models.JSONField):
        return lambda value: None if value is None else json.dumps(value)
    return lambda value: (
        value
        if value is None or isinstance(value, PLAIN_TYPES)
        else field.get_db_prep_save(value, connections[DEFAULT_DB_ALIAS])
    )
