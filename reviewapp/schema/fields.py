"""What a project asks of each file."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

# Text in canonical form, a label's yes or no, or None for "not on this document".
Value = str | bool | None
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
    LABEL = "label"


@dataclass(frozen=True, slots=True)
class FieldSpec:
    name: str
    type: FieldType
    definition: str = ""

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
