"""What a vendor's earlier documents say of the next: where each value stands, and the currency."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from reviewapp.confidence.likeness import plain
from reviewapp.confidence.matching import Answer, Neighbour
from reviewapp.schema.fields import FieldType
from reviewapp.schema.readings import Candidate, FieldReading, Word
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values import same_value
from reviewapp.schema.values.dates import dates_by_order

ABSENT = "-"  # the spot of a value that is not on the document
NEARBY_WORDS = 40  # in reading order
CAPTION_WORDS = 3
VOTE = 2.0  # the log odds that one earlier document adds to an option, or takes from it
MOST_VOTES = 3
UNCLEAR_SEPARATOR = re.compile(r"^\D*\d{1,3}[.,]\d{3}\D*$")
FAINT = 0.08  # votes that no currency gets, so that a few faint likenesses say little


@dataclass(frozen=True, slots=True)
class Habit:
    """A field's reading in the light of earlier documents."""

    reading: FieldReading
    agreement: float = 0.0  # from -1 to 1: how far they agree with it; 0 if there are none
    is_changed: bool = False


def spot_of(words: Sequence[Word], positions: Sequence[int]) -> str:
    """A value's caption, beside or above it, or else its rough place on the page."""
    if not positions:
        return ""
    start = min(positions)
    left, top, right, bottom = words[start].box
    before = [
        (word.box, letters)
        for word in words[max(0, start - NEARBY_WORDS) : start]
        if word.page == words[start].page
        and len(letters := "".join(filter(str.isalpha, word.text))) > 1
    ]
    beside = [text for box, text in before if top < (box[1] + box[3]) / 2 < bottom]
    above = [
        text
        for box, text in before
        if box[0] < right and box[2] > left and 0 < top - box[1] < 3 * (bottom - top)
    ]
    caption = plain("".join(beside[-CAPTION_WORDS:] or above[-1:]))
    return caption[-40:] or f"@{words[start].page} {left:.1f} {top:.1f}"


def options_of(
    reading: FieldReading, words: Sequence[Word]
) -> list[tuple[Candidate | None, str, float]]:
    """Each option, with its spot and its probability. The one read is first; None is "absent"."""
    found = list(reading.alternatives)
    if reading.value is not None:
        found.insert(0, Candidate(reading.value, reading.model_confidence, reading.words))
    options: list[tuple[Candidate | None, str, float]] = [
        (each, spot_of(words, each.words), each.score) for each in found
    ]
    absent = (None, ABSENT, max(0.0, 1 - sum(each.score for each in found)))
    return [absent, *options] if reading.value is None else [*options, absent]


def spots_of(
    field_type: FieldType, reading: FieldReading, words: Sequence[Word], value: str | None
) -> tuple[str | None, list[str]]:
    """Where the answer was among the model's options, and where the wrong ones were."""
    right, wrong = None, []
    for option, spot, _ in options_of(reading, words):
        if same_value(field_type, option.value if option else None, value):
            right = right or spot
        else:
            wrong.append(spot)
    return right, wrong


def by_place(
    field_type: FieldType, reading: FieldReading, words: Sequence[Word], answers: Sequence[Answer]
) -> Habit:
    """Prefers the option that stands where people found the value before."""
    if not answers:
        return Habit(reading)
    options = options_of(reading, words)
    votes = [_votes(spot, answers) for _, spot, _ in options]
    best = 0
    if votes[0] < 0:  # people have turned down what stands there
        scores = {
            index: math.log(max(score, 0.01)) + VOTE * max(-MOST_VOTES, min(vote, MOST_VOTES))
            for index, ((option, _, score), vote) in enumerate(zip(options, votes, strict=True))
            if index == 0 or (vote > 0 and _may_replace(field_type, reading, option, words))
        }
        best = max(scores, key=scores.__getitem__)
    option, spot, score = options[best]
    right = sum(_is_same(spot, answer.spot) for answer in answers)
    agreement = (2 * right - len(answers)) / (len(answers) + 1)
    if best == 0:
        return Habit(reading, agreement)
    chosen = _with_option(reading, option, score)
    if field_type == FieldType.DATE:
        chosen = _with_orders(chosen, " ".join(words[position].text for position in chosen.words))
    return Habit(chosen, agreement, is_changed=True)


def by_currency(name: str, reading: FieldReading, documents: Sequence[Neighbour]) -> Habit:
    """The documents vote, the most alike most: a chain's branches have different currencies."""
    votes: dict[str | None, float] = defaultdict(float)
    for document in documents:
        if answer := document.answers.get(name):
            votes[answer.value] += document.likeness**2
    if not any(votes.values()):
        return Habit(reading)
    whole = sum(votes.values()) + FAINT
    usual = max(votes, key=votes.__getitem__)
    to_beat = max(0.5, reading.model_confidence if reading.value else 0)
    if usual and votes[usual] / whole > to_beat and not is_printed_currency(reading):
        return with_currency(reading, usual, votes[usual] / whole)
    # Other currencies are no sign of an error: people travel, and chains have branches abroad.
    return Habit(reading, max(0.0, 2 * votes[reading.value] - sum(votes.values())) / whole)


def is_printed_currency(reading: FieldReading) -> bool:
    """Whether the page settles it, with a code or with a sign that only one currency has."""
    return reading.value is not None and reading.signals.get("currency_printed", 1) >= 0.5


def with_currency(reading: FieldReading, currency: str, share: float) -> Habit:
    if currency == reading.value:
        return Habit(reading, 2 * share - 1)
    chosen = _with_option(reading, Candidate(currency, share, []), share)
    return Habit(chosen, 2 * share - 1, is_changed=True)


def _votes(spot: str, answers: Sequence[Answer]) -> int:
    return sum(
        1 if _is_same(spot, answer.spot) else -any(_is_same(spot, it) for it in answer.wrong_spots)
        for answer in answers
    )


def _is_same(spot: str, other: str | None) -> bool:
    """OCR may garble a caption."""
    if not spot or not other:
        return False
    return spot == other or (spot.isalpha() and fuzz.ratio(spot, other) >= 85)


def _may_replace(
    field_type: FieldType, reading: FieldReading, option: Candidate | None, words: Sequence[Word]
) -> bool:
    # A forger may leave the true IBAN in its usual place.
    if field_type == FieldType.IBAN or Reason.FROM_PAYMENT_CODE in reading.reasons:
        return False
    if option is None or field_type != FieldType.AMOUNT:
        return True
    is_unclear = any(UNCLEAR_SEPARATOR.match(words[position].text) for position in option.words)
    has_same_sign = option.value.startswith("-") == (Reason.CREDIT_NOTE in reading.reasons)
    return has_same_sign and not is_unclear and reading.signals.get("sum_agrees") != 1


def _with_option(reading: FieldReading, option: Candidate | None, score: float) -> FieldReading:
    """The signals described the value that was read, so they are dropped."""
    positions = option.words if option else []
    return replace(
        reading,
        value=option.value if option else None,
        model_confidence=score,
        words=positions,
        word_confidences=[score] * len(positions),
        reasons=[reason for reason in reading.reasons if reason != Reason.DERIVED],
        signals={},
        day_first=None,
        month_first=None,
        year_first=None,
    )


def _with_orders(reading: FieldReading, printed: str) -> FieldReading:
    """So that the order of the chosen date is decided like any other's."""
    dates = {order: day.isoformat() for order, day in dates_by_order(printed).items()}
    if len(set(dates.values())) < 2:
        return reading
    return replace(
        reading,
        day_first=dates.get("dmy"),
        month_first=dates.get("mdy"),
        year_first=dates.get("ymd"),
    )
