"""Reading the folder of a PSI ELOG logbook: a text file for each day, and attachments beside it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

from reviewapp.models import Logbook
from reviewapp.schema.errors import InvalidValue
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import entry_tables, listings
from reviewapp.services.intake.logbooks import attachments, local_files
from reviewapp.services.intake.logbooks.attachments import Attachment, Page

DAY_FILE = re.compile(r"\d{6}a\.log")
YEAR_FOLDER = re.compile(r"\d{4}")
ENTRY_START = re.compile(rb"\$@MID@\$: *(\d+)")
HEADER_END = b"=" * 40
UPLOAD_TIME = re.compile(r"^\d{6}_\d{6}_")  # ELOG puts it before each attachment's name
SAMPLED_DAYS = 30


class Elog:
    def __init__(self, logbook: Logbook) -> None:
        self.logbook = logbook
        self.folder = local_files.folder_at(logbook.location)

    def pages(self) -> Iterator[Page]:
        """ELOG edits an entry in its own day's file, so any file that has changed is read again."""
        stamps, found = dict(self.logbook.cursor), []
        for path in self._day_files():
            name, stamp = path.relative_to(self.folder).as_posix(), local_files.stamp(path)
            if stamps.get(name) != stamp:
                found += self._attachments_in(path)
                stamps[name] = stamp
            if len(found) >= attachments.PAGE:
                yield Page(found, stamps)
                found = []
        if stamps != self.logbook.cursor:
            yield Page(found, stamps)

    def sample(self) -> list[Attachment]:
        latest = islice(reversed(self._day_files()), SAMPLED_DAYS)
        return [each for path in latest for each in reversed(self._attachments_in(path))]

    def read(self, attachment: Attachment) -> bytes:
        """It lies in the folder for the year of its upload, which need not be its entry's."""
        name = listings.inner_path(os.fsdecode(unquote_to_bytes(attachment.locator))).name
        places = (Path(_century(name) + name[:2], name), Path(name))
        return local_files.read_attachment(self.folder, places)

    def _day_files(self) -> list[Path]:
        """Oldest first. Links are passed over: one could lead out of the folder."""
        found = []
        years = [path for path in _inside(self.folder, YEAR_FOLDER) if path.is_dir()]
        for folder in (self.folder, *years):
            found += [path for path in _inside(folder, DAY_FILE) if path.is_file()]
        if not found:
            raise Refused(
                "This folder has no ELOG files, which are named like 260302a.log. "
                "Give the folder of one logbook, such as logbooks/demo."
            )
        return sorted(found, key=lambda path: _century(path.name) + path.name)

    def _attachments_in(self, path: Path) -> list[Attachment]:
        found = []
        for entry_id, header in _headers(path):
            if header.get(b"draft"):
                continue
            date = None
            with suppress(InvalidValue):
                date = entry_tables.parse_moment(self._text(header.get(b"date", b"")))
            for stored in filter(None, header.get(b"attachment", b"").split(b",")):
                name = UPLOAD_TIME.sub("", self._text(stored))
                attachment = Attachment(
                    name=name,
                    locator=quote_from_bytes(stored),
                    source=f"{self.folder.name}/{entry_id}/{name}",
                    entry_id=entry_id,
                    url=attachments.link_to(self.logbook, entry_id),
                    date=date,
                    author=self._attribute(header, self.logbook.author_attribute),
                    title=self._attribute(header, self.logbook.title_attribute),
                )
                found.append(attachment)
        return found

    def _attribute(self, header: dict[bytes, bytes], name: str) -> str:
        return self._text(header.get(name.encode(self.logbook.encoding, "replace").lower(), b""))

    def _text(self, data: bytes) -> str:
        return data.decode(self.logbook.encoding, "replace")


def _century(name: str) -> str:
    return "20" if name[:2] < "80" else "19"


def _inside(folder: Path, pattern: re.Pattern[str]) -> list[Path]:
    with os.scandir(folder) as listed:
        return [Path(e.path) for e in listed if pattern.fullmatch(e.name) and not e.is_symlink()]


def _headers(path: Path) -> Iterator[tuple[str, dict[bytes, bytes]]]:
    """Each entry's id and attributes. A header that is not yet written to its end is left out."""
    entry_id, header = "", dict[bytes, bytes]()
    # Latin-1 keeps every byte, and text mode takes any system's line ends.
    with path.open(encoding="latin-1") as file:
        for line in (text.rstrip("\n").encode("latin-1") for text in file):
            if start := ENTRY_START.match(line):
                entry_id, header = start[1].decode(), {}
            elif entry_id and line == HEADER_END:
                yield entry_id, header
                entry_id = ""
            elif entry_id:
                name, _, value = line.partition(b": ")
                header.setdefault(name.lower(), value)
