"""Reading entries.csv, which says for each file of a folder which logbook entry it came from."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import lru_cache
from typing import IO, cast

from django.utils import timezone

from reviewapp.models import Origin, Project
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import DateOrder
from reviewapp.schema.label_sheets import NOT_A_LABEL, ROUNDED_NUMBER, InvalidTable, stream_sheet
from reviewapp.schema.labels import ENTRIES
from reviewapp.schema.values.dates import date_order_of, parse_date
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import listings, uploads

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


def by_file(project: Project, open_table: Opener) -> dict[str, list[Origin]]:
    found: dict[str, list[Origin]] = {}
    for name, origin in read(project, open_table):
        found.setdefault(name, []).append(origin)
    return found


def file_key(name: object) -> str:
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
        external_id=entry_id,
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
