"""A strict reader of money amounts. It refuses what it cannot read exactly."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from reviewapp.schema.errors import AmbiguousValue, InvalidValue
from reviewapp.schema.values.currencies import (
    NO_DECIMALS,
    SIGNS,
    THREE_DECIMALS,
    currency_marks,
    is_currency_mark,
)
from reviewapp.schema.values.letters import narrow

MAX_DIGITS = 18
LOOKALIKES = str.maketrans("−–—△▲’‘`", "-----'''")
# The dash in "12,-", "12:-" and "¥1,200-" stands for no cents, not for a minus sign.
NO_CENTS = re.compile(r"(?<=\d)[.,:]-{1,2}(?![\d-])|(¥ ?[\d,]+)-$")
SIGN_AS_MARK = re.compile(r"(?<=\d)€(?=\d\d$)")  # 12€50
NUMBER = re.compile(
    r"(?P<before>\D*?)(?P<digits>(?:(?<![^\W\d])[.,])?\d(?:[\d.,' ]*\d)?)(?P<after>\D*)"
)
NEGATIVE = re.compile(r"[-()]|\bCR\b", re.IGNORECASE)
# Groups of three, or the Indian groups of two before a last three, with one kind of separator.
GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
FIGURE = re.compile(r"\d(?:[\d.,]*\d)?")
# Two decimals, or three where they cannot be thousands: 0.500, 1214.276 and 1,214.276.
SHOWS_DECIMAL_MARK = re.compile(
    r"(?:\d+|\d{1,3}(?:[.,]\d{3})+)[.,]\d\d|(?:0|\d{4,})[.,]\d{3}"
    r"|\d{1,3}(?:(?:,\d{3})+\.|(?:\.\d{3})+,)\d{3}"
)
SHOWS_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3}){2,}|(?:\.\d{3}){2,})")
CANONICAL_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
OTHER_MARK = {".": ",", ",": "."}


def parse_amount(text: str, decimal_mark: str | None = None) -> Decimal:
    """Read one amount. `decimal_mark` settles "1.234" and "1,234", and nothing else."""
    tidy = unicodedata.normalize("NFKC", text).translate(LOOKALIKES).strip()
    tidy = SIGN_AS_MARK.sub(",", NO_CENTS.sub(r"\1", tidy))
    match = NUMBER.fullmatch(tidy)
    if not match or sum(map(str.isdigit, tidy)) > MAX_DIGITS:
        raise _invalid(text)
    around = f"{match['before']} {match['after']}"
    marks = NEGATIVE.sub(" ", around).split()
    if around.count("(") != around.count(")") or not all(map(is_currency_mark, marks)):
        raise _invalid(text)
    amount = _unsigned(match["digits"], decimal_mark or decimal_mark_of([tidy]), text)
    return -amount if NEGATIVE.search(around) else amount


def _unsigned(digits: str, decimal_mark: str | None, text: str) -> Decimal:
    if EITHER_WAY.fullmatch(digits):
        whole, mark, rest = digits[:-4], digits[-4], digits[-3:]
        if decimal_mark is None:
            raise AmbiguousValue(
                f"“{text}” could mean thousands or decimals. Write {whole}{rest} or {digits}0."
            )
        return Decimal(f"{whole}.{rest}" if mark == decimal_mark else whole + rest)
    if digits.isdecimal() or GROUPED.fullmatch(digits):
        return Decimal(re.sub(r"\D", "", digits))
    split = max(digits.rfind("."), digits.rfind(","))
    whole, mark, cents = digits[:split], digits[split], digits[split + 1 :]
    whole_is_sound = not whole or whole.isdecimal() or GROUPED.fullmatch(whole)
    if split < 0 or mark in whole or not whole_is_sound or not cents.isdecimal():
        raise _invalid(text)
    return Decimal(re.sub(r"\D", "", whole) + "." + cents)


def _invalid(text: str) -> InvalidValue:
    return InvalidValue(f"“{text}” is not an amount. Write it like 1234.50.")


def parse_sum(text: str, decimal_mark: str | None = None) -> Decimal:
    """Read an amount, or several joined by "+", as people type two tax lines."""
    terms = text.strip().removeprefix("+").split("+")
    return sum((parse_amount(term, decimal_mark) for term in terms), Decimal(0))


def decimal_mark_of(texts: Iterable[str]) -> str | None:
    """The decimal mark that clearly prevails among a document's or a column's amounts."""
    text = narrow(" ".join(texts))
    currencies = Counter(SIGNS.get(mark, mark) for mark in currency_marks(text))
    currency = max(currencies, key=currencies.__getitem__, default="")
    marks = Counter(filter(None, (_mark_shown(each, currency) for each in FIGURE.findall(text))))
    return next((mark for mark, count in marks.items() if count >= 0.75 * marks.total()), None)


def _mark_shown(figure: str, currency: str) -> str | None:
    last = figure.rstrip("0123456789")[-1:]
    if last not in OTHER_MARK:
        return None
    if SHOWS_DECIMAL_MARK.fullmatch(figure):
        return last
    is_open = EITHER_WAY.fullmatch(figure)
    if SHOWS_THOUSANDS.fullmatch(figure) or (is_open and currency in NO_DECIMALS):
        return OTHER_MARK[last]
    # "KWD 1,500" may be either, but Tunisia writes its decimals after a comma.
    is_decimal = currency in THREE_DECIMALS and (last == "." or currency == "TND")
    return last if is_open and is_decimal else None


def format_amount(amount: Decimal) -> str:
    """The canonical form: two decimals, or more where they are not zero."""
    whole, _, cents = f"{amount + 0:f}".partition(".")
    return f"{whole}.{cents.rstrip('0'):0<2}"


def parse_number(text: str, decimal_mark: str | None = None) -> Decimal:
    """Read a quantity or a rate, which may have a percent sign."""
    try:
        return parse_amount(text.strip("% "), decimal_mark)
    except AmbiguousValue:
        raise
    except InvalidValue as problem:
        raise InvalidValue(f"“{text}” is not a number. Write it like 2 or 1.5.") from problem


def format_number(number: Decimal) -> str:
    """The canonical form: no more decimals than it needs."""
    return f"{(number + 0).normalize():f}"
