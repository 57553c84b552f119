"""Queries that are compiled once. Django takes ten times as long to build one as SQLite to run it.

A decorated function builds its query from placeholders, so it must not look at the values of its
positional arguments. Each of those is a number, a text or a time, a collection of them, or None.
Keyword arguments are passed as they are, and each set of them gets a query of its own.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Model, QuerySet
from django.db.models import query as django_query
from django.db.models.sql import UpdateQuery

P = ParamSpec("P")
M = TypeVar("M", bound=Model)
Change = tuple[QuerySet[Any], dict[str, Any]]  # rows, chosen with no join, and their new values
Read = Callable[[Any], Any]  # from the cursor that ran a statement, to its result

MOST_FORMS = 256  # that are kept of one query
LONGEST_COLLECTION = 12  # each length is a form, so a query for more is compiled each time
SINGLE_VALUES = (int, float, str, datetime)
SINGLE = -1  # in place of a collection's length


def objects(build: Callable[P, QuerySet[M]]) -> Callable[P, list[M]]:
    """The function then gives model instances, with their related rows and annotations."""
    return _prepared(build, _compiler_of, _read_objects, list)


def rows(build: Callable[P, QuerySet[Any, Any]]) -> Callable[P, list[tuple[Any, ...]]]:
    """The function then gives the tuples of its `values_list`."""
    return _prepared(build, _compiler_of, _read_rows, list)


def update(build: Callable[P, Change]) -> Callable[P, int]:
    """The function then makes its change, and gives the number of rows."""
    return _prepared(build, _update_compiler_of, lambda _: lambda cursor: cursor.rowcount, int)


class _Placeholder(Expression):
    def __init__(self, value_in: Callable[[Sequence[Any]], Any]) -> None:
        super().__init__()
        self.value_in = value_in  # a call's arguments

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]

    def __add__(self, span: timedelta) -> "_Placeholder":  # type: ignore[override]
        return _Placeholder(lambda arguments: self.value_in(arguments) + span)

    def __sub__(self, span: timedelta) -> "_Placeholder":  # type: ignore[override]
        return self + -span


@dataclass(frozen=True, slots=True)
class _Statement:
    sql: str
    params: Sequence[Any]
    read: Read

    def run(self, arguments: Sequence[Any]) -> Any:
        database = connections[DEFAULT_DB_ALIAS]
        adapt = database.ops.adapt_unknown_value
        params = [
            adapt(each.value_in(arguments)) if isinstance(each, _Placeholder) else each
            for each in self.params
        ]
        with database.cursor() as cursor:
            cursor.execute(self.sql, params)
            return self.read(cursor)


def _prepared(
    build: Callable[..., Any],
    compiler_of: Callable[[Any], Any],
    reader_for: Callable[[Any], Read],
    nothing: Callable[[], Any],
) -> Any:
    def compiled(*arguments: Any, **fixed: Any) -> _Statement | None:
        compiler = compiler_of(build(*arguments, **fixed))
        try:
            sql, params = compiler.as_sql()
        except EmptyResultSet:
            return None
        return _Statement(sql, params, reader_for(compiler))

    @lru_cache(maxsize=MOST_FORMS)
    def kept(lengths: tuple[int | None, ...], **fixed: Any) -> _Statement | None:
        return compiled(*(_placeholder(*each) for each in enumerate(lengths)), **fixed)

    @wraps(build)
    def run(*given: Any, **fixed: Any) -> Any:
        arguments = [
            each if each is None or isinstance(each, SINGLE_VALUES) else list(each)
            for each in given
        ]
        lengths = tuple(map(_length, arguments))
        is_rare = any(length and length > LONGEST_COLLECTION for length in lengths)
        statement = compiled(*arguments, **fixed) if is_rare else kept(lengths, **fixed)
        return statement.run(arguments) if statement else nothing()

    return run


def _length(argument: Any) -> int | None:
    return None if argument is None else len(argument) if isinstance(argument, list) else SINGLE


def _placeholder(place: int, length: int | None) -> Any:
    def member(index: int) -> _Placeholder:
        return _Placeholder(lambda arguments: arguments[place][index])

    if length == SINGLE:
        return _Placeholder(lambda arguments: arguments[place])
    return None if length is None else [member(index) for index in range(length)]


def _compiler_of(chosen: QuerySet[Any, Any]) -> Any:
    return chosen.query.get_compiler(DEFAULT_DB_ALIAS)


def _update_compiler_of(change: Change) -> Any:
    chosen, values = change
    query: Any = chosen.query.chain(UpdateQuery)
    query.add_update_values(values)
    return query.get_compiler(DEFAULT_DB_ALIAS)


def _read_rows(compiler: Any) -> Read:
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    return lambda cursor: list(map(tuple, compiler.apply_converters(cursor.fetchall(), converters)))


def _read_objects(compiler: Any) -> Read:
    """As Django's ModelIterable does."""
    model, places = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    own = slice(places[0], places[-1] + 1)
    names = [column.target.attname for column, *_ in compiler.select[own]]
    related: Iterable[Any] = django_query.get_related_populators(  # type: ignore[call-arg]
        compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
    )

    def instance(row: tuple[Any, ...]) -> Model:
        made = model.from_db(DEFAULT_DB_ALIAS, names, row[own])
        for populator in related:
            populator.populate(row, made)
        for name, place in compiler.annotation_col_map.items():
            setattr(made, name, row[place])
        return made

    read_rows = _read_rows(compiler)
    return lambda cursor: list(map(instance, read_rows(cursor)))
