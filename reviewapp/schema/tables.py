"""The built-in tables, and the limits of every table."""

from reviewapp.schema.fields import FieldSpec, FieldType

MAX_ROWS = 5000
MAX_COLUMNS = 12
COLUMN_TYPES = (
    FieldType.TEXT,
    FieldType.NUMBER,
    FieldType.AMOUNT,
    FieldType.DATE,
    FieldType.CURRENCY,
    FieldType.IBAN,
)

LINES = FieldSpec(
    "lines",
    FieldType.TABLE,
    "Each product or service that is charged, with its amount as printed.",
    (
        FieldSpec("description", FieldType.TEXT),
        FieldSpec("quantity", FieldType.NUMBER),
        FieldSpec("unit_price", FieldType.AMOUNT),
        FieldSpec("amount", FieldType.AMOUNT),
    ),
)
TAX_LINES = FieldSpec(
    "tax_lines",
    FieldType.TABLE,
    "Each tax rate in percent, the amount that it applies to, and the tax.",
    (
        FieldSpec("rate", FieldType.NUMBER),
        FieldSpec("net", FieldType.AMOUNT),
        FieldSpec("tax", FieldType.AMOUNT),
    ),
)
TRANSACTIONS = FieldSpec(
    "transactions",
    FieldType.TABLE,
    "Each payment. Money in is positive, and money out is negative.",
    (
        FieldSpec("date", FieldType.DATE),
        FieldSpec("description", FieldType.TEXT),
        FieldSpec("amount", FieldType.AMOUNT),
        FieldSpec("balance", FieldType.AMOUNT),
    ),
)
TABLES = {spec.name: spec for spec in (LINES, TAX_LINES, TRANSACTIONS)}
