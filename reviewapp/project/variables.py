"""Reading REVIEWAPP_* variables. An empty one is unset, and a bad one stops with one sentence."""

import math
import os
import sys
from collections.abc import Callable, Collection
from typing import NoReturn, TypeVar
from urllib.parse import urlsplit

T = TypeVar("T")


def refuse(name: str, expected: str) -> NoReturn:
    # Without the value, which may hold a password.
    sys.exit(f"REVIEWAPP_{name} must be {expected}.")


def text(name: str, default: str = "") -> str:
    return os.environ.get(f"REVIEWAPP_{name}") or default


def parsed(name: str, default: str, parse: Callable[[str], T], expected: str) -> T:
    try:
        return parse(text(name, default).strip())
    except (ValueError, LookupError, OSError):
        refuse(name, expected)


def listed(commas_between: str) -> list[str]:
    return [each.strip() for each in commas_between.split(",") if each.strip()]


def seconds(name: str, default: float) -> float:
    expected = f"a number of seconds above 0, such as {default}"
    if not 0 < (number := parsed(name, str(default), float, expected)) < math.inf:
        refuse(name, expected)
    return number


def choice(name: str, default: str, choices: Collection[str]) -> str:
    if (chosen := text(name, default).strip().lower()) not in choices:
        refuse(name, f"one of {', '.join(choices)}")
    return chosen


def url(name: str, schemes: Collection[str], example: str) -> str:
    expected = f"an address such as {example}"
    if text(name) and parsed(name, "", urlsplit, expected).scheme not in schemes:
        refuse(name, expected)
    return text(name).strip()
