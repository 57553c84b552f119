"""Scoring queued items: claim, read with no transaction open, then store under the claim."""

import logging
import time
from collections.abc import Sequence

from django.conf import settings
from django.db import transaction

from reviewapp.models import Entry, Extractor, Item, Prediction, Project, Review, State
from reviewapp.schema.engine import Content, Engine, EngineUnavailable, RawScores
from reviewapp.schema.fields import FieldSpec, Kind
from reviewapp.schema.limits import UnreadableFile
from reviewapp.services.common import jobs, storage
from reviewapp.services.common.errors import Refused, StorageFailed, is_disk_full
from reviewapp.services.gate import audit_sampling
from reviewapp.services.gate.assessing import Assessor
from reviewapp.services.projects import live_versions
from reviewapp.services.review import reviews
from reviewapp.services.scoring import claims, contents, routing, self_test
from reviewapp.services.scoring.pauses import Pauses
from reviewapp.services.vendors.records import NO_BOUND

log = logging.getLogger(__name__)

TURN_SECONDS = 1  # then the worker's other queue gets a turn
STORED_TOGETHER = 8  # few, because a reviewer's submit waits for the write lock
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
        if claims.next_in_line(kind, skip=pauses.projects()):
            jobs.wake(kind)  # another worker now, or this one after its turn
        try:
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
        except SystemExit:  # the worker was asked to stop
            claim.put_back()
            raise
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
    items = list(claim.items.select_related("project"))
    if not items:
        return
    project = items[0].project
    specs = [field.spec for field in project.fields.switched_on()]
    extractors = live_versions.running(project)
    if items[0].attempts > 1:  # was the last attempt's failure this file's fault?
        self_test.check(engine, project, extractors)
    originals = [contents.original(engine, item) for item in items]
    embed = any(each.needs_embedding for each in extractors)
    read = engine.read(Kind(project.kind), originals, True, embed)
    scored = {}
    for item, content in zip(items, read, strict=True):
        if isinstance(content, UnreadableFile):
            claim.items.filter(pk=item.pk).update(state=State.FAILED, error=str(content))
            continue
        contents.save_previews(item, content)
        raw = {
            each: engine.predict(content, specs, storage.weights(each.weights))
            for each in extractors
        }
        scored[item.pk] = (content, raw)
    ids = list(scored)
    for start in range(0, len(ids), STORED_TOGETHER):
        store(
            claim,
            project.pk,
            {pk: scored[pk] for pk in ids[start : start + STORED_TOGETHER]},
            specs,
        )


def store(
    claim: claims.Claim,
    project_id: int,
    scored: dict[int, tuple[Content, dict[Extractor, RawScores]]],
    asked: Sequence[FieldSpec] | None = None,
) -> None:
    """Write the results of those items that the claim still holds. `asked` is what was read."""
    project = Project.objects.get(pk=project_id)
    live, *shadows = map(Assessor, live_versions.running(project))
    lottery = audit_sampling.Lottery(live.gate)
    names = {spec.name for spec in asked or ()}
    has_new_field = bool(names) and any(each.name not in names for each in live.fields.values())
    with transaction.atomic():
        for item in claim.items.filter(pk__in=scored).select_for_update():
            content, raw = scored[item.pk]
            if live.extractor not in raw or has_new_field:  # changed meanwhile, which is no fault
                claim.items.filter(pk=item.pk).update(state=State.QUEUED, attempts=0)
                continue
            item.project, item.pages = project, len(content.text.page_sizes)
            contents.save(item, content)
            for shadow in shadows:
                if shadow.extractor in raw:
                    save_predictions(shadow, item, raw[shadow.extractor], content)
            entries = save_predictions(live, item, raw[live.extractor], content)
            known, item.known_answers = item.known_answers, None
            routing.route(item, entries, lottery)
            if known is not None:
                reviews.record(item, entries, known, Review(kind=Review.Kind.HISTORY))
        Project.objects.filter(pk=project_id, refit_due=False).update(refit_due=True)


def save_predictions(
    assessor: Assessor, item: Item, raw: RawScores, content: Content, before: int = NO_BOUND
) -> Sequence[Entry]:
    """Store an extractor's predictions with their first assessment; the entries stay unsaved.

    Only items whose id is below `before` inform the assessment.
    """
    predictions = assessor.predictions(item, raw)
    entries = assessor.assess(item, predictions, content.text.words, before)
    for prediction, entry in zip(predictions, entries, strict=True):
        for name in routing.ASSESSED:
            setattr(prediction, name, getattr(entry, name))
    Prediction.objects.bulk_create(predictions)
    return entries
