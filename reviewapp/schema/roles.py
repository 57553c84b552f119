"""The part that a field plays in checks and in vendors' records. Its built-in name gives it."""

from enum import StrEnum


class FieldRole(StrEnum):
    VENDOR = "vendor"
    ADDRESS = "address"
    TAX_ID = "vendor_tax_id"
    INVOICE_NUMBER = "invoice_number"
    DATE = "date"
    DUE_DATE = "due_date"
    CURRENCY = "currency"
    TOTAL = "total"
    ACCOUNT = "account"
    PERIOD_TO = "period_to"
    OPENING_BALANCE = "opening_balance"
    CLOSING_BALANCE = "closing_balance"
