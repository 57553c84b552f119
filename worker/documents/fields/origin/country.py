"""The vendor's country, from clues on the page. The customer's address is left out."""

import math
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from reviewapp.schema.values.currencies import CJK
from reviewapp.schema.values.letters import plain_letters
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.segments import Segment
from worker.documents.tokens.tokens import Token

# Log odds: what the first clue of a kind adds, and the most that all clues of that kind add.
WEIGHTS = {
    "tax_id": (4.0, 4.0),
    "postcode": (3.5, 3.5),
    "phone": (3.5, 3.5),
    "domain": (3.0, 3.0),
    "terms": (2.5, 4.5),
    "names": (2.5, 2.5),
    "cities": (2.3, 3.3),
    "iban": (2.0, 2.0),
    "language": (1.3, 3.9),
    "minority_language": (0.5, 1.5),
    "habit": (1.0, 3.0),
    "rates": (0.5, 1.0),
}
UNKNOWN = 4.0  # the odds that "some other country" always holds
PAGES = 2  # the vendor is named at the start
LONGEST_PHRASE = 3
_PHONE = re.compile(
    r"(?:(?<![\w+])\+ ?\(?|\((?=85[23]\))|(?i:tel|fax|fon)\D{0,5}00)([1-9][\d ()./-]{8,})"
)
_DOMAIN = re.compile(
    r"(?:(?i:www\.|@|//)[\w.-]+|[a-z]{3}\.com?|[a-z]{3}\.[a-z-]{4,}|\b[a-z-]{8,}(?=\.[a-z]))"
    r"\.([a-zA-Z]{2})(?![\w.-]*\w)"
)
# These are sold to anyone, as short names.
_GENERAL_DOMAINS = frozenset({"CO", "IS", "IN", "ID", "AI", "IO"})
_NORTH_AMERICAN_PHONE = re.compile(
    r"(?<![\d-])(?:\(([2-9]\d\d)\) ?|(?:\+?1[-. ])?([2-9]\d\d)[-. ])[2-9]\d\d[-.]\d{4}\b"
)
_CANADIAN_AREAS = frozenset(
    [
        "204",
        "226",
        "236",
        "249",
        "250",
        "289",
        "306",
        "343",
        "365",
        "367",
        "403",
        "416",
        "418",
        "431",
        "437",
        "438",
        "450",
        "506",
        "514",
        "519",
        "548",
        "579",
        "581",
        "587",
        "604",
        "613",
        "639",
        "647",
        "672",
        "705",
        "709",
        "778",
        "780",
        "782",
        "807",
        "819",
        "825",
        "867",
        "873",
        "902",
        "905",
    ]
)
# Ways of writing that several countries share.
_HABITS = (
    (re.compile(r"\bGST\b"), ("CA", "AU", "NZ", "SG", "IN", "MY")),
    (re.compile(r"(?i)\bPty\b|\bEFTPOS\b"), ("AU", "NZ")),
    (re.compile(r"(?<![\d/])(?:0?[1-9]|1[0-2])/(?:1[3-9]|[23]\d)/(?:20)?\d\d"), ("US", "US", "CA")),
    (re.compile(r"(?i)\b(?:blvd|hwy|pkwy|inc)\b"), ("US", "CA")),
)
_HAS_CJK = re.compile(f"[{CJK}]")

Clue = tuple[str, str, str]  # a country, a kind of clue, and what was found


@dataclass(frozen=True, slots=True)
class Origin:
    chances: dict[str, float]  # for each country with a clue; what is left of 1 is "unknown"
    best_clue: dict[str, Segment]


@dataclass(slots=True)
class _Table:
    phrases: dict[str, list[tuple[str, str]]] = field(default_factory=lambda: defaultdict(list))
    unspaced: list[str] = field(default_factory=list)  # phrases in scripts without spaces
    patterns: list[tuple[re.Pattern[str], str, str]] = field(default_factory=list)
    phones: dict[str, str] = field(default_factory=dict)


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("countries.toml").read_text("utf-8"))


def countries() -> dict[str, dict[str, Any]]:
    return dict(_file()["countries"])


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", plain_letters(text).replace("ı", "i"))


@cache
def _table() -> _Table:
    table = _Table()
    for code, country in countries().items():
        lists = [(kind, country.get(kind, "")) for kind in ("names", "cities", "terms")]
        for rank, language in enumerate(country.get("languages", [])):
            kind = "minority_language" if rank else "language"
            lists.append((kind, _file()["languages"].get(language, "")))
        for kind, phrases in lists:
            for phrase in filter(None, phrases.split(", ")):
                table.phrases["".join(_words(phrase))].append((code, kind))
                if _HAS_CJK.match(phrase) and phrase not in table.unspaced:
                    table.unspaced.append(phrase)
        for kind in ("tax_id", "postcode"):
            if kind in country:
                table.patterns.append((re.compile(country[kind], re.MULTILINE), code, kind))
        if "phone" in country:
            table.phones[country["phone"]] = code
    return table


def origin_of(tokens: list[Token], customer: set[Segment]) -> Origin:
    """`customer` has the segments that describe the customer."""
    first_page = tokens[0].segment.page if tokens else 0
    own = [t for t in tokens if t.segment not in customer and t.segment.page < first_page + PAGES]
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    best: dict[str, tuple[float, Segment]] = {}
    for (code, kind, text), segment in _clues(own):
        found[code][kind].add(text)
        if code not in best or WEIGHTS[kind][0] > best[code][0]:
            best[code] = WEIGHTS[kind][0], segment
    rates = {float(token.percent) for token in own if token.percent}
    odds = {}
    for code, kinds in found.items():
        kinds["rates"] = set(map(str, rates.intersection(countries()[code].get("rates", ()))))
        weights = (min(len(texts) * WEIGHTS[k][0], WEIGHTS[k][1]) for k, texts in kinds.items())
        odds[code] = math.expm1(sum(weights))
    whole = sum(odds.values()) + UNKNOWN
    return Origin(
        {code: each / whole for code, each in odds.items()},
        {code: segment for code, (_, segment) in best.items()},
    )


def _clues(tokens: list[Token]) -> Iterator[tuple[Clue, Segment]]:
    segments = list(dict.fromkeys(token.segment for token in tokens))
    for segment in segments:
        for clue in (*_phrase_clues(segment.text), *_contact_clues(segment.text)):
            yield clue, segment
    # An address runs over several lines, so patterns see them all at once.
    text = "\n".join(segment.text for segment in segments)
    for pattern, code, kind in _table().patterns:
        if match := pattern.search(text):
            yield (code, kind, ""), segments[text.count("\n", 0, match.end() - 1)]
    for number, (pattern, codes) in enumerate(_HABITS):
        if match := pattern.search(text):
            for place, code in enumerate(codes):  # a country listed twice counts twice
                yield (
                    (code, "habit", f"{number} {place}"),
                    segments[text.count("\n", 0, match.start())],
                )
    for token in tokens:
        if token.shape == Shape.IBAN and token.text[:2] in countries():
            yield (token.text[:2], "iban", ""), token.segment


def _phrase_clues(text: str) -> Iterator[Clue]:
    words, table = _words(text), _table()
    phrases = [
        "".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, LONGEST_PHRASE + 2)
        # Loose letters from poor OCR can spell any short word.
        if length == 1 or "." in text or len("".join(words[start : start + length])) > 3
    ]
    if _HAS_CJK.search(text):
        phrases += ["".join(_words(phrase)) for phrase in table.unspaced if phrase in text]
    for phrase in phrases:
        for code, kind in table.phrases.get(phrase, ()):
            yield code, kind, phrase


def _contact_clues(text: str) -> Iterator[Clue]:
    for number in _PHONE.findall(text):
        digits = re.sub(r"\D", "", number)
        for length in (1, 2, 3):
            if len(digits) >= 9 and (code := _table().phones.get(digits[:length])):
                yield code, "phone", ""
    for area in map("".join, _NORTH_AMERICAN_PHONE.findall(text)):
        if re.fullmatch(r"8(\d)\1", area):  # free numbers are shared
            yield from (("US", "habit", "free"), ("CA", "habit", "free"))
        else:
            yield "CA" if area in _CANADIAN_AREAS else "US", "terms", "area code"
    for ending in _DOMAIN.findall(text):
        if (code := ending.upper()) in _file()["countries"] and code not in _GENERAL_DOMAINS:
            yield code, "domain", ""
