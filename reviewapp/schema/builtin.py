"""The projects that every installation starts with."""

from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.schema.tables import LINES, TABLES, TAX_LINES, TRANSACTIONS

DOCUMENT_FIELDS = {
    spec.name: spec
    for spec in (
        FieldSpec("vendor", FieldType.TEXT, "The business that issued the document."),
        FieldSpec("address", FieldType.TEXT, "The vendor's postal address, without phone numbers."),
        FieldSpec("invoice_number", FieldType.TEXT, "The vendor's own number for this invoice."),
        FieldSpec("date", FieldType.DATE, "The day on which the document was issued."),
        FieldSpec("due_date", FieldType.DATE, "The last day for payment."),
        FieldSpec("currency", FieldType.CURRENCY, "The currency of the total, such as EUR."),
        FieldSpec("subtotal", FieldType.AMOUNT, "The charge before tax."),
        FieldSpec("tax", FieldType.AMOUNT, "All of the tax on this document, added up."),
        FieldSpec(
            "total",
            FieldType.AMOUNT,
            "This document's charge with tax and tip, before payments and earlier balances.",
        ),
        FieldSpec("amount_due", FieldType.AMOUNT, "What is left to pay."),
        FieldSpec("iban", FieldType.IBAN, "The vendor's account that takes the payment."),
        FieldSpec("vendor_tax_id", FieldType.TEXT, "The vendor's VAT or tax number."),
        FieldSpec("po_number", FieldType.TEXT, "The number of the order that this invoice is for."),
    )
}

RECEIPT_FIELDS = tuple(
    DOCUMENT_FIELDS[name]
    for name in ("vendor", "address", "date", "currency", "subtotal", "tax", "total")
)
INVOICE_FIELDS = tuple(spec for spec in DOCUMENT_FIELDS.values() if spec.name != "address")
STATEMENT_FIELDS = (
    FieldSpec("bank", FieldType.TEXT, "The bank that issued the statement."),
    FieldSpec("account", FieldType.TEXT, "The account's number or IBAN, as printed."),
    FieldSpec("currency", FieldType.CURRENCY, "The account's currency, such as EUR."),
    FieldSpec("period_from", FieldType.DATE, "The first day that the statement covers."),
    FieldSpec("period_to", FieldType.DATE, "The last day that the statement covers."),
    FieldSpec("opening_balance", FieldType.AMOUNT, "The balance before the first transaction."),
    FieldSpec("closing_balance", FieldType.AMOUNT, "The balance after the last transaction."),
    TRANSACTIONS,
)
BUILTIN_FIELDS = DOCUMENT_FIELDS | TABLES
BUILTIN_FIELDS |= {spec.name: spec for spec in STATEMENT_FIELDS if spec.name not in BUILTIN_FIELDS}

ELOG_LABELS = tuple(
    FieldSpec(name, FieldType.LABEL, definition)
    for name, definition in (
        ("Application", "A capture of a program's window or of a control screen."),
        ("Parameter Page", "Mostly rows of devices and their values. Also an Application."),
        ("Plot", "Data drawn on axes. Inside a window, also an Application."),
        ("Document", "Written matter: a page, form, poster or slide."),
        ("Drawing", "A technical drawing, plan, sketch or CAD view."),
        ("Photograph", "Taken with a camera, unless it shows a flat page."),
        ("Diagram", "Blocks and lines: a flow chart, schematic or synoptic."),
        ("Undefined", "No other label fits, as with logos, icons and blanks."),
    )
)

# slug: (name, kind, fields)
BUILTIN_PROJECTS = {
    "receipts": ("Receipts", Kind.DOCUMENTS, RECEIPT_FIELDS),
    "invoices": ("Invoices", Kind.DOCUMENTS, (*INVOICE_FIELDS, LINES, TAX_LINES)),
    "statements": ("Bank statements", Kind.DOCUMENTS, STATEMENT_FIELDS),
    "elog": ("E-log images", Kind.IMAGES, ELOG_LABELS),
}
OPTIONAL_FIELDS = {
    "receipts": ("address",),
    "invoices": ("vendor_tax_id", "po_number", LINES.name, TAX_LINES.name),
}
