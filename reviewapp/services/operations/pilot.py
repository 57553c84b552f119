"""Replaying a labelled folder through the product's own services, in a scratch data folder."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db import transaction

from reviewapp.models import Field, Item, Project, Review, Route, State, User
from reviewapp.schema.engine import Engine
from reviewapp.schema.fields import (
    Choice,
    FieldSpec,
    FieldType,
    Kind,
    columns_from_json,
    is_present,
)
from reviewapp.schema.labels import Labelled
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values import count_values, same_value
from reviewapp.services.coding import vendor_export, vendor_import
from reviewapp.services.common import spreadsheets
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting.results import Result, result_of
from reviewapp.services.intake import receiving, uploads
from reviewapp.services.intake.mail import documents
from reviewapp.services.learning import policy, refitting, retraining
from reviewapp.services.projects import definitions
from reviewapp.services.review import apply_reviews, reviews
from reviewapp.services.scoring import claims, dry_run, pipeline


def definition_of(project: Project) -> dict[str, Any]:
    """What admins have set up. What the project has learned stays behind: it may know the files."""
    fields = [
        {"name": field.name, "type": field.type, "definition": field.definition}
        | {"columns": field.columns, "policy": policy.settings_of(field)}
        | {"choices": field.spec_with_choices.choices}
        for field in project.fields.all()
    ]
    vendors = b"".join(spreadsheets.as_csv(vendor_export.table(project, only_entered=True)))
    model = {"kind": project.kind, "architecture": project.architecture}
    return model | {
        "policy": policy.settings_of(project),
        "fields": fields,
        "vendors": vendors.decode(),
    }


def create_copy(definition: dict[str, Any]) -> Project:
    fields = definition["fields"]
    specs = [
        FieldSpec(
            each["name"],
            FieldType(each["type"]),
            each["definition"],
            columns_from_json(each["columns"]),
            tuple(Choice(*choice) for choice in each["choices"]),
        )
        for each in fields
    ]
    kind, architecture = Kind(definition["kind"]), definition["architecture"]
    project = definitions.create("pilot", kind, specs, architecture=architecture)
    policy.change(project, None, definition["policy"])
    for field, saved in zip(project.fields.all(), fields, strict=True):
        policy.change(field, None, saved["policy"])
    if len(definition["vendors"].splitlines()) > 1:
        admin, _ = User.objects.get_or_create(username="pilot", defaults={"is_active": False})
        vendor_import.import_list(project, admin, definition["vendors"].encode())
    return project


def set_aside_unlabelled(project: Project, rows: Sequence[Labelled]) -> None:
    """Make optional the required fields that no row labels, as nothing could judge them."""
    labelled = {name for row in rows for name in row.answers}
    for field in project.fields.filter(need=Field.Need.REQUIRED).exclude(name__in=labelled):
        policy.change(field, None, {"need": Field.Need.OPTIONAL})


def replay(
    engine: Engine, project: Project, rows: Sequence[Labelled], *, seed: int, retrain: bool
) -> Iterator[Result]:
    """Each row's result as it stood before any answer."""
    random.seed(seed)  # of the audit's lots
    before_answers: dict[int, Result] = {}
    for row in rows:
        try:
            with row.path.open("rb") as file:
                document = documents.only_document(project, row.name, uploads.read_limited(file))
            item, is_new = receiving.add_document(project, document)
        except (Refused, OSError) as problem:
            yield result_of(Item(name=row.name, state=State.FAILED, error=str(problem)), [])
            continue
        if is_new:
            while claim := claims.take(Kind(project.kind)):
                pipeline.score_claim(engine, claim)
            item.refresh_from_db()
            entries = apply_reviews.entries_of(item)
            before_answers[item.pk] = dry_run.result_with_tables(Item(**_unsaved(item)), entries)
            if item.state == State.REVIEW:
                asked = [entry.field.name for entry in entries if entry.waiting]
                known = {name: row.answers[name] for name in asked if name in row.answers}
                with transaction.atomic():
                    reviews.record(item, entries, known, Review(kind=Review.Kind.HISTORY))
            refitting.refit(project.pk)
            if retrain and retraining.is_due(project):
                retraining.retrain(engine, project)
        yield before_answers[item.pk] | {"file": row.name}


def _unsaved(item: Item) -> dict[str, Any]:
    """Without its id, which means nothing outside the scratch folder."""
    kept = ("project_id", "name", "state", "error", "pages", "vendor")
    return {name: getattr(item, name) for name in kept}


def tally(
    fields: Sequence[FieldSpec],
    rows: Sequence[Labelled],
    results: Sequence[Result],
    optional: Collection[str] = (),
) -> tuple[dict[str, Counter[str]], Counter[str]]:
    """Judge a finished replay against all of its labels: counts for each field, and for items."""
    by_field: dict[str, Counter[str]] = {spec.name: Counter() for spec in fields}
    items: Counter[str] = Counter()
    for row, result in zip(rows, results, strict=True):
        is_wrong = False
        for spec in fields:
            if spec.name in row.answers and (field := result["fields"].get(spec.name)):
                answer = row.answers[spec.name]
                right = same_value(spec.type, field["value"], answer)
                unseen = field["route"] == Route.AUTO and Reason.LEFT_EMPTY not in field["reasons"]
                by_field[spec.name].update(
                    labelled=1,
                    right=int(right),
                    unseen=int(unseen),
                    unseen_cells=count_values(field["value"]) * unseen,
                    unseen_wrong=int(unseen and not right),
                    true=int(is_present(answer)),
                    missed=int(unseen and not right and not is_present(field["value"])),
                )
                is_wrong |= unseen and not right and spec.name not in optional
        untouched = result["state"] == State.DONE
        items.update(
            all=1,
            failed=int(result["state"] == State.FAILED),
            wrong=int(is_wrong),
            untouched=int(untouched),
            untouched_wrong=int(untouched and is_wrong),
        )
    return {name: counts for name, counts in by_field.items() if counts}, items
