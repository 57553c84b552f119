"""An item's values as a layout reads them, and what the item turns out to lack."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum

from reviewapp.schema.fields import rows_of
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.tables import TAX_LINES
from reviewapp.schema.values.amounts import CANONICAL_NUMBER
from reviewapp.services.exporting.layouts import tax
from reviewapp.services.exporting.layouts.tax import Part
from reviewapp.services.exporting.records import NOBODY, Record


class Mend(StrEnum):
    """Where a person can supply what is lacking."""

    ITEM = "item"
    VENDOR = "vendor"
    LAYOUT = "layout"
    BY_HAND = "by_hand"  # nowhere: the other system cannot import such a document


@dataclass(frozen=True, slots=True)
class Gap:
    sentence: str
    mend: Mend = Mend.ITEM


class Values:
    """Collects the gaps as it is read, so that all of an item's are named at once."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.gaps: list[Gap] = []

    def lacks(self, sentence: str, mend: Mend = Mend.ITEM) -> None:
        if (gap := Gap(sentence, mend)) not in self.gaps:
            self.gaps.append(gap)

    def lacks_field(self, name: str) -> None:
        if name in self.record["fields"]:
            self.lacks(f"“{name}” is empty.")
        else:
            self.lacks(f"It was read while the project had no field “{name}”.", Mend.BY_HAND)

    def field(self, name: str) -> Mapping:
        return self.record["fields"].get(name, {})

    def text(self, name: str) -> str:
        value = self.field(name).get("value")
        return value if isinstance(value, str) else ""

    # A project may have a field with a built-in name and another type, so both check the form.
    def amount(self, name: str) -> Decimal | None:
        return Decimal(text) if CANONICAL_NUMBER.fullmatch(text := self.text(name)) else None

    def day(self, name: str) -> date | None:
        try:
            return date.fromisoformat(self.text(name))
        except ValueError:
            return None

    def parts(self, tax_codes: Iterable[str]) -> list[Part]:
        """The total by tax rate. If that cannot be told, there are none, and a gap says why."""
        total, stated = self.amount(FieldRole.TOTAL), self.amount("tax")
        if total is None:
            self.lacks_field(FieldRole.TOTAL)
            return []
        unit = tax.smallest_unit(self.text(FieldRole.CURRENCY))
        try:
            if rows := rows_of(self.field(TAX_LINES.name).get("value")):
                return tax.from_tax_lines(total, stated, rows, unit)
            if stated is None and self.field("tax").get("decided_by", NOBODY) == NOBODY:
                # The tax is unknown, which is not the same as none.
                if (subtotal := self.amount("subtotal")) is None:
                    self.lacks_field("tax")
                    return []
                stated = total - subtotal
            return tax.from_tax(total, stated or tax.ZERO, map(Decimal, tax_codes), unit)
        except tax.CannotSplit as problem:
            self.lacks(str(problem))
            return []

    def tax_code(self, part: Part, tax_codes: Mapping[str, str]) -> str:
        if part.rate_text not in tax_codes:
            self.lacks(f"The layout has no tax code for {part.rate_text}%.", Mend.LAYOUT)
        return tax_codes.get(part.rate_text, "")
