"""Comparing predictions with answers. This is the only source of the gate's evidence."""

from collections.abc import Iterator, Mapping, Sequence

from reviewapp.models import (
    Assessment,
    Closure,
    Entry,
    Extractor,
    Field,
    Item,
    Outcome,
    PassedError,
    Prediction,
    Review,
    Route,
)
from reviewapp.schema.fields import FieldType, Value, is_present
from reviewapp.schema.reasons import FROM_THE_GATE, OVERRIDES, Reason
from reviewapp.schema.values import same_value
from reviewapp.services.common import bulk
from reviewapp.services.gate import date_order, vendor_holds

BLIND_KINDS = (Review.Kind.BLIND, Review.Kind.HISTORY)
# Had such a file not been audited, the values read from it could have gone out unseen.
NOTHING_TO_READ = (Closure.UNREADABLE, Closure.WRONG_KIND, Closure.SPLIT)
FROM_SETTING = f"signal_{date_order.FROM_SETTING}"
FROM_THE_ANSWER = ("wrong", "truly_present", "right_order")


def update(item: Item, entries: Sequence[Entry], blind: Mapping[int, bool]) -> None:
    """Bring an item's outcomes in line with its answers. `blind` is by field id."""
    _update_passed_errors(item, entries)
    earlier = item.outcomes.all() if item.revision else ()  # the first review finds none
    saved = {outcome.prediction_id: outcome for outcome in earlier}
    new = []
    for outcome in _judged(item, entries, blind):
        old = saved.pop(outcome.prediction_id, None)
        if old is None:
            new.append(outcome)
        elif any(getattr(old, name) != getattr(outcome, name) for name in FROM_THE_ANSWER):
            outcome.pk = old.pk
            outcome.save(update_fields=FROM_THE_ANSWER)
    bulk.insert(new)
    if saved:
        Outcome.objects.filter(pk__in=[outcome.pk for outcome in saved.values()]).delete()


def _update_passed_errors(item: Item, entries: Sequence[Entry]) -> None:
    wrong = {
        entry.field_id: entry
        for entry in entries
        if entry.passed_gate
        and Reason.ADDED_LATER not in entry.reasons
        and entry.answered
        and entry.field.need == Field.Need.REQUIRED
        and not same_value(FieldType(entry.field.type), entry.predicted, entry.value)
    }
    if not wrong and not item.revision:
        return
    item.passed_errors.exclude(field__in=wrong).delete()
    new = list(wrong.keys() - set(item.passed_errors.values_list("field", flat=True)))
    PassedError.objects.bulk_create(
        PassedError(
            item=item,
            field_id=field_id,
            probability=wrong[field_id].confidence,
            was_absent=not is_present(wrong[field_id].predicted),
            was_exact=wrong[field_id].is_exact,
        )
        for field_id in new
    )
    vendor_holds.start_if_repeated(item, new)


def _right_order(prediction: Prediction, assessed: Assessment, answer: Value) -> str:
    """For a date that hangs on the project's order: which order would have read it right."""
    if Reason.AMBIGUOUS_DATE not in assessed.reasons and FROM_SETTING not in assessed.features:
        return ""
    dates = prediction.field_reading.date_by_order if prediction.field_reading else {}
    return next((order for order in ("dmy", "mdy") if dates.get(order) == answer), "neither")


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
        if assessed.is_exact:
            continue
        present = is_present(assessed.predicted)
        void = item.is_audit and item.closure in NOTHING_TO_READ and present
        if Reason.UNTRAINED in assessed.reasons or not (
            void or (entry.answered and not item.closure)
        ):
            continue
        right_order = _right_order(prediction, assessed, entry.value)
        settled_later = {*FROM_THE_GATE, Reason.AMBIGUOUS_DATE} if right_order else FROM_THE_GATE
        yield Outcome(
            item=item,
            field_id=entry.field_id,
            extractor_id=prediction.extractor_id,
            prediction=prediction,
            probability=assessed.confidence,
            scores=assessed.scores,
            features=assessed.features,
            present=present,
            overridden=not (OVERRIDES - settled_later).isdisjoint(assessed.reasons),
            right_order=right_order,
            passed_gate=entry.passed_gate and assessed is entry,
            chance=(item.audit_chance or 1) if entry.passed_gate or assessed is not entry else 1,
            audit_chance=item.audit_chance if item.is_audit else None,
            drawn_at=item.drawn_at if item.is_audit else None,
            blind=blind.get(entry.field_id, False),
            wrong=void
            or not same_value(FieldType(entry.field.type), assessed.predicted, entry.value),
            truly_present=not void and is_present(entry.value),
        )
