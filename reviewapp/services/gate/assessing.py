"""From an extractor's raw scores to a value, a probability and a verdict of the gate."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property

import numpy as np

from reviewapp.confidence.evidence import Weighed, weigh_labels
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
from reviewapp.services.vendors import ibans
from reviewapp.services.vendors.records import NO_BOUND, Scope

UNLEARNED_LABEL = Weighed(False, False, dict.fromkeys(("mean", "spread", "ensemble")), {})

Predicted = tuple[Item, Sequence[Prediction], Sequence[Word]]
Labels = dict[int, tuple[Weighed, float]]  # by the id() of a prediction, which may be unsaved


class Assessor:
    """One extractor's current calibration, loaded once for a batch of items. It writes nothing."""

    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self.project = extractor.project
        self.fields = {field.pk: field for field in self.project.fields.switched_on()}
        self.choices = {pk for pk, field in self.fields.items() if field.is_choice}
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
        (entries,) = self.weigh([(item, predictions, words)], before)
        self.conclude([(item, entries)], before)
        return entries

    def weigh(self, items: Sequence[Predicted], before: int = NO_BOUND) -> list[list[Entry]]:
        """The slow half of `assess`, for outside any lock: values and their probabilities."""
        labels = self._labels([each for _, predictions, _ in items for each in predictions])
        return [self._weigh_item(*each, before, labels) for each in items]

    def conclude(self, items: Sequence[tuple[Item, list[Entry]]], before: int = NO_BOUND) -> None:
        """The quick half, for the transaction that saves them: checks, and the gate's verdicts."""
        if self.project.has_documents:
            for item, entries in items:
                self._check(item, entries)
                ibans.check_first(Scope(self.project, item.pk or 0, before), item.vendor, entries)
        self.gate.decide_all(items)

    def _labels(self, predictions: Sequence[Prediction]) -> Labels:
        """Labels need no history, so each is weighed for all of the images at once."""
        by_field = defaultdict(list)
        for each in predictions:
            if each.members:
                by_field[each.field_id].append(each)
        labels: Labels = {}
        for field_id, own in by_field.items():
            field, scores = self.fields[field_id], np.array([each.member_scores for each in own])
            weighed = weigh_labels(scores, live_versions.k_of(self.calibration, field))
            features = [each.features for each in weighed]
            confidences = self.model.predict_many([field.name] * len(own), features).tolist()
            labels.update(zip(map(id, own), zip(weighed, confidences, strict=True), strict=True))
        return labels

    def _weigh_item(
        self,
        item: Item,
        predictions: Sequence[Prediction],
        words: Sequence[Word],
        before: int,
        labels: Labels,
    ) -> list[Entry]:
        readings = {
            self.fields[each.field_id].spec: each.field_reading
            for each in predictions
            if each.reading is not None and each.field_reading
        }
        document = None
        if readings or self.choices:
            scope = Scope(self.project, item.pk or 0, before)
            document = Document(scope, readings, words, self._freq_max, item.sender)
        made: dict[str, Entry] = {}
        # Choices come last, because they follow from the vendor.
        for each in sorted(predictions, key=lambda each: each.field_id in self.choices):
            field = self.fields[each.field_id]
            if label := labels.get(id(each)):
                made[field.name] = self._entry(item, each, *label, [])
            else:
                made[field.name] = self._weigh(item, each, document, made.get(FieldRole.VENDOR))
        return [made[self.fields[each.field_id].name] for each in predictions]

    def _weigh(
        self, item: Item, prediction: Prediction, document: Document | None, vendor: Entry | None
    ) -> Entry:
        field = self.fields[prediction.field_id]
        if document and field.is_choice:
            weighed, reasons = coding.weigh(document.scope, field, vendor, document.found)
        elif document and prediction.field_reading:
            weighed, reasons = document.weigh(field.spec)
        else:
            weighed, reasons = UNLEARNED_LABEL, [Reason.UNTRAINED]
        learned = NO_PREDICTION.isdisjoint(reasons)
        if Reason.EXACT in reasons:
            reading = None if field.is_choice else prediction.field_reading
            confidence = reading.model_confidence if reading else 1.0
        else:
            confidence = self.model.predict(field.name, weighed.features) if learned else 0.0
        return self._entry(item, prediction, weighed, confidence, reasons)

    def _entry(
        self,
        item: Item,
        prediction: Prediction,
        weighed: Weighed,
        confidence: float,
        reasons: list[Reason],
    ) -> Entry:
        features = weighed.features if NO_PREDICTION.isdisjoint(reasons) else {}
        return Entry(
            item=item,
            field=self.fields[prediction.field_id],
            prediction=prediction,
            predicted=weighed.value,
            confidence=confidence,
            scores=weighed.scores,
            features={name: round(size, 4) for name, size in features.items()},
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
