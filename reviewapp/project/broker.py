"""The embedded broker: a kombu transport on one table of a SQLite file.

kombu's own SQL transport would add SQLAlchemy, about 20 MB, to every process.
"""

import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils import json

SET_UP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT, body TEXT)
"""


class Channel(virtual.Channel):
    @cached_property
    def database(self) -> sqlite3.Connection:
        path = self.connection.client.transport_options["path"]
        # kombu's pool lends a channel to one thread at a time.
        database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        database.executescript(SET_UP)
        return database

    def _put(self, queue: str, message: Any, **options: Any) -> None:
        self.database.execute(
            "INSERT INTO message (queue, body) VALUES (?, ?)", (queue, json.dumps(message))
        )

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        oldest = "SELECT id, body FROM message WHERE queue = ? ORDER BY id LIMIT 1"
        for number, body in self.database.execute(oldest, (queue,)).fetchall():
            # The worker whose delete takes effect has the message.
            if self.database.execute("DELETE FROM message WHERE id = ?", (number,)).rowcount:
                return json.loads(body)
        raise Empty

    def _size(self, queue: str) -> int:
        count = "SELECT count(*) FROM message WHERE queue = ?"
        return self.database.execute(count, (queue,)).fetchone()[0]

    def _purge(self, queue: str) -> int:
        return self.database.execute("DELETE FROM message WHERE queue = ?", (queue,)).rowcount


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.05
    connection_errors = (sqlite3.OperationalError,)
