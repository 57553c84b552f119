"""From text to the terms that are indexed, and from a typed search to the terms that it needs.

Both databases are given these terms as they are, so both find the same items.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache

from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.values.amounts import EITHER_WAY, format_amount, parse_amount
from reviewapp.schema.values.calendar_words import MONTHS
from reviewapp.schema.values.dates import YEARS, date_readings
from reviewapp.schema.values.letters import plain_letters

# An item meets a condition if it has all of the terms of any one of its alternatives.
# A term that ends in "*" stands for every term that begins so.
Condition = list[tuple[str, ...]]

LONGEST_WORD = 60
SHORTEST_PREFIX = 3
# Thai, Lao, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
WORD = re.compile(rf"[^\W_{UNSPACED}]+")
LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")
FIGURE = re.compile(r"\d[\d.,'’]*\d")
SPACED_FIGURE = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3}){1,4}[.,]\d\d(?!\d)")
_NAME, _GAP = r"(?<![^\W\d_])([^\W\d_]{3,12})", r"(?:[ .,/-]{0,2}|\.? (?:de|of) )"
_DAY = r"\d{1,2}(?:st|nd|rd|th|er)?"
DATE = re.compile(
    r"(?<!\d)(?:\d{1,4}[-./]\d{1,2}[-./]\d{1,4}|\d{4} ?年 ?\d{1,2} ?月 ?\d{1,2} ?日"
    rf"|{_DAY}{_GAP}{_NAME}{_GAP}(?:\d{{4}}|\d\d(?![.,:]\d)))(?!\d)"
)
MONTH_FIRST_DATE = re.compile(rf"{_NAME}\.? {_DAY},? \d{{4}}(?!\d)")
MONTH = re.compile(
    r"(?<!\S)(?:(?P<month>[^\W\d_]{3,12}\.? |\d\d?[./])(?P<year>\d{4})"
    r"|(?P<year_first>\d{4})-(?P<month_second>\d\d))(?!\S)"
)


def terms_in(texts: Iterable[str]) -> list[str]:
    """Every word, amount and date, once each."""
    text = " | ".join(" ".join(plain_letters(each).split()) for each in texts)
    terms = [term for chunk in dict.fromkeys(text.split()) for term in _terms_of_chunk(chunk)]
    terms += [term for figure in SPACED_FIGURE.findall(text) for term in _amounts(figure)]
    for printed, days in _dates_in(text):
        # 03/04/2024 is kept as printed. Only a value says which of its two days is meant.
        terms.append(day_term(days[0]) if len(days) == 1 else _printed_date_term(printed))
    return list(dict.fromkeys(terms))


@lru_cache(maxsize=4096)
def _terms_of_chunk(chunk: str) -> tuple[str, ...]:
    """For "inv-a17": inv, a17, a, 17 and inva17."""
    words = WORD.findall(chunk)
    parts = [part for word in words for part in LETTERS_OR_DIGITS.findall(word)]
    amounts = [term for figure in FIGURE.findall(chunk) for term in _amounts(figure)]
    amounts += _amounts(chunk, even_whole=True) if words[1:] and not amounts else []  # 12€50
    joined = ["".join(words)] if words and not amounts else []
    unspaced = [term for run in UNSPACED_RUN.findall(chunk) for term in (*run, *_pairs(run))]
    return (*(word[:LONGEST_WORD] for word in (*words, *parts, *joined)), *amounts, *unspaced)


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]


def _amounts(text: str, *, even_whole: bool = False) -> list[str]:
    """Without the sign. "1.234" gives both of its meanings."""
    if not (figure := FIGURE.search(text) or re.search(r"\d", text)):
        return []
    if figure[0].isdecimal() and not even_whole:
        return []
    terms = []
    for decimal_mark in ".," if EITHER_WAY.fullmatch(figure[0]) else ".":
        with suppress(InvalidValue):
            terms.append("=" + format_amount(abs(parse_amount(text.rstrip(",.;"), decimal_mark))))
    return terms


def _dates_in(text: str) -> Iterator[tuple[str, tuple[date, ...]]]:
    for pattern in (DATE, MONTH_FIRST_DATE):
        for match in pattern.finditer(text):
            if (not match[1] or match[1] in MONTHS) and (days := date_readings(match[0])):
                yield match[0], days


def day_term(day: date) -> str:
    return f"@{day}"


def month_term(year: int, month: int) -> str:
    return f"@{year}-{month:02}"


def number_term(item_id: int | str) -> str:
    return f"#{item_id}"


def _printed_date_term(printed: str) -> str:
    return "@" + "/".join(str(int(part[-2:])) for part in re.findall(r"\d+", printed))


def conditions_for(typed: str) -> list[Condition]:
    """One for each word, amount or date. Punctuation alone asks for nothing."""
    text, conditions = " ".join(plain_letters(typed).split()), []

    def take(phrase: str, condition: Condition) -> str:
        conditions.append(condition)
        return re.sub(rf"(?<!\S){re.escape(phrase)}[,.]?(?!\S)", " ", text)

    for printed, days in list(_dates_in(text)):
        either = [*map(day_term, days), *[_printed_date_term(printed)] * (len(days) > 1)]
        text = take(printed, [(term,) for term in either])
    for match in list(MONTH.finditer(text)):
        year = int(match["year"] or match["year_first"])
        name = (match["month"] or match["month_second"]).strip(" ./")
        month = int(name) if name.isdecimal() else MONTHS.get(name, 0)
        if year in YEARS and 1 <= month <= 12:
            # It may be no month at all: "2024-03" can be an invoice's number.
            as_words = [(name, str(year))] if name.isalpha() else _for_chunk(match[0])[:1]
            text = take(match[0], [(month_term(year, month),), *as_words])
    for figure in SPACED_FIGURE.findall(text):
        if amounts := _amounts(figure):
            apart = tuple(_for_chunk(chunk)[0][0] for chunk in figure.split())
            text = take(figure, [(amounts[0],), apart])
    return conditions + [
        each for chunk in dict.fromkeys(text.split()) if (each := _for_chunk(chunk))
    ]


def _for_chunk(chunk: str) -> Condition:
    if re.fullmatch(r"#[0-9]{1,18}", chunk):
        return [(number_term(chunk[1:]),), (chunk[1:],)]
    words = [word[:LONGEST_WORD] for word in WORD.findall(chunk)]
    amounts: Condition = [(term,) for term in _amounts(chunk, even_whole=True)]
    if amounts and len(words) > 1:
        return amounts
    if pairs := [pair for run in UNSPACED_RUN.findall(chunk) for pair in _pairs(run)]:
        return [(*words, *pairs), *amounts]
    if not words:
        return []
    star = "*" if chunk.endswith("*") and len(words[-1]) >= SHORTEST_PREFIX else ""
    joined, apart = ("".join(words)[:LONGEST_WORD] + star,), (*words[:-1], words[-1] + star)
    # "a-0042" is also found as "a0042", but "0042" is a number and no amount.
    is_amount = chunk[0] != "0" and not (chunk[0].isalpha() or chunk[-1].isalpha())
    return [*dict.fromkeys([joined, apart]), *(amounts if is_amount else [])]


def as_prefixes(typed: str) -> str:
    """The same search, with a star after each word that can take one."""
    return re.sub(rf"(?<!\S)(\S*[^\W_]{{{SHORTEST_PREFIX}}})(?!\S)", _starred, typed)


def _starred(word: re.Match[str]) -> str:
    is_figure = re.search(r"\d[-.,/]\d|^\d{,4}$", word[0]) or plain_letters(word[0]) in MONTHS
    return word[0] if is_figure or word[0].startswith("#") else word[0] + "*"
