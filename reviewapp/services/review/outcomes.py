"""Comparing predictions with answers. This is the only source of the gate's evidence."""

from collections.abc import Iterator, Mapping, Sequence

from reviewapp.models import (
    Assessment,
    Closure,
    Entry,
    Extractor,
    Item,
    Outcome,
    Prediction,
    Review,
    Route,
)
from reviewapp.schema.fields import FieldType, is_present
from reviewapp.schema.reasons import OVERRIDES, Reason
from reviewapp.schema.values import same_value

BLIND_KINDS = (Review.Kind.BLIND, Review.Kind.HISTORY)
# Had such a file not been audited, the values read from it could have gone out unseen.
NOTHING_TO_READ = (Closure.UNREADABLE, Closure.WRONG_KIND, Closure.SPLIT)


def update(item: Item, entries: Sequence[Entry], blind: Mapping[int, bool]) -> None:
    """Bring an item's outcomes in line with its answers. `blind` is by field id."""
    saved = {outcome.prediction_id: outcome for outcome in item.outcomes.all()}
    new = []
    for outcome in _judged(item, entries, blind):
        old = saved.pop(outcome.prediction_id, None)
        if old is None:
            new.append(outcome)
        elif (old.wrong, old.truly_present) != (outcome.wrong, outcome.truly_present):
            old.wrong, old.truly_present = outcome.wrong, outcome.truly_present
            old.save(update_fields=["wrong", "truly_present"])
    Outcome.objects.bulk_create(new)
    if saved:
        Outcome.objects.filter(pk__in=[outcome.pk for outcome in saved.values()]).delete()


def _judged(item: Item, entries: Sequence[Entry], blind: Mapping[int, bool]) -> Iterator[Outcome]:
    # A value that was accepted unseen and put right later was not a fair draw, so it is left out.
    asked = {entry.field_id: entry for entry in entries if entry.route != Route.AUTO}
    pairs: list[tuple[Entry, Prediction, Assessment]] = [
        (entry, entry.prediction, entry) for entry in asked.values()
    ]
    if item.is_audit:
        others = item.predictions.exclude(extractor__status=Extractor.Status.REJECTED)
        others = others.exclude(pk__in=[entry.prediction_id for entry in entries])
        pairs += [(asked[each.field_id], each, each) for each in others if each.field_id in asked]
    for entry, prediction, assessed in pairs:
        present = is_present(assessed.predicted)
        void = item.is_audit and item.closure in NOTHING_TO_READ and present
        if Reason.UNTRAINED in assessed.reasons or not (
            void or (entry.answered and not item.closure)
        ):
            continue
        unselected = item.is_audit or Reason.UNCERTIFIED in assessed.reasons
        yield Outcome(
            item=item,
            field_id=entry.field_id,
            extractor_id=prediction.extractor_id,
            prediction=prediction,
            probability=assessed.confidence,
            scores=assessed.scores,
            features=assessed.features,
            present=present,
            overridden=not OVERRIDES.isdisjoint(assessed.reasons),
            passed_gate=entry.passed_gate and assessed is entry,
            chance=(item.audit_chance or 1) if entry.passed_gate or assessed is not entry else 1,
            audit_chance=item.audit_chance if item.is_audit else None,
            drawn_at=item.drawn_at if unselected else None,
            blind=blind.get(entry.field_id, False),
            wrong=void
            or not same_value(FieldType(entry.field.type), assessed.predicted, entry.value),
            truly_present=not void and is_present(entry.value),
        )
