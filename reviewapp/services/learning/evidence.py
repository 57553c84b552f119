"""Which answers count as evidence for the gate, judged by today's settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Case, Max, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Cast
from django.utils import timezone

from reviewapp.confidence.arrays import Flags, Integers
from reviewapp.confidence.certificate import Audits
from reviewapp.confidence.gate import Values
from reviewapp.models import Entry, Extractor, Field, Item, Outcome, Project, State
from reviewapp.schema.fields import FieldType
from reviewapp.schema.reasons import Reason
from reviewapp.services.common import bulk
from reviewapp.services.common.queries import ids_in
from reviewapp.services.gate import audit_sampling
from reviewapp.services.gate.policy_reasons import policy_reasons

FLAGS = {
    name: Q((name, True)) for name in ("present", "wrong", "truly_present", "overridden", "blind")
} | {"counted": Q(counted_at__isnull=False), "open_order": ~Q(right_order="")}
# One number holds all of an answer's flags, as fetching costs by the column.
PACKED: Any = sum(
    Case(When(flag, then=1 << place), default=0) for place, flag in enumerate(FLAGS.values())
)


@dataclass(frozen=True)
class Evidence:
    """Audited items: first those that count, in their order, and then those that do not yet."""

    audits: Audits
    item_ids: Integers
    counted: int
    present: Flags  # (items, fields), of the predictions
    truly_present: Flags  # (items, fields), of the answers


def first_unanswered_audit(project: Project) -> Item | None:
    return audit_sampling.open_audits(project).order_by("drawn_at").first()


def counts_from(project: Project) -> datetime | None:
    """Audits drawn up to the latest withdrawal described other inputs."""
    return project.withdrawals.aggregate(since=Max("since"))["since"]


def uncounted(extractor: Extractor) -> QuerySet[Outcome]:
    return extractor.outcomes.filter(counted_at=None, drawn_at__isnull=False)


def unread_audits(extractor: Extractor) -> QuerySet[Item]:
    """Answered audits that would be evidence for this extractor, latest first."""
    project = extractor.project
    audits = project.items.filter(
        state=State.DONE,
        is_audit__in=[True],
        is_exact=False,
        reading__isnull=False,
        pk__gt=extractor.trained_through,
    )
    if since := counts_from(project):
        audits = audits.filter(drawn_at__gt=since)
    return audits.exclude(predictions__extractor=extractor).order_by("-drawn_at")


def count_new_answers(extractor: Extractor) -> None:
    """Admit audits in draw order, so that leaving hard items for later cannot flatter a model.

    Imported history came with its answers, so nobody could leave any of it.
    """
    due, now = uncounted(extractor), timezone.now()
    if gap := first_unanswered_audit(extractor.project):
        due = due.filter(Q(drawn_at__lt=gap.drawn_at) | Q(item__is_history=True))
    # Found by a query of its own, or SQLite scans every outcome while it holds the write lock.
    if chunks := list(ids_in(due)):
        with transaction.atomic():
            for ids in chunks:
                Outcome.objects.filter(pk__in=ids, counted_at=None).update(counted_at=now)


def load(extractor: Extractor, project: Project, fields: Sequence[Field]) -> Evidence:
    """`project` and `fields` may carry settings that are not saved."""
    answers = extractor.outcomes.filter(drawn_at__isnull=False, field__in=fields)
    if since := counts_from(project):
        answers = answers.filter(drawn_at__gt=since)
    ordered = answers.order_by("counted_at", "drawn_at", "item_id")
    columns = [("item", int), ("field", int), ("probability", float), ("packed", int)]
    chosen = ordered.values_list("item_id", "field_id", "probability", PACKED)
    rows = np.array(bulk.raw_rows(chosen), columns)
    flags = {name: rows["packed"] >> place & 1 == 1 for place, name in enumerate(FLAGS)}

    # The databases disagree on where nulls are sorted.
    in_order = rows["item"][np.argsort(~flags["counted"], kind="stable")]
    item_ids = in_order[np.sort(np.unique(in_order, return_index=True)[1])]
    row_of = {item_id: row for row, item_id in enumerate(item_ids.tolist())}
    column_of = {field.pk: column for column, field in enumerate(fields)}
    cells = (
        np.fromiter(map(row_of.__getitem__, rows["item"].tolist()), int),
        np.fromiter(map(column_of.__getitem__, rows["field"].tolist()), int),
    )

    def table(values: np.ndarray) -> Any:
        made = np.zeros((len(item_ids), len(fields)), values.dtype)
        made[cells] = values
        return made

    answered = table(np.ones(len(rows), bool))
    wrong, asked = table(flags["wrong"]), table(flags["overridden"])
    if not project.date_order:
        asked |= table(flags["open_order"])
    for column, field in enumerate(fields):
        for item_id, is_asked, is_wrong in _judged_again(project, field, answers):
            if (row := row_of.get(item_id)) is not None:  # unless it was answered just now
                asked[row, column] |= is_asked
                wrong[row, column] = is_wrong
        asked[:, column] |= field.always_review
    by_hand = np.broadcast_to([each.manual_threshold is not None for each in fields], asked.shape)
    values = Values(table(1 - rows["probability"]), asked, by_hand)
    blind = (table(flags["blind"]) | ~answered).all(axis=1)
    exact = np.zeros_like(answered)
    for item_id, field_id in _exact_values(project):
        if item_id in row_of and field_id in column_of:
            exact[row_of[item_id], column_of[field_id]] = True
    return Evidence(
        Audits(values, answered, wrong, blind, exact),
        item_ids,
        int(table(flags["counted"]).any(axis=1).sum()),
        table(flags["present"]),
        table(flags["truly_present"]),
    )


def _exact_values(project: Project) -> list[tuple[int, int]]:
    """The item and field of each exact value in an audit, which was drawn for its other values."""
    audits = project.items.filter(state=State.DONE, is_audit__in=[True], has_exact_values=True)
    rows = Entry.objects.filter(item__in=audits).values_list("item_id", "field_id", "reasons")
    return [(item_id, field_id) for item_id, field_id, reasons in rows if Reason.EXACT in reasons]


def _judged_again(
    project: Project, field: Field, answers: QuerySet[Outcome]
) -> list[tuple[int, bool, bool]]:
    """Where a setting bears on this field: each item, whether it asks, and whether it is wrong."""
    has_amounts = field.type in (FieldType.AMOUNT, FieldType.TABLE)
    has_limit = has_amounts and project.amount_limit is not None
    has_order = field.type == FieldType.DATE and bool(project.date_order)
    if not (has_limit or has_order or field.manual_threshold is not None):
        return []
    # The two columns of JSON are most of the time, so each is fetched only if it is looked at.
    has_score = field.manual_threshold is not None and field.manual_score != Field.Score.PROBABILITY
    texts = (
        Cast(name, TextField()) if is_needed else Value("")
        for name, is_needed in (("prediction__predicted", has_limit), ("scores", has_score))
    )
    columns = ("item_id", "wrong", "right_order", "probability", *texts)
    rows = bulk.raw_rows(answers.filter(field=field).values_list(*columns))
    values, scores = (bulk.parse_all(row[place] for row in rows) for place in (-2, -1))
    return [
        (
            item_id,
            bool(policy_reasons(project, field, value, probability, own_scores)),
            right_order != project.date_order if right_order and has_order else wrong,
        )
        for (item_id, wrong, right_order, probability, *_), value, own_scores in zip(
            rows, values, scores, strict=True
        )
    ]
