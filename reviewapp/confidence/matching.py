"""Choosing the confirmed value, such as a vendor, that a new document most likely has too."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from rapidfuzz import fuzz

from reviewapp.confidence import snapping
from reviewapp.confidence.likeness import Fingerprint, Page, plain
from reviewapp.schema.readings import FieldReading

# Log odds that a known value is the right one, for each clue that `clues` describes.
WEIGHTS = {
    "base": -3.0,
    "likeness": 2.4,  # to the most alike document with this value
    "lead": 5.5,  # of that likeness over the best with another value
    "printed": 4.5,
    "in_reading": 1.5,  # it is printed, and the model read it or a part of it
    "read_alike": 2.5,  # the model read the value, or what it read on the value's documents
    "numbers": 3.0,  # long numbers that only this value's documents share with the page
    "name_gone": -2.6,  # it was printed on its documents, and is not here
    "new_words": -2.2,  # the model is sure of words that those documents lack
    "tax_id": 8.0,
    "other_tax_id": -3.0,
    "iban": 7.0,
    "sender": 6.0,  # it came by e-mail, from someone who has sent only this vendor's documents
}
LIKELY = 0.5
FEW_KNOWN = 3
ONLY_MENTIONED = 0.4  # the name used to head the page, and now stands further down


@dataclass(frozen=True, slots=True)
class Answer:
    """A person's answer for one field, and how it stood on that document."""

    value: str | None
    read: str = ""  # what the model had read
    is_printed: bool = False
    spot: str | None = None  # as `habits.spot_of` gives it; None if the model had not found it
    wrong_spots: list[str] = field(default_factory=list)  # of the model's other options


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A confirmed document that resembles the new one."""

    item_id: int
    vendor_id: int | None
    likeness: float
    fingerprint: Fingerprint
    answers: Mapping[str, Answer]  # by field name


@dataclass(slots=True)
class Known:
    """A confirmed value, with the neighbours that have it and what its record says of this page."""

    value: str
    spellings: set[str] = field(default_factory=set)
    documents: list[Neighbour] = field(default_factory=list)
    is_entered: bool = False  # an admin vouches for it
    has_tax_id: bool = False
    has_other_tax_id: bool = False
    has_iban: bool = False
    mailed: int = 0  # its documents that came from the sender of this one


@dataclass(frozen=True, slots=True)
class Match:
    known: Known
    chance: float
    chance_without_iban: float  # and without the sender, which is as easy to forge
    is_slip: bool  # what was read differs from the value as by a slip of OCR

    @property
    def is_likely(self) -> bool:
        return self.chance >= LIKELY


def best_match(
    name: str, reading: FieldReading, page: Page, knowns: Sequence[Known], must_be_printed: bool
) -> Match | None:
    """A vendor may show only as a logo. Any other value `must_be_printed` on the page."""
    matches = []
    for known in knowns:
        found = clues(name, reading, page, known, [each for each in knowns if each is not known])
        if must_be_printed and not (found["printed"] or found["read_alike"] == 1):
            continue
        most = _ceiling(found, len(knowns), must_be_printed)
        without = {**found, "iban": 0.0, "sender": 0.0}
        if found["sender"] and _chance({**found, "sender": 0.0}) < LIKELY:
            most = min(most, 0.7)  # on the sender's word alone, a vendor is only suggested
        least = min(_chance(without), _ceiling(without, len(knowns), must_be_printed))
        is_slip = _alike(reading.value or "", known.value, page.is_exact) > 0.5
        matches.append(Match(known, min(_chance(found), most), least, is_slip))
    # An IBAN never overrules the rest of the page: that is how a forged invoice would get through.
    matches.sort(
        key=lambda match: (match.chance_without_iban >= LIKELY, match.chance), reverse=True
    )
    if len(matches) < 2:
        return matches[0] if matches else None
    best, rival = matches[0], matches[1].chance_without_iban
    return replace(
        best,
        chance=_against(best.chance, rival),
        chance_without_iban=_against(best.chance_without_iban, rival),
    )


def clues(
    name: str, reading: FieldReading, page: Page, known: Known, rivals: Sequence[Known]
) -> dict[str, float]:
    """Each clue is from 0 to 1, apart from `lead`, which is from -0.3 to 0.3."""
    read, spellings = reading.value or "", {known.value, *known.spellings}
    answers = [document.answers[name] for document in known.documents]
    others = [document for rival in rivals for document in rival.documents]
    likeness = max((document.likeness for document in known.documents), default=0.0)
    lead = likeness - max((document.likeness for document in others), default=0.0)
    printed = max(map(page.prints, spellings))
    in_reading = printed > 0 and any(holds(read, each) for each in spellings)
    heads = [_is_in_head(spellings, each.fingerprint) for each in known.documents]
    if (
        read
        and heads
        and all(heads)
        and not (in_reading or _is_in_head(spellings, page.fingerprint))
    ):
        printed *= ONLY_MENTIONED
    # What another vendor's documents show too, such as the buyer's details, points to neither.
    numbers = _numbers(known.documents).intersection(page.fingerprint.numbers) - _numbers(others)
    reads = {answer.read for answer in answers} - {each.answers[name].read for each in others}
    words = set(filter(None, map(plain, read.split())))
    seen = "".join(
        [*map(plain, spellings), *(each.fingerprint.head for each in known.documents)]
        + [plain(answer.read) for answer in answers]
    )
    new_words = reading.model_confidence * fmean([each not in seen for each in words] or [0])
    return {
        "base": 1.0,
        "likeness": math.sqrt(likeness),
        "lead": max(-0.3, min(0.3, lead)),
        "printed": printed,
        "in_reading": float(in_reading),
        "read_alike": max(_alike(read, each, page.is_exact) for each in spellings | reads),
        "numbers": min(len(numbers), 2) / 2,
        "name_gone": 0.0 if printed else fmean([each.is_printed for each in answers] or [0]),
        "new_words": new_words,
        "tax_id": float(known.has_tax_id),
        "other_tax_id": float(known.has_other_tax_id),
        "iban": float(known.has_iban),
        "sender": min(known.mailed, 2) / 2 * (1 - new_words),  # the page comes first
    }


def _chance(found: Mapping[str, float]) -> float:
    odds = sum(WEIGHTS[name] * size for name, size in found.items())
    return (1 + math.tanh(odds / 2)) / 2


def _ceiling(found: Mapping[str, float], knowns: int, must_be_printed: bool) -> float:
    """Firms can share a layout, a buyer and a card terminal, so likeness alone is never sure."""
    has_id = (found["tax_id"] or found["iban"]) and not found["other_tax_id"]
    is_read = found["in_reading"] or found["read_alike"] > 0.5
    if found["printed"] and not is_read and found["new_words"] > 0.9:
        # The model is sure of a new name, so the known one may be printed in another role.
        if must_be_printed or found["printed"] <= ONLY_MENTIONED:
            return 0.7 if has_id else 0.3
        return 0.7 if knowns < FEW_KNOWN else 0.95
    if is_read or found["printed"] > ONLY_MENTIONED:
        is_exact = 1 in (found["printed"], found["read_alike"])
        is_backed = is_exact or has_id or found["numbers"] or found["likeness"] > 0.6
        return 1.0 if is_backed and not found["other_tax_id"] else 0.7
    if found["name_gone"] > 0.5:
        has_own_numbers = found["numbers"] and knowns >= FEW_KNOWN and not must_be_printed
        is_garbled = has_own_numbers and found["likeness"] > 0.75 and found["new_words"] < 0.5
        return 0.7 if has_id or is_garbled or found["sender"] > 0.5 else 0.3
    # With few vendors known, there is no telling yet what all of the project's documents share.
    return 0.7 if knowns < FEW_KNOWN or found["other_tax_id"] else 1.0 if has_id else 0.9


def _against(chance: float, rival: float) -> float:
    """Two values cannot both be right, so a strong rival takes its share of the odds."""
    ours, theirs = (each / (1.0001 - each) for each in (chance, rival))
    return ours / (1 + ours + theirs)


def _numbers(documents: Sequence[Neighbour]) -> set[str]:
    return {number for document in documents for number in document.fingerprint.numbers}


def holds(read: str, spelling: str) -> bool:
    """Whether one is, near enough, a part of the other."""
    return fuzz.partial_ratio(plain(read), plain(spelling)) >= 85


def _is_in_head(spellings: set[str], fingerprint: Fingerprint) -> bool:
    letters = ("".join(filter(str.isalpha, plain(each))) for each in spellings)
    return any(fuzz.partial_ratio(each, fingerprint.head) >= 80 for each in letters)


def _alike(read: str, earlier: str, is_exact: bool) -> float:
    """1 for the same text, and less for one that OCR could have made of it."""
    if not (key := plain(read)):
        return 0.0
    ratio = fuzz.ratio(key, plain(earlier)) / 100
    if ratio < 1 and (ratio <= 0.6 or is_exact or snapping.is_another(read, earlier)):
        return 0.0
    return (ratio - 0.6) / 0.4
