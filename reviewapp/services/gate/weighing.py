"""A document's readings in the light of what people have confirmed on other documents."""

from collections.abc import Mapping, Sequence

from reviewapp.confidence import habits
from reviewapp.confidence.evidence import History, Weighed, weigh_field
from reviewapp.confidence.habits import Habit
from reviewapp.confidence.likeness import Page
from reviewapp.confidence.matching import Match
from reviewapp.confidence.tables import weigh_table
from reviewapp.confidence.words import Constants
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import FieldReading, Word
from reviewapp.schema.reasons import Reason
from reviewapp.schema.roles import FieldRole
from reviewapp.services.gate import confirmed_counts, date_order
from reviewapp.services.vendors import ibans, records
from reviewapp.services.vendors.recognising import Recogniser
from reviewapp.services.vendors.records import Kind, Scope

# The rest of the page must be at least this sure of the vendor for a known IBAN to pass.
SURE_WITHOUT_IBAN = 0.8


class Document:
    """It looks the document up once, and writes nothing."""

    def __init__(
        self,
        scope: Scope,
        readings: Mapping[FieldSpec, FieldReading],
        words: Sequence[Word],
        freq_max: int,
        sender: str,
    ) -> None:
        self.scope, self.readings, self.words = scope, readings, words
        page = Page(words)
        chosen = [words[position].text for each in readings.values() for position in each.words]
        self.counts = confirmed_counts.frequencies(scope, [*chosen, *page.fingerprint.terms])
        self.freq_max = max([freq_max, *self.counts.values()])
        self.found = Recogniser(
            scope, page, readings, self.counts, self.freq_max, sender
        ).recognise()

    def weigh(self, spec: FieldSpec) -> tuple[Weighed, list[Reason]]:
        if self.readings[spec].is_exact:
            return self._exact(spec)
        project, match = self.scope.project, self.found.matches.get(spec.name)
        if spec.type == FieldType.TABLE:
            reading = self.readings[spec]
            return weigh_table(spec, reading, self.words), list(reading.reasons)
        habit = Habit(self.readings[spec]) if match and match.is_likely else self._habit(spec)
        reading = habit.reading
        if reading.date_by_order:
            order = records.date_order(self.scope, self.found.vendor)
            reading = date_order.settle(reading, project, order)
        reasons, is_confirmed_id = list(reading.reasons), False
        if spec.type == FieldType.IBAN and reading.value and self._has_vendor_field:
            reason = self._doubt_about(reading.value)
            reasons, is_confirmed_id = reasons + ([reason] if reason else []), not reason
        elif spec.name == FieldRole.TAX_ID and reading.value:
            is_confirmed_id = records.key_of(Kind.TAX_ID, reading.value) in self.found.tax_ids
        history = History(
            self.counts, self.freq_max, match, habit.agreement, habit.is_changed, is_confirmed_id
        )
        constants = Constants(project.alpha, project.rho, project.gamma)
        weighed = weigh_field(spec, reading, self.words, history, constants)
        if match and weighed.is_matched:
            reasons.append(_how_matched(spec, match))
        elif habit.is_changed:
            is_currency = spec.type == FieldType.CURRENCY
            reasons.append(Reason.USUAL_CURRENCY if is_currency else Reason.USUAL_PLACE)
        return weighed, reasons

    def _exact(self, spec: FieldSpec) -> tuple[Weighed, list[Reason]]:
        """Answers never change an e-invoice's value, but its IBAN is still checked, and a vendor
        that an admin listed under another name gets that name."""
        reading = self.readings[spec]
        value, reasons = reading.predicted, list(reading.reasons)
        if spec.name == FieldRole.VENDOR and (name := self._listed_name):
            value, reasons = name, [*reasons, Reason.MATCHED_TAX_ID]
        if spec.type == FieldType.IBAN and reading.value and self._has_vendor_field:
            reasons += filter(None, [self._doubt_about(reading.value)])
        return Weighed(value, False, dict.fromkeys(("model", "data", "word")), {}), reasons

    @property
    def _listed_name(self) -> str | None:
        """For an e-invoice with an unknown name, that of the listed vendor whose tax id it has."""
        match = self.found.matches.get(FieldRole.VENDOR)
        exact = {spec.name: each.value for spec, each in self.readings.items() if each.is_exact}
        if not (match and match.is_likely and match.known.is_entered and FieldRole.VENDOR in exact):
            return None
        # The page also prints the buyer's tax id, and the buyer may be on the list too.
        own_id = records.key_of(Kind.TAX_ID, exact.get(FieldRole.TAX_ID) or "")
        return match.known.value if own_id in self.found.tax_ids or match.known.has_iban else None

    @property
    def _has_vendor_field(self) -> bool:
        return any(spec.name == FieldRole.VENDOR for spec in self.readings)

    def _habit(self, spec: FieldSpec) -> Habit:
        reading, found = self.readings[spec], self.found
        if spec.type != FieldType.CURRENCY:
            answers = [
                each.answers[spec.name] for each in found.same_sender if spec.name in each.answers
            ]
            return habits.by_place(spec.type, reading, self.words, answers)
        is_open = not habits.is_printed_currency(reading)
        if is_open and (usual := records.set_currency(self.scope, found.vendor)):
            return habits.with_currency(reading, usual, 1.0)
        answered = [each for each in found.same_sender if spec.name in each.answers]
        return habits.by_currency(spec.name, reading, answered or found.neighbours)

    def _doubt_about(self, iban: str) -> Reason | None:
        match = self.found.matches.get(FieldRole.VENDOR)
        reason = ibans.reason_for(iban, records.ibans(self.scope, self.found.vendor))
        if not reason and match and match.is_likely and not self._listed_name:
            return Reason.UNPROVEN_IBAN if match.chance_without_iban < SURE_WITHOUT_IBAN else None
        return reason


def _how_matched(spec: FieldSpec, match: Match) -> Reason:
    if spec.name != FieldRole.VENDOR or match.is_slip:
        return Reason.SNAPPED
    if match.known.has_tax_id:
        return Reason.MATCHED_TAX_ID
    if match.known.has_iban:
        return Reason.MATCHED_IBAN
    return Reason.MATCHED_SENDER if match.known.mailed else Reason.MATCHED_LIKENESS
