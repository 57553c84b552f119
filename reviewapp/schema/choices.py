"""A choice field's list: reading it, and finding the choice that a text means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import Choice
from reviewapp.schema.lists import read_list, text_in, without_decimals
from reviewapp.schema.values import clean_text, fold

MAX_CHOICES = 10_000
MAX_LENGTH = 200
CODE_HEADINGS = (
    "code", "accountcode", "accountnumber", "accountno", "number", "no", "nr", "kontonummer",
    "konto", "sachkonto", "kostenstelle", "nummer", "id", "account", "costcentre", "costcenter",
)  # fmt: skip
NAME_HEADINGS = (
    "name", "accountname", "fullname", "bezeichnung", "beschriftung", "kontenbeschriftung",
    "title", "description",
)  # fmt: skip
# A tab or "=" always parts a code from its name. Other marks do so only after a word with a digit,
# so that "Travel, abroad" stays whole.
PARTED = re.compile(r"([^\t=]*)[\t=]([^\t]*).*|([^\s,;]*\d[^\s,;]*?)(?:\s*[,;]|:\s|\s+[-–:]?)(.*)")


def pasted(text: str) -> tuple[Choice, ...]:
    """One choice a line, as typed or as copied from a spreadsheet's columns."""
    lines = {at: _parted(line) for at, line in enumerate(text.splitlines(), 1) if line.strip()}
    for at, (code, name) in list(lines.items())[:1]:
        if fold(code) in CODE_HEADINGS and fold(name) in NAME_HEADINGS:
            del lines[at]
    return _checked("Line", lines.items())


def as_pasted(choices: Iterable[Choice]) -> str:
    """The reverse of `pasted`."""
    plain = ((each, " ".join(each).strip()) for each in choices)
    return "\n".join(line if _parted(line) == each else "\t".join(each) for each, line in plain)


def _parted(line: str) -> Choice:
    parts = PARTED.fullmatch(line.strip(" "))
    code, name = (parts[1] or parts[3], parts[2] or parts[4]) if parts else (line, "")
    return Choice((code or "").strip(), (name or "").strip())


def imported(data: bytes, field_names: Sequence[str]) -> tuple[Choice, ...]:
    """The column of codes may also be headed with the field's name. Raises InvalidTable too."""
    columns = {"code": [*CODE_HEADINGS, *map(fold, field_names)], "name": NAME_HEADINGS}
    rows = read_list(data, columns, "code", "a “code” column, and “name” if there are names").rows
    choices = {at: Choice(row["code"], row.get("name", "")) for at, row in rows.items()}
    return _checked("Row", choices.items())


def _checked(place: str, numbered: Iterable[tuple[int, Choice]]) -> tuple[Choice, ...]:
    found: dict[str, Choice] = {}
    for at, (code, name) in numbered:
        try:
            choice = Choice(text_in(code.strip()), clean_text(name))
            if not fold(choice.code):
                raise InvalidValue("It has no code.")
            if max(map(len, choice)) > MAX_LENGTH:
                raise InvalidValue(f"A code or a name can have at most {MAX_LENGTH} characters.")
            if found.setdefault(choice.code.casefold(), choice) != choice:
                raise InvalidValue(f"“{choice.code}” is listed twice, with different names.")
        except InvalidValue as problem:
            raise InvalidValue(f"{place} {at}: {problem}") from problem
        if len(found) > MAX_CHOICES:
            raise InvalidValue(f"A list can have at most {MAX_CHOICES:,} choices.")
    return tuple(found.values())


class Lookup:
    """Finds a choice by its code, its name or both. An empty list takes any text."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        self.by_code = {each.code.casefold(): each.code for each in choices}
        self.by_text: dict[str, set[str]] = defaultdict(set)
        self.by_number: dict[str, set[str]] = defaultdict(set)
        for code, name in choices:
            if fold(name):
                self.by_text[fold(name)].add(code)
                self.by_text[fold(code + name)].add(code)
            if code.isdecimal():
                self.by_number[code.lstrip("0")].add(code)

    def code_of(self, text: str) -> str:
        if not self.by_code:
            if len(text) > MAX_LENGTH:
                raise InvalidValue(f"A choice can have at most {MAX_LENGTH} characters.")
            return text
        if code := self.by_code.get(text.casefold()):
            return code
        number = without_decimals(text).lstrip("0")  # a spreadsheet makes 420 of 0420
        codes = sorted(self.by_text.get(fold(text)) or self.by_number.get(number, set()))
        if len(codes) > 1:
            raise InvalidValue(f"“{text}” could be {' or '.join(codes[:5])}. Give the code.")
        if not codes:
            raise InvalidValue(f"“{text}” is not on this field's list.")
        return codes[0]
