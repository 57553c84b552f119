"""ZIP files that are sent as they are written, so that memory stays flat."""

import io
from collections.abc import Iterable, Iterator
from typing import Any
from zipfile import ZipFile, ZipInfo

from django.utils import timezone

from reviewapp.models import Item
from reviewapp.services.common import storage
from reviewapp.services.intake import listings

LONGEST_NAME = 200  # bytes

Member = tuple[str, Iterable[bytes]]  # a path, and the content in chunks


class Outflow(io.RawIOBase):
    """What ZipFile has written since it was last drained."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self.chunks.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        chunks, self.chunks = self.chunks, []
        return b"".join(chunks)


def stream(members: Iterable[Member]) -> Iterator[bytes]:
    out, now = Outflow(), timezone.localtime().timetuple()[:6]
    with ZipFile(out, "w") as archive:
        for path, chunks in members:
            with archive.open(ZipInfo(path, now), "w") as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield out.drain()
    yield out.drain()


def original_of(item: Item) -> bytes | None:
    """None if the item has been deleted meanwhile."""
    try:
        return storage.read(storage.original_name(item))
    except FileNotFoundError:
        if Item.objects.filter(pk=item.pk, deleted_at=None).exists():
            raise
        return None


def file_name(name: str) -> str:
    """An item's name, as any file system takes it."""
    return listings.safe_name(name).encode()[-LONGEST_NAME:].decode(errors="ignore").strip(". ")
