"""Importing files together with the answers that people gave for them before."""

import io
import time
from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import IO

from django.db import transaction
from django.template.defaultfilters import pluralize

from reviewapp.models import Item, LabelledUpload, Project, Review, StagedFile, State
from reviewapp.schema.fields import FieldType, Value
from reviewapp.schema.values import same_value
from reviewapp.services.common.errors import Conflict, Refused, StorageFailed
from reviewapp.services.intake import listings, receiving, staging, uploads
from reviewapp.services.intake.entry_tables import Entries, Opener
from reviewapp.services.intake.mail import documents
from reviewapp.services.review import apply_reviews, reviews

TURN_SECONDS = 10


class Imported(StrEnum):
    """What became of a file."""

    NEW = "new"
    NEW_WITH_LABELS = "new_with_labels"
    PRESENT = "present"
    PRESENT_NOW_LABELLED = "present_now_labelled"
    PRESENT_AND_AGREES = "present_and_agrees"


def import_file(
    project: Project,
    path: Path,
    file: IO[bytes],
    answers: Mapping[str, Value] | None,
    entries: Entries,
) -> tuple[list[Imported], list[str]]:
    """What became of the file, or of each document in an e-mail, and why any was left out.

    Raises Conflict if the file is here already, and its labels would overrule someone.
    """
    place = {"source": path.as_posix(), "source_url": entries.link_of(path), "bulk": True}
    if not answers:
        received = receiving.add(project, path.name, file, **place)
        entries.record(path, received.added + received.present)
        outcomes = [Imported.NEW] * len(received.added) + [Imported.PRESENT] * len(received.present)
        return outcomes, received.problems
    document = documents.only_document(project, path.name, uploads.read_limited(file))
    item, is_new = receiving.add_document(project, document, known_answers=answers, **place)
    entries.record(path, [item.pk])
    return [Imported.NEW_WITH_LABELS if is_new else _label(item.pk, answers)], []


@transaction.atomic
def _label(item_id: int, answers: Mapping[str, Value]) -> Imported:
    item = Item.objects.select_for_update().get(pk=item_id)
    if item.state in (State.QUEUED, State.SCORING, State.FAILED):
        if item.known_answers == answers:
            return Imported.PRESENT_AND_AGREES
        known = {**(item.known_answers or {}), **answers}
        Item.objects.filter(pk=item_id).update(is_history=True, known_answers=known)
        return Imported.PRESENT_NOW_LABELLED

    entries = apply_reviews.entries_of(item)
    labelled = [entry for entry in entries if entry.field.name in answers]
    differing = [
        entry
        for entry in labelled
        if not same_value(FieldType(entry.field.type), entry.value, answers[entry.field.name])
    ]
    is_taken = item.is_held or item.reviews.exclude(kind=Review.Kind.HISTORY).exists()
    if not is_taken and (item.is_history or item.state == State.REVIEW):
        if not (new := [each for each in labelled if each in differing or not each.answered]):
            return Imported.PRESENT_AND_AGREES
        item.is_history = True
        values = {entry.field.name: answers[entry.field.name] for entry in new}
        reviews.record(item, entries, values, Review(kind=Review.Kind.HISTORY))
        return Imported.PRESENT_NOW_LABELLED

    if item.state == State.REVIEW:
        why = "someone is working on it"
    elif item.closure:
        why = "it has been closed"
    elif differing:
        why = f"it finished with another {', '.join(each.field.title for each in differing)}"
    else:
        return Imported.PRESENT_AND_AGREES
    raise Conflict(f"Its labels were not used: it is here already as item {item.pk}, and {why}.")


def summary(counts: Mapping[str, int]) -> list[str]:
    """In sentences, from the number of files for each `Imported`."""
    new, labelled, present, now_labelled, agreeing = (counts.get(each, 0) for each in Imported)
    queued, here = new + labelled, present + now_labelled + agreeing
    said = [f"Queued {queued} file{pluralize(queued)}; {here} {_were(here)} already here."]
    if labelled:
        have = pluralize(labelled, "has,have")
        said.append(f"{labelled} {have} labels, and will not need a review.")
    if now_labelled:
        said.append(f"Of those already here, {now_labelled} {_were(now_labelled)} given labels.")
    if agreeing:
        said.append(f"Of those already here, {agreeing} agreed with the labels.")
    return said


def _were(count: int) -> str:
    return pluralize(count, "was,were")


def import_staged() -> None:
    """A turn's work on the oldest labelled upload that is to be imported."""
    if not (upload := staging.claim(LabelledUpload.Use.HISTORY, LabelledUpload.Use.WORK)):
        return
    counts, deadline = Counter(upload.result), time.monotonic() + TURN_SECONDS
    tables = staging.tables_of(upload)
    files = upload.files.exclude(pk__in=[each.pk for each in tables])
    folders = {Path(each.path).parent for each in tables}
    folder = folders.pop() if len(folders) == 1 else Path()
    try:
        entries = _entries_among(upload.project, tables, folder)
    except Refused as problem:
        staging.finish(upload, error=str(problem))
        return
    # In random order: the worker starts at once, and must meet a fair sample first.
    for done, staged in enumerate(files.order_by("?"), upload.done + 1):
        path = Path(staged.path)
        source = path.relative_to(folder) if path.is_relative_to(folder) else path
        try:
            content = io.BytesIO(staging.content_of(staged))
            outcomes, problems = import_file(
                upload.project, source, content, staged.answers, entries
            )
            counts.update(outcomes)
        except StorageFailed:
            raise  # the file stays, and is tried again when the claim runs out
        except Refused as problem:
            problems = [str(problem)]
        if problems:
            staging.note(upload, [f"{staged.path}: {problem}" for problem in problems])
        staging.forget(files.filter(pk=staged.pk))
        if not staging.renew(upload, done=done, result=counts) or time.monotonic() > deadline:
            staging.release(upload)
            return
    staging.finish(upload)


def _entries_among(project: Project, tables: list[StagedFile], folder: Path) -> Entries:
    openers: dict[Path, Opener] = {
        Path(each.path).relative_to(folder): partial(io.BytesIO, staging.content_of(each))
        for each in tables
        if listings.is_entry_table(Path(each.path))
    }
    return Entries(project, openers)
