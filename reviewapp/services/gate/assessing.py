"""From an extractor's raw scores to a value, a probability and a verdict of the gate."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property

import numpy as np

from reviewapp.confidence.evidence import History, Weighed, weigh_field, weigh_label
from reviewapp.confidence.probability import Model
from reviewapp.confidence.words import Constants
from reviewapp.models import Entry, Extractor, Item, Prediction
from reviewapp.schema.engine import RawScores
from reviewapp.schema.fields import DateOrder, FieldType
from reviewapp.schema.readings import FieldReading, Word
from reviewapp.schema.reasons import Reason
from reviewapp.services.gate import confirmed_counts, date_order, vendors
from reviewapp.services.gate.deciding import Gate
from reviewapp.services.projects import live_versions

MOST_CONFIRMED_VALUES = 5_000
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
        self, item: Item, predictions: Sequence[Prediction], words: Sequence[Word]
    ) -> list[Entry]:
        """An unsaved entry for each prediction. Also describes the item and finds its twin."""
        readings = [reading for each in predictions if (reading := each.field_reading)]
        chosen = [words[position].text for reading in readings for position in reading.words]
        frequencies = confirmed_counts.frequencies(self.project, chosen) if chosen else {}
        entries = [self._weigh(item, each, words, frequencies) for each in predictions]
        if any(reading.date_by_order for reading in readings):
            vendor = vendors.vendor_in({entry.field.name: entry.predicted for entry in entries})
            order = vendors.date_order(self.project, vendor)
            entries = (
                [self._weigh(item, each, words, frequencies, order) for each in predictions]
                if order
                else entries
            )
        if self.project.has_documents:
            self._check_against_history(item, entries)
        self.gate.decide(item, entries)
        return entries

    def _weigh(
        self,
        item: Item,
        prediction: Prediction,
        words: Sequence[Word],
        frequencies: dict[str, int],
        vendor_order: DateOrder | None = None,
    ) -> Entry:
        project, field = self.project, self.fields[prediction.field_id]
        if reading := prediction.field_reading:
            reading = date_order.settle(reading, project, vendor_order)
            history = History(frequencies, self._freq_max, self._confirmed.get(field.name, {}))
            constants = Constants(project.alpha, project.rho, project.gamma)
            weighed = weigh_field(field.spec, reading, words, history, constants)
            reasons = reading.reasons + [Reason.SNAPPED] * weighed.snapped
        elif (members := prediction.member_scores) is not None:
            weighed, reasons = weigh_label(members, live_versions.k_of(self.calibration, field)), []
        else:
            weighed, reasons = UNLEARNED_LABEL, [Reason.UNTRAINED]
        learned = Reason.UNTRAINED not in reasons
        return Entry(
            item=item,
            field=field,
            prediction=prediction,
            predicted=weighed.value,
            confidence=self.model.predict(field.name, weighed.features) if learned else 0.0,
            scores=weighed.scores,
            features={name: round(size, 4) for name, size in weighed.features.items() if learned},
            reasons=reasons,
            calibration_number=self.calibration.number,
        )

    def _check_against_history(self, item: Item, entries: list[Entry]) -> None:
        by_name = {entry.field.name: entry for entry in entries}
        vendor = vendors.vendor_in({name: entry.predicted for name, entry in by_name.items()})
        for entry in entries:
            is_issue_date = entry.field.name == "date" and entry.field.type == FieldType.DATE
            if is_issue_date and date_order.is_future(entry.predicted, item.received_at.date()):
                entry.reasons.append(Reason.FUTURE_DATE)
            if entry.field.type == FieldType.IBAN and entry.predicted and "vendor" in by_name:
                known = vendors.confirmed_ibans(self.project, vendor)
                if entry.predicted not in known:
                    entry.reasons.append(Reason.CHANGED_IBAN if known else Reason.FIRST_IBAN)
        vendors.describe(item, {name: entry.predicted for name, entry in by_name.items()})
        item.twin = vendors.twin_of(item)
        if item.twin:
            by_name.get("total", entries[0]).reasons.append(Reason.DUPLICATE)

    @cached_property
    def _freq_max(self) -> int:
        top = confirmed_counts.commonest(self.project, confirmed_counts.WORDS).first()
        return top.count if top else 0

    @cached_property
    def _confirmed(self) -> dict[str, dict[str, int]]:
        return {
            field.name: dict(
                confirmed_counts.commonest(
                    self.project, confirmed_counts.values_topic(field.name)
                ).values_list("text", "count")[:MOST_CONFIRMED_VALUES]
            )
            for field in self.fields.values()
            if field.type == FieldType.TEXT
        }
