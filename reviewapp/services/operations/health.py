"""A worker's reports on itself. It is healthy only if it is reading, or has nothing to read."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from reviewapp.schema.fields import Kind
from reviewapp.services.common import jobs
from reviewapp.services.scoring import claims
from reviewapp.services.scoring.pauses import Pauses

STALLED_AFTER = 3 * jobs.RESEND_AFTER.total_seconds()
STALLED = "Files are waiting, but no message reaches the worker. Check the broker and `sweep`."


class WorkerHealth:
    def __init__(self, pauses: Pauses) -> None:
        self.pauses = pauses
        self.is_in_task = False
        self.idle_with_files_since: dict[Kind, float] = {}

    @contextmanager
    def in_task(self) -> Iterator[None]:
        self.is_in_task = True
        try:
            yield
        finally:
            self.idle_with_files_since.clear()
            self.is_in_task = False

    def report(self, queues: Iterable[str]) -> None:
        for queue in queues:
            jobs.beat(queue, "" if queue == jobs.TRAINING else self._problem(Kind(queue)))

    def _problem(self, kind: Kind) -> str:
        if reason := self.pauses.reason(kind):
            return f"Reading is paused. {reason}"
        if self.is_in_task or not claims.next_in_line(kind):
            self.idle_with_files_since.pop(kind, None)
            return ""
        since = self.idle_with_files_since.setdefault(kind, time.monotonic())
        return STALLED if time.monotonic() - since > STALLED_AFTER else ""
