"""Scoring queued items: claim, read with no transaction open, then store under the claim."""

import logging
import time
from collections.abc import Sequence

from django.conf import settings

from reviewapp.models import Project, State
from reviewapp.schema.engine import Engine, EngineUnavailable
from reviewapp.schema.fields import FieldSpec, Kind
from reviewapp.schema.limits import UnreadableFile
from reviewapp.services.common import jobs, storage
from reviewapp.services.common.errors import Refused, StorageFailed, is_disk_full
from reviewapp.services.projects import live_versions
from reviewapp.services.scoring import claims, contents, self_test, storing
from reviewapp.services.scoring.pauses import Pauses

log = logging.getLogger(__name__)

TURN_SECONDS = 1  # then the worker's other queue gets a turn
FAULT = "The worker met an error while reading this file; its log has the details."


def score_waiting(engine: Engine, kind: Kind, pauses: Pauses | None = None) -> None:
    """One turn at a queue. Raises GpuFailed, after which this process is of no more use."""
    jobs.received(kind)
    pauses, deadline = pauses or Pauses(), time.monotonic() + TURN_SECONDS
    try:
        size = engine.batch_size(kind)
    except EngineUnavailable as problem:
        if line := claims.next_in_line(kind, skip=pauses.projects()):
            pauses.add(line[0].project_id, kind, str(problem), seconds_lost=0)
        return
    while claim := claims.take(kind, size, skip=pauses.projects()):
        began = time.monotonic()
        try:
            with claim.put_back_on_exit():
                if claims.next_in_line(kind, skip=pauses.projects()):
                    jobs.wake(kind)  # another worker now, or this one after its turn
                score_claim(engine, claim)
            pauses.end(claim.project_id)
        except (StorageFailed, EngineUnavailable) as problem:
            pauses.add(claim.project_id, kind, str(problem), time.monotonic() - began)
            if isinstance(problem, self_test.GpuFailed):
                raise
        if time.monotonic() > deadline:
            return


def score_claim(engine: Engine, claim: claims.Claim) -> None:
    """When no file could succeed, requeues them and raises StorageFailed or EngineUnavailable."""
    began = time.monotonic()

    def watch() -> None:
        if time.monotonic() - began < settings.FILE_SECONDS:
            claim.renew()
        else:
            claim.time_out()

    with jobs.repeating(watch, settings.SCORING_LEASE.total_seconds() / 4):
        try:
            _score(engine, claim)
        except Exception as problem:
            _give_up(claim, problem)
    facts = {"items": claim.ids, "seconds": time.monotonic() - began}
    log.info("Read items %(items)s in %(seconds).2f s", facts, extra=facts)


def _give_up(claim: claims.Claim, problem: Exception) -> None:
    if isinstance(problem, EngineUnavailable):
        claim.put_back()
        raise problem
    if isinstance(problem, StorageFailed) or is_disk_full(problem):
        claim.put_back()
        raise StorageFailed(str(problem)) from problem
    if isinstance(problem, Refused | UnreadableFile):
        claims.release(claim.items, str(problem))
    else:
        log.error("Scoring items %s failed", claim.ids, exc_info=problem)
        claims.release(claim.items, FAULT)


def _score(engine: Engine, claim: claims.Claim) -> None:
    items = list(claim.items)
    if not items:
        return
    project = items[0].project
    specs = [field.spec for field in project.fields.switched_on()]
    extractors = live_versions.running(project)
    if items[0].attempts > 1:  # was the last attempt's failure this file's fault?
        self_test.check(engine, project, extractors)
    originals = contents.originals(engine, items)
    embed = any(each.needs_embedding for each in extractors)
    read = engine.read(Kind(project.kind), originals, True, embed)
    readable = []
    for item, content in zip(items, read, strict=True):
        if isinstance(content, UnreadableFile):
            claim.items.filter(pk=item.pk).update(state=State.FAILED, error=str(content))
        else:
            readable.append((item, content))
    contents.save_previews(readable)
    scored = {}
    for item, content in readable:
        raw = {
            each: engine.predict(content, specs, storage.weights(each.weights))
            for each in extractors
        }
        scored[item.pk] = (content, raw)
    store(claim, project.pk, scored, specs)


def store(
    claim: claims.Claim,
    project_id: int,
    scored: storing.Scored,
    asked: Sequence[FieldSpec] = (),
) -> None:
    """Write the results of those items that the claim still holds. `asked` is what was read."""
    batch = storing.Batch(claim, Project.objects.get(pk=project_id), scored)
    batch.requeue_outdated(asked)
    batch.store()
