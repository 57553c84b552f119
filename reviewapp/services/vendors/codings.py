"""How one vendor's documents are coded in a choice field: its default, and people's answers."""

from collections import Counter
from dataclasses import dataclass

from reviewapp.confidence import coding
from reviewapp.confidence.coding import Code, Guess
from reviewapp.models import Decision, Field, Vendor, VendorDefault
from reviewapp.services.projects import choices
from reviewapp.services.vendors.records import Scope

LATEST_DOCUMENTS = 30


@dataclass(frozen=True, slots=True)
class Coding:
    default: str | None
    answers: list[Code]  # the latest first; with a default, only those given since it was set

    @property
    def guess(self) -> Guess | None:
        return coding.from_vendor(self.answers, self.default)

    @property
    def is_disputed(self) -> bool:
        return self.default is not None and coding.is_disputed(self.default, self.answers)

    @property
    def counts(self) -> list[tuple[Code, int]]:
        return Counter(self.answers).most_common()


def of(scope: Scope, vendor: Vendor | None, field: Field) -> Coding:
    """Codes that are no longer on the field's list are passed over."""
    if vendor is None:
        return Coding(None, [])
    default = VendorDefault.objects.filter(vendor=vendor, field=field).first()
    answered = vendor.documents.filter(scope.allows("item"), answers__has_key=field.name)
    ids = list(answered.order_by("-item_id").values_list("item", flat=True)[:LATEST_DOCUMENTS])
    decisions = Decision.objects.filter(field=field, review__item__in=ids, review__undone_by=None)
    # Imported history counts as older than any answer or default that was given here.
    rows = decisions.order_by("review__item__is_history", "-id").values_list(
        "review__item", "value", "review__item__is_history", "review__created_at"
    )
    allowed = choices.allowed(
        field, {default.value if default else None, *(row[1] for row in rows)}
    )
    default = default if default and default.value in allowed else None
    latest: dict[int, Code] = {}
    for item_id, code, is_history, given_at in rows:
        if default is None or (not is_history and given_at >= default.set_at):
            latest.setdefault(item_id, code)
    answers = [code for code in latest.values() if code in allowed]
    return Coding(default.value if default else None, answers)
