"""How alike two documents are, and whether a known value is printed on one."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, groupby

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from reviewapp.confidence import snapping
from reviewapp.schema.readings import Word
from reviewapp.schema.values import fold
from reviewapp.schema.values.letters import plain_letters

# A long document says who sent it at its start and its end.
FIRST_WORDS, LAST_WORDS = 400, 150
FIRST_TERMS, LAST_TERMS = 100, 40
HEAD_LETTERS = 80
NAME_WITHIN_WORDS, WORDS_IN_NAME = 25, 4
SHORTEST_NUMBER, LONGEST_NUMBER, MOST_NUMBERS = 7, 34, 150
LONGEST_TERM = 40
LEAST_FUZZY_LENGTH, LETTERS_PER_SLIP = 6, 12
AMOUNT_DATE_OR_TIME = re.compile(r"\d[.,]\d\d\D*$|\d:\d\d|(?<!\d)\d\d?[./-]\d\d?[./-]\d\d")
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
NOT_DIGITS, INSIDE_A_WORD = re.compile(r"[^0-9]+"), re.compile(r"[-./@:,(]")
IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3})?\b")


@lru_cache(maxsize=5_000)
def plain(text: str) -> str:
    """Folded, and without the accents that OCR often drops."""
    return fold(text if text.isascii() else plain_letters(text))


def digits_of(text: str) -> str:
    """The form in which tax ids and IBANs are found: prefixes and spaces vary from page to page."""
    return NOT_DIGITS.sub("", text)


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """What is kept of a document to compare others with."""

    terms: list[str]  # its distinct words in reading order, without amounts, dates and times
    head: str  # the letters of its first lines
    numbers: list[str]  # long numbers, such as tax ids and telephone numbers


class Page:
    """A document's words, prepared for comparisons."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = [*words[:FIRST_WORDS], *words[FIRST_WORDS:][-LAST_WORDS:]]
        parts = (part for word in self.words for part in INSIDE_A_WORD.split(word.text))
        self._parts = list(filter(None, map(plain, parts)))
        self._starts = [0, *accumulate(map(len, self._parts))]
        self.text = "".join(self._parts)
        self.is_exact = all(word.score == 1 for word in self.words)  # a PDF's own text

    @cached_property
    def fingerprint(self) -> Fingerprint:
        """It leaves IBANs out, so that likeness can vouch for an IBAN without the IBAN's help."""
        words = _without_ibans(self.words)
        kept = (fold(word.text) for word in words if not AMOUNT_DATE_OR_TIME.search(word.text))
        terms = [term for term in dict.fromkeys(kept) if 2 < len(term) <= LONGEST_TERM]
        letters = filter(str.isalpha, "".join(plain(word.text) for word in words[:FIRST_TERMS]))
        head = "".join(letters)[:HEAD_LETTERS]
        whole = dict.fromkeys("".join(run) for run in _digit_runs(words))
        numbers = [number for number in whole if SHORTEST_NUMBER <= len(number) <= LONGEST_NUMBER]
        return Fingerprint(
            terms[:FIRST_TERMS] + terms[FIRST_TERMS:][-LAST_TERMS:], head, numbers[:LAST_TERMS]
        )

    @cached_property
    def possible_ids(self) -> list[str]:
        """The digits of each stretch of words that could be a tax id or an IBAN."""
        found = dict.fromkeys(
            number
            for run in _digit_runs(self.words)
            for start in range(len(run))
            for number in accumulate(run[start : start + 9])
            if SHORTEST_NUMBER <= len(number) <= LONGEST_NUMBER
        )
        return list(found)[:MOST_NUMBERS]

    @property
    def ibans(self) -> list[str]:
        return IBAN.findall(" ".join(word.text for word in self.words))[:MOST_NUMBERS]

    @property
    def possible_names(self) -> list[str]:
        """Each run of a few words at the top of the document, joined."""
        starts = range(min(len(self._parts), NAME_WITHIN_WORDS))
        runs = (run for at in starts for run in accumulate(self._parts[at : at + WORDS_IN_NAME]))
        return list(dict.fromkeys(runs))

    def prints(self, value: str) -> float:
        """1 if the value stands here in whole words, less if OCR may have garbled it, else 0."""
        if not (key := plain(value)):
            return 0.0
        for found in re.finditer(re.escape(key), self.text):
            # Chinese, Japanese and Thai have no spaces between words.
            if self._words_around(*found.span()).replace(" ", "") == key or UNSPACED.search(key):
                return 1.0
        if self.is_exact or len(key) < LEAST_FUZZY_LENGTH or len(key) > len(self.text):
            return 0.0
        if not (near := fuzz.partial_ratio_alignment(key, self.text, score_cutoff=80)):
            return 0.0
        stretch = self.text[near.dest_start : near.dest_end]
        # Long names may share most of their letters, such as "Trading Company Limited".
        if Levenshtein.distance(key, stretch) > 2 + len(key) // LETTERS_PER_SLIP:
            return 0.0
        around = self._words_around(near.dest_start, near.dest_end)
        # "112" is not "12", but OCR often joins a name to a longer word beside it.
        is_joined = len(around.replace(" ", "")) > len(key) + 2
        read = stretch if is_joined else around
        return 0.0 if snapping.is_another(read, value) else min(0.95, near.score / 100)

    def _words_around(self, start: int, end: int) -> str:
        """The whole words that this stretch of `text` touches."""
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)
        return " ".join(self._parts[first:last])


def positions_of(value: str, texts: Sequence[str]) -> list[int]:
    """Which of these words first print the value, if any do."""
    keys = list(map(plain, texts))
    if not plain(value) or (start := "".join(keys).find(plain(value))) < 0:
        return []
    ends = list(accumulate(map(len, keys)))
    return list(range(bisect_right(ends, start), bisect_left(ends, start + len(plain(value))) + 1))


def _digit_runs(words: Sequence[Word]) -> list[list[str]]:
    """The digits of neighbouring words, as in "DE 123 456 789"."""
    parts = [
        (word.line, "" if AMOUNT_DATE_OR_TIME.search(word.text) else digits_of(word.text))
        for word in words
    ]
    runs = groupby(parts, lambda part: (part[0], bool(part[1])))
    return [[digits for _, digits in run] for (_, has_digits), run in runs if has_digits]


def _without_ibans(words: Sequence[Word]) -> list[Word]:
    text = " ".join(word.text for word in words)
    parts = {part for found in IBAN.findall(text) for part in found.split()}
    return [word for word in words if word.text.rpartition(":")[2].rstrip(".,") not in parts]


def rarity(count: int, most: int) -> float:
    """Inverse document frequency. The commonest word is in `most` documents."""
    return math.log((most + 2) / (count + 1))


def likeness(ours: Fingerprint, theirs: Fingerprint, rarities: Mapping[str, float]) -> float:
    """From 0 to 1: the TF-IDF cosine of the words, and the letter groups that the heads share.

    `rarities` covers our terms. Their other terms are taken to be as rare as our other terms.
    """
    shared = set(ours.terms).intersection(theirs.terms)
    both = sum(rarities[term] for term in shared)
    whole = sum(rarities[term] for term in ours.terms)
    each = (whole - both) / max(1, len(ours.terms) - len(shared))
    their_whole = both + each * (len(theirs.terms) - len(shared))
    by_words = both / math.sqrt(whole * their_whole) if both else 0.0
    our_groups, their_groups = _letter_groups(ours.head), _letter_groups(theirs.head)
    by_head = 2 * len(our_groups & their_groups) / max(1, len(our_groups) + len(their_groups))
    return (by_words + by_head) / 2


def _letter_groups(text: str) -> set[str]:
    return {text[start : start + 4] for start in range(len(text) - 3)}
