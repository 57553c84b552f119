"""Transactions that run beside others on PostgreSQL. On SQLite, each is a plain `atomic()`.

A plain `atomic()` excludes every other writer. The busiest paths ask for less here. Locks are
taken in this order, so that none of them can deadlock: the project's, the installation's, the rows
of the items, then the one for duplicates. docs/architecture.md says what each protects.

The outermost transaction sets the locks. An `atomic()` inside it is only a savepoint.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connection, transaction

P = ParamSpec("P")
R = TypeVar("R")

# Each ends with its transaction, so a pooler may hand the connection to someone else.
EVERYONE = "SELECT pg_advisory_xact_lock(hashtext('reviewapp'))"
SHARED = "SELECT pg_advisory_xact_lock_shared(hashtext('reviewapp'))"
PROJECT = "SELECT pg_advisory_xact_lock(hashtext('reviewapp project'), {:d})"
DUPLICATES = "SELECT pg_advisory_xact_lock(hashtext('reviewapp duplicates'))"


@dataclass(frozen=True, slots=True)
class Narrow:
    """The locks of a transaction that does not exclude everyone."""

    project_id: int | None

    @property
    def statement(self) -> str:
        return f"{PROJECT.format(self.project_id)}; {SHARED}" if self.project_id else SHARED


class TooNarrow(Exception):
    """A transaction needs more than it locked. Taking more now could deadlock, so it must end."""


def own_rows() -> AbstractContextManager[None]:
    """A transaction that changes only rows that it adds, or has locked itself."""
    return _transaction(Narrow(None))


def project(project_id: int) -> AbstractContextManager[None]:
    """A transaction that may change a project's counts, vendor records and waiting items."""
    require_project(project_id)
    return _transaction(Narrow(project_id))


def in_project(find: Callable[[Any], int]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Run a function under the lock of the project that `find` gives for its first argument.

    If that proves too narrow, the function is rolled back and run again with everyone excluded.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def run(*args: P.args, **options: P.kwargs) -> R:
            is_nested = connection.in_atomic_block
            if _held() or (connection.vendor == "postgresql" and not is_nested):
                try:
                    with project(find(args[0])):
                        return function(*args, **options)
                except TooNarrow:
                    if is_nested:
                        raise
            with transaction.atomic():
                return function(*args, **options)

        return run

    return decorate


def require_project(project_id: int) -> None:
    """Raises TooNarrow if another transaction could be changing this project now."""
    if (held := _held()) and held.project_id != project_id:
        raise TooNarrow(f"This transaction does not hold the lock of project {project_id}.")


def duplicates() -> None:
    """Keep others from looking for duplicates, in any project, until this transaction ends."""
    if _held():
        with connection.cursor() as cursor:
            cursor.execute(DUPLICATES)


def _held() -> Narrow | None:
    return getattr(connection, "held_locks", None) if connection.in_atomic_block else None


@contextmanager
def _transaction(locks: Narrow) -> Iterator[None]:
    database: Any = connection  # postgresql.base takes the locks as the transaction begins
    database.next_locks = None if database.in_atomic_block else locks
    try:
        with transaction.atomic():
            yield
    finally:
        database.next_locks = None
