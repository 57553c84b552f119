"""Marks inside generated text that say what a value is."""

import re
from collections.abc import Iterable

_MARKED = re.compile("⟦([^¦]*)¦([^⟧]*)⟧")


def mark(role: str, text: str) -> str:
    """`role` may name several, as in "total amount_due"."""
    return f"⟦{role}¦{text}⟧" if role else text


def plain(marked: str) -> str:
    return _MARKED.sub(r"\2", marked)


def marked_text(texts: Iterable[str], role: str) -> str | None:
    """The first text that has this role."""
    return next((m[2] for text in texts for m in _MARKED.finditer(text) if m[1] == role), None)


def character_roles(marked: str) -> list[str]:
    """One role, or "", for each character of the plain text."""
    parts = ["", *_MARKED.split(marked)]
    roles: list[str] = []
    for before, role, text in zip(parts[1::3], [*parts[2::3], ""], [*parts[3::3], ""], strict=True):
        roles += [""] * len(before) + [role] * len(text)
    return roles


def recase(marked: str, upper: bool) -> str:
    """Capitals for the text, but not for the names of roles."""
    if not upper:
        return marked
    return _MARKED.sub(lambda found: mark(found[1].lower(), found[2]), marked.upper())
