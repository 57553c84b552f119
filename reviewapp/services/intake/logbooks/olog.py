"""Reading a Phoebus Olog service over HTTP. It is sent nothing but GET requests."""

import base64
import time
from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

from django.utils import timezone
from pydantic import BaseModel, Field, ValidationError

from reviewapp.models import Logbook
from reviewapp.schema.limits import MAX_FILE_BYTES
from reviewapp.services.common import http_client, stored_secrets
from reviewapp.services.common.errors import Refused, TooLarge
from reviewapp.services.common.http_client import Unreachable
from reviewapp.services.intake.logbooks import attachments
from reviewapp.services.intake.logbooks.attachments import Attachment, Page, Unavailable

TIMEOUT_SECONDS = 20
LONGEST_ANSWER_SECONDS = 300
# Elasticsearch refuses offsets past 10,000, so a new search starts from the date reached.
MOST_IN_A_SEARCH = 9_000
# Olog creates an entry first and adds its attachments afterwards.
RECENT = timedelta(hours=1)
# It cannot be searched for edits, so all of it is listed again this often.
RELIST_AFTER = timedelta(days=1)
ZONES = [timedelta(minutes=minutes) for minutes in range(-12 * 60, 14 * 60 + 1, 15)]
EPOCH = datetime.fromtimestamp(0, UTC)
NOT_OLOG = "This does not answer as Phoebus Olog does. Its address usually ends in /Olog."


class BadRequest(Unavailable):
    pass


class NotFound(Unavailable):
    pass


class _File(BaseModel):
    id: str | None = None
    filename: str | None = None


class _Entry(BaseModel):
    id: int
    milliseconds: int = Field(alias="createdDate", ge=0, lt=10**14)
    owner: str | None = None
    title: str | None = None
    attachments: list[_File] | None = None

    @property
    def created(self) -> datetime:
        return EPOCH + timedelta(milliseconds=self.milliseconds)


class _Found(BaseModel):
    logs: list[_Entry]


class Olog:
    def __init__(self, logbook: Logbook) -> None:
        self.logbook = logbook

    def pages(self) -> Iterator[Page]:
        now, cursor = timezone.now(), self.logbook.cursor
        start = attachments.earliest(self.logbook) or EPOCH
        if abs(now.timestamp() - cursor.get("began", 0)) > RELIST_AFTER.total_seconds():
            cursor = {"began": now.timestamp()}
        elif "reached" in cursor:
            start = max(start, min(datetime.fromisoformat(cursor["reached"]), now - RECENT))
        for entries in self._entries_from(start):
            reached = entries[-1].created.isoformat()
            yield Page(self._attachments_of(entries), cursor | {"reached": reached})

    def _entries_from(self, start: datetime) -> Iterator[list[_Entry]]:
        """Oldest first. Only an empty page is the end, as a server may cap the size of a page."""
        search, offset = self._starting_at(start), 0
        while entries := self._search(sort="up", size=attachments.PAGE, **search, offset=offset):
            if entries[0].created > entries[-1].created:
                raise Refused("This Olog cannot list its oldest entries first. Upgrade it.")
            yield entries
            offset += len(entries)
            if offset >= MOST_IN_A_SEARCH:
                last_second = entries[-1].created.replace(microsecond=0)
                if last_second <= start:
                    raise Refused(f"Olog has too many entries at {start} to list them all.")
                start, search, offset = last_second, self._starting_at(last_second), 0

    def _starting_at(self, start: datetime) -> dict[str, str]:
        """Search terms whose results leave out nothing from `start` on.

        Older servers ignore `tz` and read the time in a zone of their own, which they do not tell.
        So find the latest wall-clock time whose first result is still no later than `start`.
        """
        if start < EPOCH + timedelta(days=1):
            return {}

        def terms(zone: timedelta) -> dict[str, Any]:
            return {"start": f"{start.astimezone(UTC) + zone:%Y-%m-%d %H:%M:%S}.000", "tz": "UTC"}

        def is_too_late(zone: timedelta) -> bool:
            try:
                first = self._search(sort="up", size=1, **terms(zone))
            except BadRequest:  # Olog's answer to a start in the future
                return True
            return not first or first[0].created.replace(microsecond=0) > start

        return terms(ZONES[max(bisect_left(ZONES, True, key=is_too_late) - 1, 0)])

    def sample(self) -> list[Attachment]:
        return self._attachments_of(self._search(sort="down", size=attachments.PAGE))

    def read(self, attachment: Attachment) -> bytes:
        try:
            data = self._get(attachment.locator)
        except (Unavailable, TooLarge):
            raise
        except Refused as problem:  # such as a name that cannot be looked up: no fault of this file
            raise Unreachable(str(problem)) from problem
        if not data:
            raise Unavailable("Olog sent an empty file.")
        return data

    def _attachments_of(self, entries: list[_Entry]) -> list[Attachment]:
        return [
            Attachment(
                name=file.filename or "unnamed",
                locator=_path_of(entry, file),
                source=f"olog/{entry.id}/{file.filename or 'unnamed'}",
                entry_id=str(entry.id),
                url=attachments.link_to(self.logbook, str(entry.id)),
                date=entry.created,
                author=entry.owner or "",
                title=entry.title or "",
            )
            for entry in entries
            for file in entry.attachments or []
        ]

    def _search(self, offset: int = 0, **terms: Any) -> list[_Entry]:
        terms["from"] = offset
        if self.logbook.names:
            terms["logbooks"] = self.logbook.names
        try:
            answer = self._get(f"logs/search?{urlencode(terms, quote_via=quote)}")
            return _Found.model_validate_json(answer).logs
        except (NotFound, ValidationError) as error:
            raise Refused(NOT_OLOG) from error

    def _get(self, path: str) -> bytes:
        url, deadline = f"{self.logbook.location}/{path}", time.monotonic() + LONGEST_ANSWER_SECONDS
        with http_client.request("GET", url, self._headers(), timeout=TIMEOUT_SECONDS) as response:
            _check_status(response.status)
            data = bytearray()
            while chunk := response.read1(2**16):
                data += chunk
                if len(data) > MAX_FILE_BYTES:
                    raise TooLarge(f"This is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
                if time.monotonic() > deadline:
                    raise Unreachable(f"No whole answer within {LONGEST_ANSWER_SECONDS} seconds.")
            return bytes(data)

    def _headers(self) -> dict[str, str]:
        if not self.logbook.password:
            return {}
        password = stored_secrets.decrypt(self.logbook.password, server=self.logbook.location)
        both = base64.b64encode(f"{self.logbook.username}:{password}".encode()).decode()
        return {"Authorization": f"Basic {both}"}


def _path_of(entry: _Entry, file: _File) -> str:
    """By id where there is one: by name, Olog sends nothing if two attachments share it."""
    if file.id:
        return f"attachment/{quote(file.id, safe='')}"
    return f"logs/attachments/{entry.id}/{quote(file.filename or '', safe='')}"


def _check_status(status: int) -> None:
    if status == HTTPStatus.OK:
        return
    said = f"Olog answered HTTP {status}."
    if status == HTTPStatus.BAD_REQUEST:
        raise BadRequest(said)
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise NotFound(f"Olog does not have this file (HTTP {status}).")
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        raise Unreachable(f"{said} Check the user name and password.")
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        raise Unreachable(f"{said} Redirects are not followed: give the final address.")
    raise Unreachable(said)
