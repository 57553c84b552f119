"""Which projects a worker leaves alone for now, because none of their files could be read."""

import logging
import time
from dataclasses import dataclass

from reviewapp.schema.fields import Kind

log = logging.getLogger(__name__)

SHORTEST, LONGEST = 5, 120  # seconds


@dataclass(frozen=True)
class Pause:
    kind: Kind
    reason: str
    until: float  # by time.monotonic


class Pauses:
    def __init__(self) -> None:
        self.by_project: dict[int, Pause] = {}

    def add(self, project_id: int, kind: Kind, reason: str, seconds_lost: float) -> None:
        """A slow failure gets a long pause, so that trying again does not starve other projects."""
        log.error("Reading is paused, and files wait in the queue. %s", reason)
        seconds = min(max(4 * seconds_lost, SHORTEST), LONGEST)
        self.by_project[project_id] = Pause(kind, reason, time.monotonic() + seconds)

    def end(self, project_id: int) -> None:
        self.by_project.pop(project_id, None)

    def projects(self) -> list[int]:
        return [pk for pk, pause in self.by_project.items() if pause.until > time.monotonic()]

    def reason(self, kind: Kind) -> str:
        """It stands until the next try, or until it is clear that no file is left to try."""
        since = time.monotonic() - 2 * SHORTEST
        pauses = list(self.by_project.values())  # a copy, as the heartbeat's thread asks this
        return next(
            (each.reason for each in pauses if each.kind == kind and each.until > since), ""
        )
