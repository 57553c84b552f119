"""Uses the values of a payment QR code: to confirm what is printed, and to fill in what is not."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal

from reviewapp.schema.readings import Candidate, FieldReading, Word
from reviewapp.schema.reasons import Reason
from worker.documents.tokens.tokens import Token

SURE = 0.995
# The code asks for what is left to pay, which is usually the total.
TOTAL_FROM_CODE = 0.8


def with_payment_code(
    readings: Mapping[str, FieldReading], words: list[Word], tokens: list[Token]
) -> dict[str, FieldReading]:
    """`readings` are those of the built-in fields. Those that the code changes are returned."""
    values: dict[str, dict[str, int]] = {}
    for position, word in enumerate(words):
        if word.code_field:
            values.setdefault(word.code_field, {}).setdefault(word.text, position)
    changed = {}
    for name, source in (
        ("iban", "iban"),
        ("currency", "currency"),
        ("amount_due", "amount"),
        ("total", "amount"),
    ):
        # Several codes with different values are instalments, or a choice of accounts.
        if name not in readings or len(values.get(source, ())) != 1:
            continue
        reading, [(value, position)] = readings[name], values[source].items()
        is_printed = _is_printed(value, source, tokens)
        if reading.value == value:
            changed[name] = replace(reading, signals=reading.signals | {"code_agrees": 1.0})
        elif reading.value is None or (
            source == "currency" and not reading.signals["currency_printed"]
        ):
            confidence = TOTAL_FROM_CODE if name == "total" else SURE
            changed[name] = _taken(reading, value, position, confidence)
        elif name == "iban" and (is_printed or Reason.BAD_IBAN in reading.reasons):
            changed[name] = _taken(reading, value, position, SURE)
        else:
            # If the code's amount is printed too, it is a balance or the total less a discount.
            is_conflict = not is_printed and (name != "total" or "amount_due" not in readings)
            changed[name] = replace(
                reading,
                alternatives=[
                    Candidate(value, 0.5, [position]),
                    *(c for c in reading.alternatives if c.value != value),
                ],
                reasons=reading.reasons + [Reason.PAYMENT_CODE_DIFFERS] * is_conflict,
                signals=reading.signals | {"code_agrees": 0.0},
            )
    return changed


def _is_printed(value: str, source: str, tokens: list[Token]) -> bool:
    if source == "amount":
        return any(token.amount == Decimal(value) for token in tokens)
    return source == "iban" and any(token.text.replace(" ", "") == value for token in tokens)


def _taken(reading: FieldReading, value: str, position: int, confidence: float) -> FieldReading:
    former = [Candidate(reading.value, 1 - confidence, reading.words)] if reading.value else []
    return FieldReading(
        value,
        confidence,
        [position],
        [confidence],
        former + [other for other in reading.alternatives if other.value != value],
        [*(r for r in reading.reasons if r != Reason.BAD_IBAN), Reason.FROM_PAYMENT_CODE],
        {"value_probability": confidence, "code_agrees": 1.0},
    )
