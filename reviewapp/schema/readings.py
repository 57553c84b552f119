"""What the worker hands back: raw scores, with no confidence or route yet."""

from dataclasses import dataclass, field

from reviewapp.schema.fields import Value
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
class FieldReading:
    value: str | None
    model_confidence: float  # MC: the least of word_confidences, or 1 - the best candidate's score
    words: list[int] = field(default_factory=list)  # empty when absent
    word_confidences: list[float] = field(default_factory=list)  # one for each of `words`
    alternatives: list[Candidate] = field(default_factory=list)  # other values, likeliest first
    reasons: list[Reason] = field(default_factory=list)
    # Further evidence that the value is right, each from 0 to 1, such as "sum_agrees".
    signals: dict[str, float] = field(default_factory=dict)
    # Set when the document does not settle the date order; `value` is then the day-first date.
    month_first: str | None = None


@dataclass(frozen=True, slots=True)
class AnsweredDocument:
    """A training example. A field that is missing from `answers` is not labelled."""

    text: DocumentText
    answers: dict[str, Value]
