"""Scoring files under a project's policy without storing anything."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from reviewapp.models import Entry, Item, Project, State
from reviewapp.schema.engine import Content, Engine, EngineUnavailable
from reviewapp.schema.fields import Kind
from reviewapp.services.common import storage
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting.results import Result, result_of
from reviewapp.services.gate.assessing import Assessor
from reviewapp.services.intake import uploads
from reviewapp.services.intake.mail import documents
from reviewapp.services.projects import live_versions
from reviewapp.services.scoring import self_test

log = logging.getLogger(__name__)

FAULT = "Reading this file ended in an error; the log has the details."


def score_files(
    engine: Engine, project: Project, paths: Sequence[tuple[str, Path]]
) -> Iterator[Result]:
    """A result for each name and path, in order, or for each document of an e-mail.

    Raises EngineUnavailable if none can succeed.
    """
    assessor = Assessor(live_versions.live(project))
    size = engine.batch_size(Kind(project.kind))
    loaded = (each for name, path in paths for each in _load(project, name, path))
    while batch := list(islice(loaded, size)):
        yield from _score_or_fail(engine, assessor, batch)


def _score_or_fail(
    engine: Engine, assessor: Assessor, batch: list[tuple[Item, bytes]]
) -> list[Result]:
    """An error in one file fails only that file."""
    try:
        return list(_score(engine, assessor, batch))
    except EngineUnavailable:
        raise
    except Exception:
        self_test.check(engine, assessor.project, [assessor.extractor])
        if len(batch) == 1:
            ((item, _),) = batch
            log.exception("Scoring %s failed", item.name)
            return [_failed(item, FAULT)]
    return [result for each in batch for result in _score_or_fail(engine, assessor, [each])]


def _score(engine: Engine, assessor: Assessor, batch: list[tuple[Item, bytes]]) -> Iterator[Result]:
    specs = [field.spec for field in assessor.fields.values()]
    weights = storage.weights(assessor.extractor.weights)
    kind, embed = Kind(assessor.project.kind), assessor.extractor.needs_embedding
    contents = engine.read(kind, [data for _, data in batch], False, embed)
    for (item, _), content in zip(batch, contents, strict=True):
        if not isinstance(content, Content):
            yield _failed(item, str(content))
            continue
        predictions = assessor.predictions(item, engine.predict(content, specs, weights))
        entries = assessor.assess(item, predictions, content.text.words)
        item.pages = len(content.text.page_sizes)
        item.state = State.REVIEW if any(entry.waiting for entry in entries) else State.DONE
        yield result_with_tables(item, entries)


def result_with_tables(item: Item, entries: Sequence[Entry]) -> Result:
    """With each table as it was read, even an optional one that would be left empty."""
    result = result_of(item, entries)
    for entry in entries:
        if entry.field.is_table:
            result["fields"][entry.field.name]["value"] = entry.predicted
    return result


def _failed(item: Item, error: str) -> Result:
    item.state, item.error = State.FAILED, item.error or error
    return result_of(item, [])


def _load(project: Project, name: str, path: Path) -> list[tuple[Item, bytes]]:
    try:
        with path.open("rb") as file:
            data = uploads.read_limited(file)
        if not documents.is_message(name, data):
            return [_unsaved(project, name, data)]
        contents = documents.open_message(project, data)
    except OSError as error:
        return [_unsaved(project, name, b"", f"This file cannot be opened: {error.strerror}.")]
    except Refused as problem:
        return [_unsaved(project, name, b"", str(problem))]
    for left_out in contents.problems:
        log.warning("%s: %s", name, left_out)
    has_several = len(contents.documents) > 1
    loaded = []
    for each in contents.documents:
        item, data = _unsaved(project, f"{name}/{each.name}" if has_several else name, each.data)
        item.sender = each.headings[0].sender
        loaded.append((item, data))
    return loaded


def _unsaved(project: Project, name: str, data: bytes, error: str = "") -> tuple[Item, bytes]:
    sha256 = hashlib.sha256(data).hexdigest()
    return Item(project=project, name=name, sha256=sha256, error=error), data
