"""Finding the XML's values among the words of the PDF that carries it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import groupby

from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import FieldReading, RowReading, Word
from reviewapp.schema.values import fold
from reviewapp.schema.values.amounts import parse_amount
from reviewapp.schema.values.dates import dates_by_order
from worker.documents.tokens.dates import find_dates
from worker.einvoices.values import TABLES, TYPES

_FIGURE = re.compile(r"\d(?:[\d.,'’]*\d)?")
_SPACED_FIGURE = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?!\d)")
_PIECE = re.compile(r"\d+|[^\W\d_]+")
Place = list[int]  # positions among the words


class Print:
    """Every place at which a value is printed, in any of the ways in which it can be written."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.numbers: dict[Decimal, list[Place]] = defaultdict(list)
        self.in_thousands: set[int] = set()  # the words of figures such as 1 119,00
        self.dates: dict[str, list[Place]] = defaultdict(list)
        # All letters and digits in one text, and the word at each start of a run of either.
        pieces, self.starts, length = [], {}, 0
        printed = [(at, word) for at, word in enumerate(words) if not word.code_field]
        for at, word in printed:
            for piece in map(fold, _PIECE.findall(word.text)):
                self.starts[length] = at
                pieces.append(piece)
                length += len(piece)
        self.letters = "".join(pieces)
        for _, run in groupby(printed, lambda each: each[1].line):
            self._index(list(run))

    def _index(self, run: list[tuple[int, Word]]) -> None:
        line = " ".join(word.text for _, word in run)
        owners = [at for at, word in run for _ in range(len(word.text) + 1)]
        for start, end in find_dates(line):
            for day in set(dates_by_order(line[start:end]).values()):
                self.dates[day.isoformat()].append(sorted(set(owners[start:end])))
        spaced = list(_SPACED_FIGURE.finditer(line))
        self.in_thousands.update(at for each in spaced for at in owners[each.start() : each.end()])
        for figure in sorted([*_FIGURE.finditer(line), *spaced], key=re.Match.start):
            numbers = set()
            for mark in ".,":
                with suppress(InvalidValue):
                    numbers.add(parse_amount(figure[0], mark))
            for number in numbers:
                self.numbers[number].append(sorted(set(owners[figure.start() : figure.end()])))

    def places(self, kind: FieldType, value: str) -> list[Place]:
        """In reading order. An amount's sign is printed in too many ways to go by."""
        if kind in (FieldType.AMOUNT, FieldType.NUMBER):
            return self.numbers.get(abs(Decimal(value)), [])
        if kind == FieldType.DATE:
            return self.dates.get(value, [])
        return list(self._texts(fold(value)))

    def place(self, kind: FieldType, value: str) -> Place:
        """The first. An amount's is the last on that page, and never a part of a longer figure."""
        places = self.places(kind, value)
        if kind == FieldType.AMOUNT:
            places = [p for p in places[::-1] if len(p) > 1 or p[0] not in self.in_thousands]
            places.sort(key=lambda place: self.words[place[0]].page)
        return next(iter(places), [])

    def _texts(self, wanted: str) -> Iterator[Place]:
        """Spaces and punctuation do not matter, but 471 is not found in 47110."""
        start = self.letters.find(wanted) if wanted else -1
        while start >= 0:
            end = start + len(wanted)
            if start in self.starts and (end in self.starts or end == len(self.letters)):
                yield sorted({self.starts[at] for at in range(start, end) if at in self.starts})
            start = self.letters.find(wanted, start + 1)


def locate(readings: Mapping[str, FieldReading], words: Sequence[Word]) -> dict[str, FieldReading]:
    """The readings, with words for each value that is printed."""
    page, placed = Print(words), {}
    for name, reading in readings.items():
        if name in TABLES:
            reading = replace(reading, rows=list(_rows(TABLES[name], reading.rows, page)))
        elif reading.value and (place := page.place(TYPES[name], reading.value)):
            reading = replace(reading, words=place, word_confidences=[1.0] * len(place))
        placed[name] = reading
    return placed


def _rows(spec: FieldSpec, rows: Sequence[RowReading], page: Print) -> Iterator[RowReading]:
    """Each row is looked for after the one before, and its numbers near its first telling cell."""
    anchor_name = "description" if spec.name == "lines" else "net"
    after = 0
    for row in rows:
        places = {
            column.name: page.places(column.type, value)
            for column in spec.columns
            if (value := row.cells[column.name].value)
        }
        anchors = places.get(anchor_name) or places.get(spec.columns[-1].name)
        if not anchors:
            yield row
            continue
        anchor = anchors[min(bisect_left(anchors, [after]), len(anchors) - 1)][0]
        after = anchor + 1
        cells = {
            name: replace(cell, words=_nearest(places.get(name, []), anchor, page.words))
            for name, cell in row.cells.items()
        }
        yield replace(row, cells=cells)


def _nearest(places: list[Place], anchor: int, words: Sequence[Word]) -> Place:
    """The place most nearly level with the anchor, on its page."""
    middle, own = bisect_left(places, [anchor]), words[anchor]
    near = [p for p in places[max(middle - 3, 0) : middle + 3] if words[p[0]].page == own.page]
    return min(
        near,
        key=lambda p: (round(abs(words[p[0]].box[1] - own.box[1]), 2), p[0] < anchor),
        default=[],
    )
