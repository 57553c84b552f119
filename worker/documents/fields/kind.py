"""What follows when a document is not an invoice or a receipt."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from decimal import Decimal

from reviewapp.schema.readings import FieldReading
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values.amounts import format_amount

_AMOUNTS = ("total", "amount_due", "subtotal", "tax")
# People hand these in as proof of an expense: a web shop's order, a hotel's statement.
_SERVE_AS_RECEIPTS = (Reason.ORDER, Reason.STATEMENT, Reason.DELIVERY_NOTE, Reason.PRO_FORMA)


def reasons_for(kind: Reason | None, fields: Collection[str]) -> dict[str, list[Reason]]:
    """The kind is shown on the project's main amount. `fields` are its built-in fields."""
    is_for_invoices = "invoice_number" in fields or "due_date" in fields
    if kind is None or (kind in _SERVE_AS_RECEIPTS and not is_for_invoices):
        return {}
    return next(({name: [kind]} for name in _AMOUNTS if name in fields), {})


def as_credit(readings: Mapping[str, FieldReading]) -> dict[str, FieldReading]:
    """A credit note's amounts are negative, whether or not it prints minus signs."""
    return {
        name: replace(
            reading,
            value=reading.value and _negative(reading.value),
            alternatives=[replace(c, value=_negative(c.value)) for c in reading.alternatives],
        )
        for name, reading in readings.items()
        if name in _AMOUNTS
    }


def _negative(amount: str) -> str:
    return format_amount(-abs(Decimal(amount)))
