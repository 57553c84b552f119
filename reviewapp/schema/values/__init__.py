"""The canonical form of each type of value, and when two values are the same."""

import re
import unicodedata
from collections.abc import Iterable

from stdnum import iban

from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import DateOrder, FieldType, Value
from reviewapp.schema.values.amounts import format_amount, parse_sum
from reviewapp.schema.values.currencies import parse_currency
from reviewapp.schema.values.dates import parse_date
from reviewapp.schema.values.letters import plain_letters

MAX_LENGTH = 500
VALUES_FOLLOW = "\t"  # in a search text
# Control characters, lone surrogates, and marks that reverse the direction of text.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u200b\u202a-\u202e\u2066-\u2069\ufeff]")
ANSWERS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def clean_text(text: str) -> str:
    """One line of text that every database stores and every page shows."""
    return " ".join(UNSAFE.sub(" ", unicodedata.normalize("NFC", text)).split())


def fold(text: str) -> str:
    """Text without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def search_text(name: str, source: str, values: Iterable[tuple[str, Value]] = ()) -> str:
    """All that a search finds an item by. A label that applies is found by its name."""
    texts = (field if value is True else value or "" for field, value in values)
    return plain_letters(f"{name}\n{source}{VALUES_FOLLOW}" + "\n".join(filter(None, texts)))


def same_value(field_type: FieldType, a: Value, b: Value) -> bool:
    """Compare canonical values. Only in text is punctuation ignored: 9.00 is not -90.0."""
    if field_type == FieldType.TEXT and isinstance(a, str) and isinstance(b, str):
        return fold(a) == fold(b)
    return a == b


def canonical(
    field_type: FieldType,
    text: Value,
    date_order: DateOrder | None = None,
    decimal_mark: str | None = None,
) -> Value:
    """Turn what was printed or typed into its stored form, or raise InvalidValue."""
    if field_type == FieldType.LABEL:
        if (answer := ANSWERS.get(str(text).strip().lower())) is None:
            raise InvalidValue("A label is either true or false.")
        return answer
    if isinstance(text, bool):
        raise InvalidValue("This field takes text, not true or false.")
    text = clean_text(text or "")
    if text in ("", "-"):
        return None
    if len(text) > MAX_LENGTH:
        raise InvalidValue(f"A value can have at most {MAX_LENGTH} characters.")
    match field_type:
        case FieldType.AMOUNT:
            return format_amount(parse_sum(text, decimal_mark))
        case FieldType.DATE:
            return parse_date(text, date_order).isoformat()
        case FieldType.CURRENCY:
            return parse_currency(text)
        case FieldType.IBAN:
            if not iban.is_valid(text, check_country=False):
                raise InvalidValue(f"“{text}” is not an IBAN: its length or checksum is wrong.")
            return str(iban.compact(text))
    return text
