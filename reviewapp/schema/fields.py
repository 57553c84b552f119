"""What a project asks of each file."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

Row = dict[str, str | None]  # each column of a table, with its cell in canonical form
# Text in canonical form, a label's yes or no, a table's rows, or None for "not on this document".
# A table with no rows is None.
Value = str | bool | list[Row] | None
ABBREVIATIONS = {"abn", "bic", "ein", "gl", "gst", "iban", "id", "po", "sku", "url", "vat"}
DateOrder = Literal["dmy", "mdy", "ymd"]


class Kind(StrEnum):
    DOCUMENTS = "documents"
    IMAGES = "images"


class FieldType(StrEnum):
    TEXT = "text"
    DATE = "date"
    AMOUNT = "amount"
    CURRENCY = "currency"
    IBAN = "iban"
    TABLE = "table"
    CHOICE = "choice"  # such as a ledger account: not printed, but decided by people
    LABEL = "label"
    NUMBER = "number"  # a quantity or a rate, in a table's column


FIELD_TYPES = tuple(each for each in FieldType if each != FieldType.NUMBER)


class Choice(NamedTuple):
    code: str  # the value
    name: str = ""


@dataclass(frozen=True, slots=True)
class FieldSpec:
    name: str
    type: FieldType
    definition: str = ""
    columns: tuple["FieldSpec", ...] = ()  # of a table
    choices: tuple[Choice, ...] = ()  # with none, a choice field takes any text

    @property
    def title(self) -> str:
        """The name as pages show it: `po_number` is "PO number", and typed capitals are kept."""
        if self.type == FieldType.LABEL:
            return self.name
        words = self.name.replace("_", " ").split()
        title = " ".join(word.upper() if word in ABBREVIATIONS else word for word in words)
        return title[:1].upper() + title[1:]


def is_present(value: Value) -> bool:
    """Whether a value is a "yes": a label that applies, or text that is on the document."""
    return value is not None and value is not False


def rows_of(value: Value) -> list[Row]:
    return value if isinstance(value, list) else []


def columns_from_json(columns: list[dict[str, str]]) -> tuple[FieldSpec, ...]:
    return tuple(FieldSpec(each["name"], FieldType(each["type"])) for each in columns)


def columns_as_json(columns: tuple[FieldSpec, ...]) -> list[dict[str, str]]:
    return [{"name": each.name, "type": each.type.value} for each in columns]
