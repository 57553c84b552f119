"""Reading entries.csv, which says for each file of a folder which logbook entry it came from."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, time
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import IO, cast

from django.utils import timezone

from reviewapp.models import Item, Origin, Project
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import DateOrder
from reviewapp.schema.label_sheets import NOT_A_LABEL, ROUNDED_NUMBER, InvalidTable, stream_sheet
from reviewapp.schema.labels import ENTRIES
from reviewapp.schema.values import clean_text
from reviewapp.schema.values.dates import date_order_of, parse_date
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import listings, origins, uploads

# Each column by the folded names that it may have.
COLUMNS = {
    "file": "file", "filename": "file",
    "id": "id", "entry": "id", "entryid": "id",
    "link": "link", "url": "link",
    "date": "date",
    "author": "author",
    "title": "title", "subject": "title",
}  # fmt: skip
WANTED = "a “file” column, and any of “id”, “link”, “date”, “author” and “title”"
WHOLE_NUMBER = re.compile(r"^(\d+)\.0$")  # as data tools write a column that has empty cells
TIME = re.compile(
    r"(?:(?<=\d)T)?(?<!\d)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<utc>Z|UTC|GMT)?(?P<offset>[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)

Opener = Callable[[], IO[bytes]]


def read(project: Project, open_table: Opener) -> Iterator[tuple[str, Origin]]:
    """Each row's file, as a path inside the folder, with its entry. One row is held at a time."""
    days = {TIME.sub(" ", row.get("date", "")) for _, row in _rows(open_table)}
    order = date_order_of(days) or cast(DateOrder, project.date_order) or None
    for number, row in _rows(open_table):
        try:
            if name := row.get("file"):  # an entry may have no attachment
                yield file_key(name), _origin(row, order)
        except InvalidValue as problem:
            raise Refused(f"{ENTRIES}, row {number}: {problem}") from problem


class Entries:
    """The tables that came with a ZIP or folder. Each names files from where it lies."""

    def __init__(self, project: Project, tables: Mapping[Path, Opener]) -> None:
        self.by_file: dict[str, list[Origin]] = {}
        for path, open_table in tables.items():
            for name, origin in read(project, open_table):
                self.by_file.setdefault(file_key(path.parent / name), []).append(origin)

    def link_of(self, path: Path) -> str:
        return next((origin.url for origin in self.by_file.get(file_key(path), [])), "")

    def record(self, path: Path, item_ids: Iterable[int]) -> None:
        for item_id, origin in product(item_ids, self.by_file.get(file_key(path), [])):
            origins.record(Item(pk=item_id), origin)

    def missing_from(self, paths: Iterable[Path]) -> list[str]:
        """A sentence for each listed file that is not among these."""
        missing = self.by_file.keys() - set(map(file_key, paths))
        return [
            f"{clean_text(name)}: {ENTRIES} lists this file, but it is not there."
            for name in sorted(missing)
        ]


def file_key(name: str | Path) -> str:
    """A path as it is compared. macOS stores "ä" as "a" and an accent."""
    return listings.inner_path(unicodedata.normalize("NFC", str(name))).as_posix()


def _rows(open_table: Opener) -> Iterator[tuple[int, dict[str, str]]]:
    def is_header(keys: list[str]) -> bool:
        named = {COLUMNS[key] for key in keys if key in COLUMNS}
        return "file" in named and len(named) > 1

    try:
        with open_table() as file:
            for number, record in stream_sheet(ENTRIES, file, COLUMNS, is_header, WANTED)[1]:
                # Of two names for one column, the first in COLUMNS counts.
                keys = (key for key in reversed(COLUMNS) if key in record)
                yield number, {COLUMNS[key]: record[key] for key in keys}
    except InvalidTable as problem:
        raise Refused(str(problem)) from problem


def _origin(row: dict[str, str], order: DateOrder | None) -> Origin:
    entry_id, link = row.get("id", ""), row.get("link", "").replace(" ", "%20")
    if ROUNDED_NUMBER.fullmatch(entry_id) or NOT_A_LABEL.fullmatch(entry_id):
        raise InvalidValue(f"a spreadsheet has replaced this id with “{entry_id}”.")
    if link and not uploads.LINK.fullmatch(link):
        raise InvalidValue(f"the link “{row['link']}” must start with http:// or https://.")
    return Origin(
        kind=Origin.Kind.LOGBOOK,
        external_id=WHOLE_NUMBER.sub(r"\1", entry_id),
        url=link,
        date=parse_moment(row["date"], order) if row.get("date") else None,
        author=row.get("author", ""),
        title=row.get("title", ""),
    )


_parse_day = lru_cache(maxsize=4096)(parse_date)


def parse_moment(text: str, order: DateOrder | None = None) -> datetime:
    """A date with or without a time. With no zone of its own, it is in the installation's."""
    day, moment = _parse_day(" ".join(TIME.sub(" ", text, count=1).split()), order), time()
    if found := TIME.search(text):
        hour = int(found["hour"])
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"].lower() == "p")
        zone = found["offset"] or ("Z" if found["utc"] else "")
        try:
            moment = time.fromisoformat(
                f"{hour:02}:{found['minute']}:{found['second'] or '00'}{zone}"
            )
        except ValueError:
            raise InvalidValue(f"“{text}” has no valid time of day.") from None
    return datetime.combine(day, moment, moment.tzinfo or timezone.get_default_timezone())
