"""What the words in a table's headings and captions mean."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from reviewapp.schema.values.letters import plain_letters

LONGEST_PHRASE = 3


@cache
def _section(name: str) -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[name]


@cache
def _index(section: str) -> tuple[dict[str, set[str]], list[tuple[str, str]]]:
    """The meanings of each whole word, and of each ending."""
    whole: dict[str, set[str]] = {}
    endings = []
    for meaning, entries in _section(section).items():
        for entry in plain_letters(entries).split():
            whole.setdefault(entry.lstrip("*"), set()).add(meaning)
            if entry.startswith("*"):
                endings.append((entry[1:], meaning))
    return whole, endings


@lru_cache(maxsize=8192)
def _of_word(section: str, word: str) -> frozenset[str]:
    whole, endings = _index(section)
    return frozenset(whole.get(word) or (m for ending, m in endings if word.endswith(ending)))


def _meanings(section: str, text: str) -> set[str]:
    words = re.findall(r"[^\W\d_]+", text.lower() if text.isascii() else plain_letters(text))
    whole, _ = _index(section)
    found: set[str] = set()
    for start, word in enumerate(words):
        found |= _of_word(section, word)
        for end in range(start + 2, min(start + LONGEST_PHRASE, len(words)) + 1):
            found.update(whole.get("_".join(words[start:end]), ()))
    return found


def caption_meanings(text: str) -> set[str]:
    return _meanings("captions", text)


def heading_role(text: str) -> str | None:
    """What a column with this heading holds."""
    found = _meanings("headings", text)
    if "qualifier" in found:
        found -= {"qualifier", "tax"}
    if {"debit", "credit"} <= found:  # one column for both, or one that says which it is
        return "amount" if "amount" in found else "direction"
    return next((role for role in _section("headings") if role in found), None)
