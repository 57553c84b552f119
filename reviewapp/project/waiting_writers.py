"""Keeping some of the web server's threads free for reading while the write lock is stuck."""

import threading
import time
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

PATIENCE = 3  # seconds
# Outside a transaction, these are what can wait for a lock. The last begins one on PostgreSQL.
WRITES = ("INSERT", "UPDATE", "DELETE", "BEGIN IMMEDIATE", "SET LOCAL")


class WaitingWriters:
    """Only so many threads wait for the lock. Others queue for a place while the line moves."""

    def __init__(self, most: int) -> None:
        self.places = threading.Semaphore(most)
        self.moved_at = time.monotonic()

    def install(self) -> None:
        connection_created.connect(self._wrap, weak=False)

    def _wrap(self, connection: BaseDatabaseWrapper, **details: Any) -> None:
        if self not in connection.execute_wrappers:  # it may be connecting again
            connection.execute_wrappers.append(self)

    def __call__(self, execute: Callable, sql: str, params: Any, many: bool, context: dict) -> Any:
        if context["connection"].in_atomic_block or not sql.lstrip().startswith(WRITES):
            return execute(sql, params, many, context)
        while not self.places.acquire(timeout=0.05):
            if time.monotonic() - self.moved_at > PATIENCE:
                raise OperationalError("Another process is holding the database's write lock.")
        self.moved_at = time.monotonic()
        try:
            return execute(sql, params, many, context)
        finally:
            self.places.release()
