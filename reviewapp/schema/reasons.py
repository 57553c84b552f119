"""Why a value goes to a person, or what they should know about it."""

from enum import StrEnum


class Reason(StrEnum):
    # Found on the page.
    SUM_MISMATCH = "sum_mismatch"
    TABLE_MISMATCH = "table_mismatch"
    DUE_BEFORE_DATE = "due_before_date"
    BAD_IBAN = "bad_iban"
    PAID_MARK = "paid_mark"
    CONFLICTING_TOTALS = "conflicting_totals"
    SEVERAL_DOCUMENTS = "several_documents"
    AMBIGUOUS_DATE = "ambiguous_date"
    AMBIGUOUS_AMOUNT = "ambiguous_amount"
    UNLIKELY_DATE = "unlikely_date"
    FUTURE_DATE = "future_date"
    PAYMENT_CODE_DIFFERS = "payment_code_differs"
    DERIVED = "derived"
    FROM_PAYMENT_CODE = "from_payment_code"
    # Found in an e-invoice's XML.
    EXACT = "exact"
    XML_DIFFERS = "xml_differs"
    XML_SUMS = "xml_sums"
    XML_FAULT = "xml_fault"
    # What the document seems to be, if not an invoice or a receipt.
    CREDIT_NOTE = "credit_note"
    QUOTATION = "quotation"
    PRO_FORMA = "pro_forma"
    ORDER = "order"
    DELIVERY_NOTE = "delivery_note"
    REMINDER = "reminder"
    CANCELLED = "cancelled"
    STATEMENT = "statement"
    # Found in the project's history.
    DUPLICATE = "duplicate"
    FIRST_IBAN = "first_iban"
    CHANGED_IBAN = "changed_iban"
    UNPROVEN_IBAN = "unproven_iban"
    SNAPPED = "snapped"
    MATCHED_TAX_ID = "matched_tax_id"
    MATCHED_IBAN = "matched_iban"
    MATCHED_LIKENESS = "matched_likeness"
    MATCHED_SENDER = "matched_sender"
    USUAL_PLACE = "usual_place"
    USUAL_CURRENCY = "usual_currency"
    # How a choice was predicted.
    VENDOR_DEFAULT = "vendor_default"
    DEFAULT_DISPUTED = "default_disputed"
    USUAL_CHOICE = "usual_choice"
    SIMILAR_CHOICE = "similar_choice"
    NOT_CODED_YET = "not_coded_yet"
    # Set by the policy.
    UNTRAINED = "untrained"
    ALWAYS_REVIEW = "always_review"
    OVER_LIMIT = "over_limit"
    UNCERTIFIED = "uncertified"
    LOW_CONFIDENCE = "low_confidence"
    VENDOR_CORRECTED = "vendor_corrected"
    LEFT_EMPTY = "left_empty"
    ADDED_LATER = "added_later"

    @property
    def sentence(self) -> str:
        return SENTENCES[self]


SENTENCES = {
    Reason.SUM_MISMATCH: "Subtotal and tax do not add up to the total.",
    Reason.TABLE_MISMATCH: "The table's figures do not add up.",
    Reason.DUE_BEFORE_DATE: "The due date is before the document's date.",
    Reason.BAD_IBAN: "This IBAN fails its checksum.",
    Reason.PAID_MARK: "The document is marked as paid.",
    Reason.CONFLICTING_TOTALS: "The document shows more than one total.",
    Reason.SEVERAL_DOCUMENTS: "This file seems to hold more than one document.",
    Reason.AMBIGUOUS_DATE: "Day and month could be either way round.",
    Reason.AMBIGUOUS_AMOUNT: "The separator could mark thousands or decimals.",
    Reason.DERIVED: "Worked out from other values, not printed as such.",
    Reason.UNLIKELY_DATE: "This date is far from the document's other dates.",
    Reason.FUTURE_DATE: "This date is later than the day on which the file arrived.",
    Reason.PAYMENT_CODE_DIFFERS: "The payment QR code gives a different value.",
    Reason.FROM_PAYMENT_CODE: "Taken from the payment QR code.",
    Reason.EXACT: "From the e-invoice's XML, or the default of the vendor that it names.",
    Reason.XML_DIFFERS: "The e-invoice's XML and its printed page disagree.",
    Reason.XML_SUMS: "The e-invoice's own sums do not hold.",
    Reason.XML_FAULT: "This is missing or malformed in the e-invoice's XML.",
    Reason.CREDIT_NOTE: "This is a credit note, so its amounts are negative.",
    Reason.QUOTATION: "This seems to be a quotation, not an invoice.",
    Reason.PRO_FORMA: "This seems to be a pro forma invoice. The final invoice may follow.",
    Reason.ORDER: "This seems to be an order, not an invoice.",
    Reason.DELIVERY_NOTE: "This seems to be a delivery note, not an invoice.",
    Reason.REMINDER: "This seems to be a payment reminder. The invoice may already be here.",
    Reason.CANCELLED: "This seems to be cancelled.",
    Reason.STATEMENT: "This seems to be an account statement, not an invoice.",
    Reason.DUPLICATE: "This looks like a document that is already here.",
    Reason.FIRST_IBAN: "This is the first IBAN seen for this vendor.",
    Reason.CHANGED_IBAN: "This vendor's IBAN has changed.",
    Reason.SNAPPED: "Matched to a spelling that a person confirmed.",
    Reason.UNPROVEN_IBAN: "Little but this IBAN links the document to this vendor.",
    Reason.MATCHED_TAX_ID: "Recognised by its tax ID.",
    Reason.MATCHED_IBAN: "Recognised by its IBAN.",
    Reason.MATCHED_LIKENESS: "Recognised from its earlier documents.",
    Reason.MATCHED_SENDER: "Recognised from its earlier documents, and the e-mail's sender.",
    Reason.USUAL_PLACE: "Chosen by where earlier documents like this had it, or lacked it.",
    Reason.USUAL_CURRENCY: "Not clear from the page, so taken from documents like this one.",
    Reason.VENDOR_DEFAULT: "This vendor's default.",
    Reason.DEFAULT_DISPUTED: "People have lately chosen something other than the vendor's default.",
    Reason.USUAL_CHOICE: "As on this vendor's earlier documents.",
    Reason.SIMILAR_CHOICE: "As on similar documents. This vendor has not been coded yet.",
    Reason.NOT_CODED_YET: "This vendor has no default, and has not been coded yet.",
    Reason.UNTRAINED: "The model has not learned this field yet.",
    Reason.ALWAYS_REVIEW: "A person always checks this field.",
    Reason.OVER_LIMIT: "The amount is above the project's limit.",
    Reason.UNCERTIFIED: "There are too few answers yet to accept this unseen.",
    Reason.LOW_CONFIDENCE: "The model is unsure of this.",
    Reason.VENDOR_CORRECTED: "This field has lately been wrong for this vendor.",
    Reason.LEFT_EMPTY: "This field is optional, and was left empty because the model is unsure.",
    Reason.ADDED_LATER: "This label was added after the image was read, so no audit measures it.",
}

# These say how earlier answers replaced the value that the model read.
FROM_HISTORY = frozenset(
    {
        Reason.SNAPPED,
        Reason.MATCHED_TAX_ID,
        Reason.MATCHED_IBAN,
        Reason.MATCHED_LIKENESS,
        Reason.MATCHED_SENDER,
        Reason.USUAL_PLACE,
        Reason.USUAL_CURRENCY,
    }
)

# With these, a value is empty only because nothing was there to predict it from.
NO_PREDICTION = frozenset({Reason.UNTRAINED, Reason.NOT_CODED_YET})

# These send a value to a person whatever its score.
OVERRIDES = frozenset(Reason) - {
    Reason.EXACT,
    Reason.DERIVED,
    Reason.FROM_PAYMENT_CODE,
    Reason.CREDIT_NOTE,
    *FROM_HISTORY,
    Reason.VENDOR_DEFAULT,
    Reason.DEFAULT_DISPUTED,
    Reason.USUAL_CHOICE,
    Reason.SIMILAR_CHOICE,
    Reason.UNCERTIFIED,
    Reason.LOW_CONFIDENCE,
    Reason.LEFT_EMPTY,
    Reason.ADDED_LATER,
}
# These follow from the settings and the evidence of the moment, and are worked out anew each time.
FROM_THE_GATE = frozenset({
    Reason.ALWAYS_REVIEW, Reason.OVER_LIMIT, Reason.UNCERTIFIED, Reason.LOW_CONFIDENCE,
    Reason.VENDOR_CORRECTED, Reason.LEFT_EMPTY,
})  # fmt: skip
# These question the whole document, so they hold it up even on an optional field.
ABOUT_THE_DOCUMENT = frozenset({
    Reason.DUPLICATE, Reason.SEVERAL_DOCUMENTS, Reason.OVER_LIMIT, Reason.CHANGED_IBAN,
    Reason.PAID_MARK, Reason.QUOTATION, Reason.PRO_FORMA, Reason.ORDER, Reason.DELIVERY_NOTE,
    Reason.REMINDER, Reason.CANCELLED, Reason.STATEMENT, Reason.XML_DIFFERS, Reason.XML_SUMS,
})  # fmt: skip
