"""All that differs between SQLite's FTS5 and PostgreSQL's text search."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction

from reviewapp.services.browsing.terms import IDS_IN_A_DAY
from reviewapp.services.browsing.words import Condition

SQLITE = """
    SELECT {columns} FROM reviewapp_search CROSS JOIN reviewapp_searchrow
    ON id = reviewapp_search.rowid WHERE reviewapp_search MATCH %s
"""
# Compiling takes longer than these queries do. With too little memory, rows are checked again.
POSTGRESQL = """
    SET LOCAL jit = off; SET LOCAL work_mem = '64MB'; SET LOCAL max_parallel_workers_per_gather = 0;
    SELECT {columns} FROM reviewapp_searchrow
    WHERE reviewapp_terms(file_terms, value_terms, page_terms) @@ %s::tsquery
"""
SMALL_INDEX_PAGES = 1_000
MERGED_PAGES = 200  # in one transaction, which a reviewer's submit waits for


@dataclass(frozen=True, slots=True)
class Query:
    """Each range includes both of its ends."""

    conditions: Sequence[Condition]
    keys: tuple[int, int] | None = None
    item_ids: tuple[int, int] | None = None
    amounts: tuple[float, float] | None = None


def rows(query: Query, columns: Sequence[str] = ("id",)) -> list[tuple[Any, ...]]:
    """All matches, in no order. Callers keep them few, with a sample or a range."""
    if connection.vendor == "sqlite":
        key = "reviewapp_search.rowid"  # the index holds this, so no row is read to test it
        sql, item_id = SQLITE, f"{key} %% {IDS_IN_A_DAY}"
        text = _spelled(query.conditions, " AND ", " OR ", '"{}"', "*")
    else:
        sql, key, item_id = POSTGRESQL, "id", "item_id"
        text = _spelled(query.conditions, " & ", " | ", "'{}'", ":*")
    sql, values = sql.format(columns=", ".join(columns)), list[Any]([text])
    for column, ends in ((key, query.keys), (item_id, query.item_ids), ("amount", query.amounts)):
        if ends:
            sql += f" AND {column} BETWEEN %s AND %s"
            values += ends
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        while connection.vendor == "postgresql" and cursor.nextset():
            pass
        return cursor.fetchall()


def _spelled(
    conditions: Sequence[Condition], both: str, either: str, quoted: str, star: str
) -> str:
    """No term holds a quote or a backslash, so none needs escaping."""

    def spell(term: str) -> str:
        return quoted.format(term.removesuffix("*")) + star * term.endswith("*")

    return both.join(
        "(" + either.join(f"({both.join(map(spell, terms))})" for terms in condition) + ")"
        for condition in conditions
        if condition
    )


def empty() -> None:
    rebuild = "INSERT INTO reviewapp_search (reviewapp_search) VALUES ('rebuild')"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":  # removing a row fails if the index does not have it
            cursor.execute(rebuild)
        cursor.execute("DELETE FROM reviewapp_searchrow")


def purge_if_small() -> None:
    """FTS5 keeps a removed row's terms until it merges the whole index."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT 1 FROM reviewapp_search_data LIMIT 1 OFFSET {SMALL_INDEX_PAGES}"
            )
            if not cursor.fetchone():
                _merge(-2 * SMALL_INDEX_PAGES)


def purge() -> None:
    """The same for an index of any size, in short transactions."""
    pages = -MERGED_PAGES  # a negative number starts a merge of everything
    while connection.vendor == "sqlite" and _merge(pages):
        pages = MERGED_PAGES
        time.sleep(0.05)


@transaction.atomic
def _merge(pages: int) -> bool:
    """Returns whether there was anything to merge."""
    with connection.cursor() as cursor:
        before = connection.connection.total_changes
        cursor.execute(
            "INSERT INTO reviewapp_search (reviewapp_search, rank) VALUES ('merge', %s)", [pages]
        )
        return bool(connection.connection.total_changes - before > 1)
