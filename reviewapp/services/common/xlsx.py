"""Plain XLSX workbooks. Each cell is written by its type, so text never becomes a formula."""

import pickle
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from rustpy_xlsxwriter import Format, write_worksheets

ROWS_PER_SHEET = 1_048_575  # below the headings
ROWS_PER_CHUNK = 500
LONGEST_TEXT = 32_767
LONGEST_SHEET_NAME = 27  # of 31, which leaves room for a number
NOT_IN_A_SHEET_NAME = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")
EXACT_DIGITS = 15  # the most that a spreadsheet keeps of a number
FIRST_DATE = date(1900, 3, 1)  # that spreadsheets agree on


@dataclass(frozen=True, slots=True)
class Heading:
    title: str
    width: int
    number_format: str | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    headings: Sequence[Heading]
    rows: Iterable[Sequence[Any]]  # text, numbers, dates and booleans; "" leaves a cell empty


class _Title(str):
    """The library takes a row as a dict by title, and two columns may have the same one."""

    __hash__, __eq__ = object.__hash__, object.__eq__


def write(path: Path, sheets: Iterable[Sheet]) -> None:
    """Rows that do not fit on their sheet continue on another."""
    headings: dict[str, Sequence[Heading]] = {}
    contents: list[tuple[str, Any]] = []
    with ExitStack() as cleanup:
        # The library needs all of the sheets at once, so rows wait on disk while they are counted.
        for sheet in sheets:
            for rows in _sheetfuls(iter(sheet.rows)):
                headings[name := _free_name(sheet.name, headings)] = sheet.headings
                kept = cleanup.enter_context(TemporaryFile())
                while chunk := [_as_stored(row) for row in islice(rows, ROWS_PER_CHUNK)]:
                    pickle.dump(chunk, kept)
                contents.append((name, _by_title(kept, sheet.headings)))
        write_worksheets(
            contents,
            path,
            bold_headers=True,
            freeze_panes={name: {"row": 1} for name in headings},
            column_widths={name: [each.width for each in own] for name, own in headings.items()},
            column_formats={name: list(map(_format, own)) for name, own in headings.items()},
        )


def _sheetfuls(rows: Iterator[Sequence[Any]]) -> Iterator[Iterator[Sequence[Any]]]:
    """At least one. Each must be read to its end before the next."""
    yield islice(rows, ROWS_PER_SHEET)
    for first in rows:
        yield chain([first], islice(rows, ROWS_PER_SHEET - 1))


def _free_name(wanted: str, others: Iterable[str]) -> str:
    """It is numbered if it is taken."""
    stem = NOT_IN_A_SHEET_NAME.sub("_", wanted)[:LONGEST_SHEET_NAME]
    taken = {each.lower() for each in others}
    names = [stem, *(f"{stem} {number}" for number in range(2, len(taken) + 2))]
    return next(each for each in names if each.lower() not in taken)


def _as_stored(row: Sequence[Any]) -> list[Any]:
    return [(cell[:LONGEST_TEXT] or None) if isinstance(cell, str) else _kept(cell) for cell in row]


def _kept(cell: Any) -> Any:
    """Numbers and dates that a spreadsheet would change become text."""
    if isinstance(cell, Decimal):
        return str(cell) if len(cell.as_tuple().digits) > EXACT_DIGITS else float(cell)
    return str(cell) if isinstance(cell, date) and cell < FIRST_DATE else cell


def _by_title(kept: IO[bytes], headings: Sequence[Heading]) -> Iterator[dict[str, Any]]:
    titles, size = [_Title(each.title) for each in headings], kept.tell()
    if not size:
        yield dict.fromkeys(titles)  # the headings come from the first row
    kept.seek(0)
    while kept.tell() < size:
        yield from (dict(zip(titles, row, strict=True)) for row in pickle.load(kept))


def _format(heading: Heading) -> Format:
    return Format().set_num_format(heading.number_format or "General")
