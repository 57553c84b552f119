"""Finds IBANs, also those that are wrapped over several lines."""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import iban, numdb

from reviewapp.schema.readings import Word
from worker.documents.tokens.segments import Segment

_HEAD = r"(?:(?<![A-Z0-9])|(?<=IBAN))([A-Z]{2}) ?\d\d"
_IBAN = re.compile(_HEAD + r"(?: {0,2}[A-Z0-9]){11,32}")
_AT_LINE_END = re.compile(_HEAD + r"(?: ?[A-Z0-9]){0,29}$")


@cache
def _length(country: str) -> int:
    structure = numdb.get("iban").info(country)[0][1].get("bban")
    return 4 + sum(map(int, re.findall(r"\d+", structure))) if structure else 0


def find_ibans(text: str) -> Iterator[tuple[int, int]]:
    """Includes those with a few digits too many or too few, so that a person hears of them."""
    position = 0
    while match := _IBAN.search(text, position):
        length = _length(match[1])
        places = [place for place in range(*match.span()) if text[place] != " "]
        position = match.start() + 2
        if length and len(places) >= length - 3 and sum(map(str.isdigit, match[0])) >= 10:
            position = places[:length][-1] + 1
            while text[position : position + 1].isdigit():
                position += 1
            if position - places[:length][-1] <= 4:
                yield match.start(), position


def unwrap_ibans(segments: list[Segment], words: list[Word]) -> None:
    """Moves the end of each wrapped IBAN up to the line where it begins, if the checksum holds."""
    for segment in segments:
        if not (head := _AT_LINE_END.search(segment.text)):
            continue
        begun = head[0].replace(" ", "")
        if (missing := _length(head[1]) - len(begun)) <= 0:
            continue
        next_row = [s for s in segments if s.row == segment.row + 1]
        for below in filter(None, [segment.below, *next_row]):
            lines = [line for line in (below, below.below) if line]
            following = [(line, index) for line in lines for index in line.words]
            rest, count = "", 0
            while len(rest) < missing and count < len(following):
                rest += words[following[count][1]].text
                count += 1
            ends_there = not rest[missing : missing + 1].isalnum()
            if ends_there and iban.is_valid(begun + rest[:missing], check_country=False):
                for line, index in following[:count]:
                    line.words.remove(index)
                    segment.words.append(index)
                break
