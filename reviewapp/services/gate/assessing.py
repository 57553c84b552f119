"""From an extractor's raw scores to a value, a probability and a verdict of the gate."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property

import numpy as np

from reviewapp.confidence.evidence import Weighed, weigh_label
from reviewapp.confidence.probability import Model
from reviewapp.models import Entry, Extractor, Item, Prediction
from reviewapp.schema.engine import RawScores
from reviewapp.schema.fields import FieldType
from reviewapp.schema.readings import FieldReading, Word
from reviewapp.schema.reasons import NO_PREDICTION, Reason
from reviewapp.schema.roles import FieldRole
from reviewapp.services.gate import coding, confirmed_counts, date_order, duplicates
from reviewapp.services.gate.deciding import Gate
from reviewapp.services.gate.weighing import Document
from reviewapp.services.projects import live_versions
from reviewapp.services.vendors.records import NO_BOUND, Scope

UNLEARNED_LABEL = Weighed(False, False, dict.fromkeys(("mean", "spread", "ensemble")), {})


class Assessor:
    """One extractor's current calibration, loaded once for a batch of items. It writes nothing."""

    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self.project = extractor.project
        self.fields = {field.pk: field for field in self.project.fields.switched_on()}
        self.calibration = live_versions.calibration_of(extractor)
        self.model = Model.from_json(self.calibration.probability)
        self.gate = Gate(self.project, list(self.fields.values()), self.calibration)

    def predictions(self, item: Item, raw: RawScores) -> list[Prediction]:
        made = []
        for field in self.fields.values():
            prediction = Prediction(item=item, field=field, extractor=self.extractor)
            if isinstance(scores := raw.get(field.name), FieldReading):
                prediction.reading = asdict(scores)
            elif scores is not None:
                prediction.members = scores.astype(np.float32).tobytes()
            made.append(prediction)
        return made

    def assess(
        self,
        item: Item,
        predictions: Sequence[Prediction],
        words: Sequence[Word],
        before: int = NO_BOUND,
    ) -> list[Entry]:
        """An unsaved entry for each prediction. Also describes the item and finds its twin.

        The item's own answers play no part, nor do vendors' details and documents that come from
        items whose id is `before` or above.
        """
        readings = {
            self.fields[each.field_id].spec: reading
            for each in predictions
            if (reading := each.field_reading)
        }
        scope = Scope(self.project, item.pk or 0, before)
        needs_document = readings or any(each.is_choice for each in self.fields.values())
        document = None
        if needs_document:
            document = Document(scope, readings, words, self._freq_max, item.sender)
        made: dict[str, Entry] = {}
        # Choices come last, because they follow from the vendor.
        for each in sorted(predictions, key=lambda each: self.fields[each.field_id].is_choice):
            entry = self._weigh(item, each, document, made.get(FieldRole.VENDOR))
            made[entry.field.name] = entry
        entries = [made[self.fields[each.field_id].name] for each in predictions]
        if self.project.has_documents:
            self._check(item, entries)
        self.gate.decide(item, entries)
        return entries

    def _weigh(
        self, item: Item, prediction: Prediction, document: Document | None, vendor: Entry | None
    ) -> Entry:
        field = self.fields[prediction.field_id]
        if document and field.is_choice:
            weighed, reasons = coding.weigh(document.scope, field, vendor, document.found)
        elif document and prediction.field_reading:
            weighed, reasons = document.weigh(field.spec)
        elif (members := prediction.member_scores) is not None:
            weighed, reasons = weigh_label(members, live_versions.k_of(self.calibration, field)), []
        else:
            weighed, reasons = UNLEARNED_LABEL, [Reason.UNTRAINED]
        learned = NO_PREDICTION.isdisjoint(reasons)
        if Reason.EXACT in reasons:
            reading = None if field.is_choice else prediction.field_reading
            confidence = reading.model_confidence if reading else 1.0
        else:
            confidence = self.model.predict(field.name, weighed.features) if learned else 0.0
        return Entry(
            item=item,
            field=field,
            prediction=prediction,
            predicted=weighed.value,
            confidence=confidence,
            scores=weighed.scores,
            features={name: round(size, 4) for name, size in weighed.features.items() if learned},
            reasons=reasons,
            calibration_number=self.calibration.number,
        )

    def _check(self, item: Item, entries: list[Entry]) -> None:
        """Flags a date in the future, and a second copy of a document."""
        by_name = {entry.field.name: entry for entry in entries}
        for entry in entries:
            is_issue_date = (entry.field.name, entry.field.type) == (FieldRole.DATE, FieldType.DATE)
            is_read = is_issue_date and not entry.is_exact
            if is_read and date_order.is_future(entry.predicted, item.received_at.date()):
                entry.reasons.append(Reason.FUTURE_DATE)
        values = {name: entry.predicted for name, entry in by_name.items()}
        vendor = by_name.get(FieldRole.VENDOR)
        reading = vendor.prediction.field_reading if vendor else None
        duplicates.describe(item, values)
        item.twin = duplicates.twin_of(item, values, reading.value or "" if reading else "")
        if item.twin:
            by_name.get(FieldRole.TOTAL, entries[0]).reasons.append(Reason.DUPLICATE)

    @cached_property
    def _freq_max(self) -> int:
        top = confirmed_counts.commonest(self.project, confirmed_counts.WORDS).first()
        return top.count if top else 0
