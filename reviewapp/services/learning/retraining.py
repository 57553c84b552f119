"""Training a project's own model from its answers, and judging it on answers held out."""

import hashlib
import logging
import math
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.confidence import ensemble
from reviewapp.models import Extractor, Item, Project, State
from reviewapp.schema.architectures import DEFAULT
from reviewapp.schema.engine import Engine, Example, RawScores
from reviewapp.schema.fields import FieldSpec, Value
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.values import same_value
from reviewapp.services.common import jobs, storage
from reviewapp.services.common.clock import lease_holds
from reviewapp.services.common.errors import Refused
from reviewapp.services.learning import refitting, rereading
from reviewapp.services.projects import definitions, live_versions
from reviewapp.services.scoring import contents

log = logging.getLogger(__name__)
Status = Extractor.Status

FEWEST_ITEMS = 12
MOST_ITEMS = 5_000  # the latest; also the most new answers between two trainings
HELD_OUT_EVERY = 6  # by item id, so that no model of the project ever trains on a held-out item
ERRORS_IN_A_TRIAL = 10  # a shadow may gather as many audits as hold so many at the target
LEASE = timedelta(minutes=2)


def answered_items(project: Project) -> QuerySet[Item]:
    return project.items.filter(revision__gt=0, state=State.DONE, closure="", deleted_at=None)


def next_training_at(project: Project) -> int:
    """The number of answered items at which the project trains by itself: each time they double."""
    used = project.extractors.latest("number").items_used
    return max(FEWEST_ITEMS, used + min(used, MOST_ITEMS))


def is_due(project: Project) -> bool:
    if not project.fields.trainable().exists():
        return False
    if project.retrain_requested:
        return True
    live, *shadows = live_versions.running(project)
    if shadows and live_versions.automation(live) and _is_on_trial(shadows[0]):
        return False  # a newer shadow would have to gather its evidence from nothing
    return answered_items(project).count() >= next_training_at(project)


def _is_on_trial(shadow: Extractor) -> bool:
    audits = live_versions.certificate(live_versions.calibration_of(shadow)).audits
    return audits * shadow.project.target_error < ERRORS_IN_A_TRIAL


def request(project: Project) -> None:
    if not project.fields.trainable().exists():
        raise Refused("This project has only tables and choices, for which no model is trained.")
    if answered_items(project).count() < FEWEST_ITEMS:
        raise Refused(f"Training needs answers for at least {FEWEST_ITEMS} items.")
    Project.objects.filter(pk=project.pk).update(retrain_requested=True)
    jobs.wake(jobs.TRAINING)


@transaction.atomic
def choose(project: Project, architecture: str) -> None:
    """Set what the project trains from now on, and train it if there are answers enough."""
    definitions.check_architecture(project.kind, architecture)
    project = Project.objects.select_for_update().get(pk=project.pk)
    project.architecture = architecture
    project.save(update_fields=["architecture"])
    if answered_items(project).count() >= FEWEST_ITEMS:
        request(project)
    elif not project.extractors.filter(architecture=architecture):
        # A site that cannot download the default image model gets its first answers under this.
        _add_extractor(project, Status.OFFERED, architecture=architecture)


def _add_extractor(project: Project, status: str, **details: object) -> Extractor:
    number = project.extractors.latest("number").number + 1
    return project.extractors.create(number=number, status=status, **details)


def has_work(project: Project) -> bool:
    if Project.objects.filter(lease_holds("training_until", LEASE), pk=project.pk).exists():
        return False
    return is_due(project) or rereading.has_work(project)


def train_waiting(engine: Engine) -> None:
    jobs.received(jobs.TRAINING)
    for project in filter(has_work, Project.objects.all()):
        try:
            _train_under_lease(engine, project)
        except Exception:  # the lease stays, which spaces out the next attempts
            log.exception("Training for %s failed", project.slug)
            Project.objects.filter(pk=project.pk).update(training_failed=True)


def _train_under_lease(engine: Engine, project: Project) -> None:
    row = Project.objects.filter(pk=project.pk)
    free = row.exclude(lease_holds("training_until", LEASE))
    if not free.update(training_until=timezone.now() + LEASE):
        return
    with jobs.repeating(lambda: row.update(training_until=timezone.now() + LEASE), 30):
        if is_due(project):
            retrain(engine, project)
        rereading.catch_up(engine, project)
    row.update(training_until=None, training_failed=False)


def retrain(engine: Engine, project: Project) -> Extractor:
    """Train a candidate. It becomes the shadow if it beats the best model so far."""
    specs = [field.spec for field in project.fields.trainable()]
    architecture = Project.objects.get(pk=project.pk).architecture
    embed = architecture == DEFAULT or any(
        e.needs_embedding for e in live_versions.running(project)
    )
    answered = answered_items(project)
    count = answered.count()
    latest = answered.order_by("-id").select_related("reading").prefetch_related("entries__field")
    if is_upgrade := live_versions.live(project).is_catching_up:
        latest = latest.filter(pk__lt=_first_kept_as_evidence(answered))
    items = list(latest[:MOST_ITEMS])
    training: list[Example] = []
    held_out: list[Example] = []
    for item in items:
        answers = (
            each for each in item.entries.all() if each.answered and each.field.spec in specs
        )
        known = {entry.field.name: entry.value for entry in answers}
        content = contents.stored(engine, item, embed)
        (training if item.pk % HELD_OUT_EVERY else held_out).append((content, known))

    weights = engine.train(training, specs, architecture)
    name = f"models/{project.pk}/{hashlib.sha256(weights).hexdigest()}.safetensors"
    storage.write(name, weights)
    live, *shadows = live_versions.running(project)

    def compare_with(rival: Extractor) -> tuple[dict[str, Counter[str]], bool]:
        tallies, lead = _compare(engine, held_out, specs, storage.weights(rival.weights), weights)
        # Few answers are held out, so a tie goes to the model that learned from far more.
        has_outgrown = rival.architecture == architecture and 0 < 2 * rival.items_used <= count
        return tallies, lead >= 0 if has_outgrown else lead > 1

    comparison, better = compare_with(live)
    better = better and all(compare_with(shadow)[1] for shadow in shadows)
    is_chosen = architecture != live.architecture
    better = better or (live.is_placeholder and not is_chosen and not shadows)
    with transaction.atomic():
        # A choice that was made while this one trained still waits for its turn.
        asked = Project.objects.filter(pk=project.pk, architecture=architecture)
        asked.update(retrain_requested=False)
        if better:
            project.extractors.filter(status=Status.SHADOW).update(status=Status.RETIRED)
        candidate = _add_extractor(
            project,
            Status.SHADOW if better else Status.OFFERED if is_chosen else Status.REJECTED,
            architecture=architecture,
            weights=name,
            items_used=count,
            trained_through=items[0].pk if items else 0,
            is_catching_up=is_upgrade and better,
            comparison=comparison,
        )
    refitting.refit(project.pk)
    return candidate


def _first_kept_as_evidence(answered: QuerySet[Item]) -> int:
    """After an upgrade the latest answers stay out of training, so that they can certify it."""
    ids = list(answered.order_by("-id").values_list("pk", flat=True)[:MOST_ITEMS])
    kept = min(len(ids) // 2, len(ids) - FEWEST_ITEMS)
    return ids[kept - 1] if kept > 0 else max(ids, default=0) + 1


def _compare(
    engine: Engine, examples: list[Example], specs: list[FieldSpec], old: bytes | None, new: bytes
) -> tuple[dict[str, Counter[str]], float]:
    """Each field's tally, and the new model's lead in standard deviations."""
    tallies: dict[str, Counter[str]] = {}
    changes: Counter[int] = Counter()
    for content, known in examples:
        scores = [engine.predict(content, specs, weights) for weights in (old, new)]
        for spec in specs:
            if spec.name in known:
                before, after = (int(_is_right(spec, raw, known[spec.name])) for raw in scores)
                tallies.setdefault(spec.name, Counter()).update(
                    judged=1, before=before, after=after
                )
                changes[after - before] += 1
    return tallies, (changes[1] - changes[-1]) / math.sqrt(changes[1] + changes[-1] or 1)


def _is_right(spec: FieldSpec, raw: RawScores, answer: Value) -> bool:
    scores = raw.get(spec.name)
    if not isinstance(scores, FieldReading):
        return scores is not None and bool(ensemble.verdict(scores)) == answer
    # The date order is settled later, from the vendor and the project.
    readings = [scores.value, *scores.date_by_order.values()]
    return any(same_value(spec.type, value, answer) for value in readings)
