"""Predicting a document's choice fields. They follow from its vendor, not from its words."""

from collections.abc import Sequence

from reviewapp.confidence import coding
from reviewapp.confidence.evidence import Weighed
from reviewapp.confidence.matching import Neighbour
from reviewapp.models import Entry, Field
from reviewapp.schema.reasons import Reason
from reviewapp.services.projects import choices
from reviewapp.services.vendors import codings, records
from reviewapp.services.vendors.recognising import Recognition
from reviewapp.services.vendors.records import Scope

NO_SCORES = dict.fromkeys(("model", "data", "word"))
REASONS = {
    "default": Reason.VENDOR_DEFAULT,
    "answers": Reason.USUAL_CHOICE,
    "similar": Reason.SIMILAR_CHOICE,
}


def weigh(
    scope: Scope, field: Field, vendor: Entry | None, found: Recognition
) -> tuple[Weighed, list[Reason]]:
    """`vendor` is the entry of the vendor field, in a project that has one."""
    if vendor:
        known = codings.of(scope, records.find(scope.project, str(vendor.predicted or "")), field)
    else:
        known = codings.Coding(None, _answers(field, found.same_sender))
    guess = known.guess or coding.from_similar(_answers(field, found.neighbours))
    if guess is None:
        return Weighed(None, False, NO_SCORES, {}), [Reason.NOT_CODED_YET]
    if guess.source == "default" and vendor and vendor.is_exact:
        # The XML names the vendor and an admin set the default, so no model had a part in it.
        return Weighed(guess.code, False, NO_SCORES, {}), [Reason.EXACT, Reason.VENDOR_DEFAULT]
    reason = Reason.DEFAULT_DISPUTED if known.is_disputed else REASONS[guess.source]
    return coding.weigh_choice(guess, vendor.confidence if vendor else 1.0), [reason]


def _answers(field: Field, documents: Sequence[Neighbour]) -> list[coding.Code]:
    latest = sorted(documents, key=lambda each: -each.item_id)
    codes = [each.answers[field.name].value for each in latest if field.name in each.answers]
    allowed = choices.allowed(field, codes) if codes else set()
    return [code for code in codes if code in allowed]
