"""Reading a folder whose entries.csv lists its files, as any logbook can be exported."""

import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import quote, unquote

from reviewapp.models import Logbook
from reviewapp.schema.labels import ENTRIES
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import entry_tables, listings
from reviewapp.services.intake.logbooks import attachments, local_files
from reviewapp.services.intake.logbooks.attachments import Attachment, Page


class Table:
    def __init__(self, logbook: Logbook) -> None:
        self.logbook = logbook
        self.folder = local_files.folder_at(logbook.location)

    def pages(self) -> Iterator[Page]:
        """The whole table whenever it has changed, and none of it if any row is faulty."""
        path = self._path()
        cursor = {"stamp": local_files.stamp(path)}
        if cursor == self.logbook.cursor:
            return
        if local_files.is_changing(path):
            raise attachments.StillChanging(f"{ENTRIES} is still being written.")
        for _ in self._attachments(path):
            pass
        yield Page([], {}, starts_anew=True)
        rest = self._attachments(path)
        while found := list(islice(rest, attachments.PAGE)):
            yield Page(found, {})
        yield Page([], cursor)

    def sample(self) -> list[Attachment]:
        return list(islice(self._attachments(self._path()), attachments.PAGE))

    def read(self, attachment: Attachment) -> bytes:
        name = unquote(attachment.locator)
        spellings = (Path(name), Path(unicodedata.normalize("NFD", name)))
        return local_files.read_attachment(self.folder, spellings)

    def _path(self) -> Path:
        def spellings() -> Iterator[Path]:
            yield Path(ENTRIES)  # first, which saves listing a huge folder
            yield from filter(
                listings.is_entry_table, (Path(e.name) for e in self.folder.iterdir())
            )

        try:
            return local_files.find(self.folder, spellings())
        except attachments.Unavailable:
            raise Refused(f"This folder has no {ENTRIES}.") from None

    def _attachments(self, path: Path) -> Iterator[Attachment]:
        for name, origin in entry_tables.read(self.logbook.project, lambda: path.open("rb")):
            yield Attachment(
                name=Path(name).name,
                locator=quote(name),
                source=name,
                entry_id=origin.external_id,
                url=origin.url or attachments.link_to(self.logbook, origin.external_id),
                date=origin.date,
                author=origin.author,
                title=origin.title,
            )
