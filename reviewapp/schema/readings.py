"""What the worker hands back: raw scores, with no confidence or route yet."""

from dataclasses import dataclass, field
from typing import Any

from reviewapp.schema.fields import DateOrder, Value
from reviewapp.schema.reasons import Reason

# Left, top, right and bottom as shares of the upright page, so any rendering can use them.
Box = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    page: int  # from 0
    box: Box
    line: int  # shared by the words of one printed run of text; unique in the document
    score: float = 1.0  # the OCR's own confidence; 1 for a PDF's text layer
    # What OCR read when it looked at this word a second time; None if it did not.
    second_look: str | None = None
    # For a value from a payment QR code, and so not printed: "iban", "amount" or "currency".
    code_field: str | None = None


@dataclass(frozen=True, slots=True)
class Preview:
    """An upright page in a format that browsers show."""

    data: bytes
    content_type: str
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class DocumentText:
    words: list[Word]  # in reading order
    page_sizes: list[tuple[int, int]]  # width and height; only their ratio has meaning


@dataclass(frozen=True, slots=True)
class Candidate:
    value: str
    score: float
    words: list[int]  # positions in DocumentText.words


@dataclass(frozen=True, slots=True)
class CellReading:
    value: str | None  # canonical
    confidence: float = 1.0
    words: list[int] = field(default_factory=list)  # positions in DocumentText.words


@dataclass(frozen=True, slots=True)
class RowReading:
    cells: dict[str, CellReading]  # one for each column, in the columns' order
    fails: bool = False  # the table's arithmetic points to this row


@dataclass(frozen=True, slots=True)
class FieldReading:
    value: str | None  # None for a table, which has `rows`
    model_confidence: float  # MC: the least of word_confidences, or 1 - the best candidate's score
    words: list[int] = field(default_factory=list)  # empty when absent
    word_confidences: list[float] = field(default_factory=list)  # one for each of `words`
    alternatives: list[Candidate] = field(default_factory=list)  # other values, likeliest first
    reasons: list[Reason] = field(default_factory=list)
    # Further evidence that the value is right, each from 0 to 1, such as "sum_agrees".
    signals: dict[str, float] = field(default_factory=dict)
    # For a date that can be read in several orders: each reading. `value` is the one that the
    # page suggests, and services make the final choice.
    day_first: str | None = None
    month_first: str | None = None
    year_first: str | None = None
    order_proof: DateOrder | None = None  # from the document's other dates
    order_hint: DateOrder | None = None  # from the vendor's country
    rows: list[RowReading] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "FieldReading":
        """The reverse of dataclasses.asdict."""
        nested: dict[str, Any] = {
            "alternatives": [Candidate(**other) for other in stored["alternatives"]],
            "reasons": [Reason(reason) for reason in stored["reasons"]],
            "rows": [
                RowReading(
                    {name: CellReading(**cell) for name, cell in row["cells"].items()}, row["fails"]
                )
                for row in stored.get("rows", ())
            ],
        }
        return cls(**stored | nested)

    @property
    def is_exact(self) -> bool:
        return Reason.EXACT in self.reasons

    @property
    def predicted(self) -> Value:
        """What was read, for a field of any type."""
        rows = [{name: cell.value for name, cell in row.cells.items()} for row in self.rows]
        return rows or self.value

    @property
    def date_by_order(self) -> dict[DateOrder, str]:
        """Empty unless there are several orders. 0.2.0 stored the day-first date as `value`."""
        is_old = self.month_first and not (self.day_first or self.year_first)
        dates: dict[DateOrder, str | None] = {
            "dmy": self.value if is_old else self.day_first,
            "mdy": self.month_first,
            "ymd": self.year_first,
        }
        return {order: day for order, day in dates.items() if day}


@dataclass(frozen=True, slots=True)
class EInvoice:
    """The exact values in an e-invoice's XML. A field that is not here is read from the page."""

    readings: dict[str, FieldReading]  # by built-in name; one with no words is printed nowhere
    is_drawn: bool  # the file is bare XML, so its pages were drawn from these values

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "EInvoice":
        readings = {name: FieldReading.from_json(each) for name, each in stored["readings"].items()}
        return cls(readings, stored["is_drawn"])


@dataclass(frozen=True, slots=True)
class AnsweredDocument:
    """A training example. A field that is missing from `answers` is not labelled."""

    text: DocumentText
    answers: dict[str, Value]
