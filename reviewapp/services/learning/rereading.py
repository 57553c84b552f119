"""Giving a new model its predictions for earlier items: answered audits, and those that wait."""

import logging
import math

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewapp.models import Extractor, Item, Project, State
from reviewapp.schema.engine import Content, Engine, RawScores
from reviewapp.schema.limits import UnreadableFile
from reviewapp.services.common import storage
from reviewapp.services.gate.assessing import Assessor
from reviewapp.services.gate.audit_sampling import Lottery
from reviewapp.services.learning import evidence, refitting
from reviewapp.services.projects import live_versions
from reviewapp.services.review import apply_reviews, outcomes
from reviewapp.services.scoring import contents, routing, storing

log = logging.getLogger(__name__)

ERRORS_AT_TARGET = 30  # the latest audits are read, as many as would hold so many errors
AUDITS_BETWEEN_REFITS = 25


def has_work(project: Project) -> bool:
    running = live_versions.running(project)
    if any(each.is_catching_up for each in running):
        return True
    return project.extractors.count() > 1 and _unread_waiting(project, running).exists()


def catch_up(engine: Engine, project: Project) -> None:
    if behind := [each for each in live_versions.running(project) if each.is_catching_up]:
        _read_audits(engine, project, behind)
        project.extractors.filter(pk__in=[each.pk for each in behind]).update(is_catching_up=False)
        refitting.refit(project.pk)
        refitting.recertify(project.pk)
    running = live_versions.running(project)
    waiting = _unread_waiting(project, running).order_by("-is_audit", "turn", "id")
    for item_id in list(waiting.values_list("pk", flat=True)):
        _read_waiting_item(engine, project, item_id)


def _read_audits(engine: Engine, project: Project, extractors: list[Extractor]) -> None:
    """In draw order, each with the probabilities and history that earlier answers had taught."""
    most = math.ceil(ERRORS_AT_TARGET / project.target_error)
    drawn = {
        row
        for each in extractors
        for row in evidence.unread_audits(each).values_list("drawn_at", "pk")[:most]
    }
    for count, (_, item_id) in enumerate(sorted(drawn)):
        if count % AUDITS_BETWEEN_REFITS == 0:
            refitting.refit(project.pk)
            assessors = list(map(Assessor, extractors))
        readers = [
            each for each in assessors if evidence.unread_audits(each.extractor).filter(pk=item_id)
        ]
        item = project.items.get(pk=item_id)
        if not readers or (read := _read(engine, item, readers)) is None:
            continue
        content, raws = read
        with transaction.atomic():
            answered = Item.objects.select_for_update().filter(pk=item_id, state=State.DONE)
            if not (locked := answered.first()):
                continue
            for assessor, raw in zip(readers, raws, strict=True):
                storing.assess_and_save(assessor, item, raw, content, before=item.pk)
            blind = dict(locked.outcomes.values_list("field", "blind"))
            outcomes.update(locked, apply_reviews.entries_of(locked), blind)


def _unread_waiting(project: Project, running: list[Extractor]) -> QuerySet[Item]:
    """An item that someone has open, or has begun to answer, stays as they saw it."""
    waiting = project.items.filter(state=State.REVIEW, revision=0)
    unread = Q(*(~Q(predictions__extractor=each) for each in running), _connector=Q.OR)
    return waiting.filter(unread).exclude(held_until__gt=timezone.now())


def _read_waiting_item(engine: Engine, project: Project, item_id: int) -> None:
    running = live_versions.running(project)
    unread = _unread_waiting(project, running).filter(pk=item_id)
    if not (item := unread.first()):
        return
    readers = [Assessor(each) for each in running if not item.predictions.filter(extractor=each)]
    read = _read(engine, item, readers)
    has_new_words = read is not None and contents.has_old_words(item)
    # A file that can no longer be read gets no values, so that a person answers all of it.
    content, raws = read or (item.reading.content, [{}] * len(readers))
    with transaction.atomic():
        if not (item := unread.select_for_update(of=["self"]).first()):
            return
        if has_new_words:
            item.entries.all().delete()  # they point into the old words
            item.reading.delete()
            # Under the lock, or a deletion could miss them.
            contents.save_previews([(item, content)])
            contents.save([(item, content)])
        for assessor, raw in zip(readers, raws, strict=True):
            entries = storing.assess_and_save(assessor, item, raw, content)
            if has_new_words and assessor.extractor == running[0]:
                routing.route([(item, entries)], Lottery(assessor.gate))


def _read(
    engine: Engine, item: Item, assessors: list[Assessor]
) -> tuple[Content, list[RawScores]] | None:
    embed = any(each.extractor.needs_embedding for each in assessors)
    try:
        content = contents.current(engine, item, embed)
    except UnreadableFile as problem:
        log.warning("Item %s cannot be read again: %s", item.pk, problem)
        return None
    return content, [
        engine.predict(
            content,
            [field.spec for field in each.fields.values()],
            storage.weights(each.extractor.weights),
        )
        for each in assessors
    ]
