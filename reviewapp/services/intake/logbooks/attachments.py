"""What the reader of each kind of logbook gives."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import datetime, time
from typing import Any, NamedTuple, Protocol
from urllib.parse import quote

from django.utils import timezone

from reviewapp.models import Logbook, Origin
from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Refused

PAGE = 200
SHOWN = ("name", "source", "entry_id", "author", "title")
SUFFIX = re.compile(r"\.([a-z]\w{0,7})$")
READABLE = {
    "avif", "bmp", "gif", "heic", "heif", "jfif", "jpe", "jpeg", "jpg", "pdf", "png", "tif", "tiff",
    "webp",
}  # fmt: skip


class Unavailable(Refused):
    """An attachment cannot be read now, and perhaps can later."""


class StillChanging(Unavailable):
    pass


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    locator: str  # by which its reader finds it
    source: str  # for its item
    entry_id: str
    url: str
    date: datetime | None
    author: str
    title: str

    def as_json(self) -> dict[str, Any]:
        texts = {key: clean_text(getattr(self, key))[:1000] for key in SHOWN}
        return asdict(self) | texts | {"date": self.date and self.date.isoformat()}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Attachment":
        date = saved["date"] and datetime.fromisoformat(saved["date"])
        return replace(cls(**saved), date=date)

    @property
    def key(self) -> str:
        return _hash(self.entry_id or self.url, self.locator)

    @property
    def digest(self) -> str:
        return _hash(self.url, self.date and self.date.timestamp(), self.author, self.title)

    @property
    def may_be_readable(self) -> bool:
        """A name with no suffix says nothing, so such a file is left to the worker."""
        suffix = SUFFIX.search(self.name.lower())
        return not suffix or suffix[1] in READABLE

    @property
    def origin(self) -> Origin:
        return Origin(
            kind=Origin.Kind.LOGBOOK,
            external_id=self.entry_id,
            url=self.url,
            date=self.date,
            author=self.author,
            title=self.title,
        )


class Page(NamedTuple):
    attachments: list[Attachment]
    cursor: dict[str, Any]  # from which to go on, once these are saved
    starts_anew: bool = False  # what was listed before and not taken may no longer be there


class Reader(Protocol):
    def pages(self) -> Iterator[Page]:
        """At least all that is new or changed since the logbook's cursor."""

    def sample(self) -> list[Attachment]:
        """A few attachments, found quickly."""

    def read(self, attachment: Attachment) -> bytes: ...


def link_to(logbook: Logbook, entry_id: str) -> str:
    return logbook.link.replace("{id}", quote(entry_id, safe="")) if entry_id else ""


def earliest(logbook: Logbook) -> datetime | None:
    zone = timezone.get_default_timezone()
    return datetime.combine(logbook.since, time(), zone) if logbook.since else None


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
