"""Why a value goes to a person, or what they should know about it."""

from enum import StrEnum


class Reason(StrEnum):
    # Found on the page.
    SUM_MISMATCH = "sum_mismatch"
    DUE_BEFORE_DATE = "due_before_date"
    BAD_IBAN = "bad_iban"
    PAID_MARK = "paid_mark"
    CONFLICTING_TOTALS = "conflicting_totals"
    SEVERAL_DOCUMENTS = "several_documents"
    AMBIGUOUS_DATE = "ambiguous_date"
    AMBIGUOUS_AMOUNT = "ambiguous_amount"
    DERIVED = "derived"
    # Found in the project's history.
    DUPLICATE = "duplicate"
    FIRST_IBAN = "first_iban"
    CHANGED_IBAN = "changed_iban"
    SNAPPED = "snapped"
    # Set by the policy.
    UNTRAINED = "untrained"
    ALWAYS_REVIEW = "always_review"
    OVER_LIMIT = "over_limit"
    UNCERTIFIED = "uncertified"
    LOW_CONFIDENCE = "low_confidence"

    @property
    def sentence(self) -> str:
        return SENTENCES[self]


SENTENCES = {
    Reason.SUM_MISMATCH: "Subtotal and tax do not add up to the total.",
    Reason.DUE_BEFORE_DATE: "The due date is before the document's date.",
    Reason.BAD_IBAN: "This IBAN fails its checksum.",
    Reason.PAID_MARK: "The document is marked as paid.",
    Reason.CONFLICTING_TOTALS: "The document shows more than one total.",
    Reason.SEVERAL_DOCUMENTS: "This file seems to hold more than one document.",
    Reason.AMBIGUOUS_DATE: "Day and month could be either way round.",
    Reason.AMBIGUOUS_AMOUNT: "The separator could mark thousands or decimals.",
    Reason.DERIVED: "Worked out from other values, not printed as such.",
    Reason.DUPLICATE: "This looks like a document that is already here.",
    Reason.FIRST_IBAN: "This is the first IBAN seen for this vendor.",
    Reason.CHANGED_IBAN: "This vendor's IBAN has changed.",
    Reason.SNAPPED: "Matched to a spelling that a person confirmed.",
    Reason.UNTRAINED: "The model has not learned this field yet.",
    Reason.ALWAYS_REVIEW: "A person always checks this field.",
    Reason.OVER_LIMIT: "The amount is above the project's limit.",
    Reason.UNCERTIFIED: "There are too few answers yet to accept this unseen.",
    Reason.LOW_CONFIDENCE: "The model is unsure of this.",
}

# These send a value to a person whatever its score.
OVERRIDES = frozenset(Reason) - {
    Reason.DERIVED,
    Reason.SNAPPED,
    Reason.UNCERTIFIED,
    Reason.LOW_CONFIDENCE,
}
