"""Retraining with the real heads, on embeddings in which a new label is plain to see."""

import random

import numpy as np
import pytest

from reviewapp.confidence import probability
from reviewapp.confidence.probability import Model
from reviewapp.models import Extractor
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.services.common.errors import Refused
from reviewapp.services.learning import policy, refitting, retraining
from reviewapp.services.projects import definitions, live_versions
from reviewapp.services.scoring import routing
from tests.factories import answer, make_embedded
from worker import engine

WIDTH = 1536


@pytest.fixture
def project(db):
    random.seed(1)
    project = definitions.create("beams", Kind.IMAGES, [FieldSpec("Beam", FieldType.LABEL)])
    policy.change(project, None, {"target_error": 0.2, "miss_target": 0.3})
    return project


def arrive(project, count, user=None):
    """Images of which about half show a beam, answered by `user` if there is one."""
    items = []
    for _ in range(count):
        applies = random.random() < 0.5
        embedding = np.random.default_rng(random.getrandbits(32)).normal(0, 0.02, WIDTH)
        embedding[: WIDTH // 2] += 0.05 if applies else -0.05
        items.append(make_embedded(project, embedding.astype(np.float32)))
        if user and items[-1].state == "review":
            answer(items[-1], user, blind=True, Beam=applies)
    return items


def statuses(project):
    return list(project.extractors.order_by("number").values_list("status", flat=True))


def test_a_new_label_is_learned_and_waiting_items_get_the_new_model(project, admin):
    with pytest.raises(Refused):
        retraining.request(project)
    arrive(project, 30, admin)
    (waiting,) = arrive(project, 1)
    assert "untrained" in waiting.entries.get().reasons

    retraining.train_waiting(engine)
    routing.reroute(project)
    assert statuses(project) == ["retired", "live"]
    assert live_versions.live(project).comparison == {
        "Beam": {"judged": 5, "before": 0, "after": 5}
    }
    assert "untrained" not in waiting.entries.get().reasons
    assert waiting.predictions.count() == 2

    policy.roll_back(project.policy_changes.latest("id"), admin)
    routing.reroute(project)
    assert "untrained" in waiting.entries.get().reasons


def test_a_model_that_is_no_better_is_rejected(project, admin):
    arrive(project, 30, admin)
    for _ in range(2):
        retraining.request(project)
        retraining.train_waiting(engine)
    assert statuses(project) == ["retired", "live", "rejected"]


def test_a_better_model_waits_in_the_shadow_until_it_is_certified(project, admin):
    arrive(project, 30, admin)
    retraining.retrain(engine, project)
    policy.change(project, None, {"audit_floor": 1.0})
    for count in (20, 20, 5):
        arrive(project, count, admin)
        refitting.refit(project.pk)
    definitions.add_field(project, FieldSpec("Dark", FieldType.LABEL))
    refitting.refit(project.pk)
    assert live_versions.automation(live_versions.live(project))

    def answer_both(count):
        for item in arrive(project, count):
            beam = item.entries.get(field__name="Beam").value
            answer(item, admin, blind=True, Dark=not beam)

    answer_both(24)
    better = retraining.retrain(engine, project)
    assert Extractor.objects.get(pk=better.pk).status == "shadow"
    answer_both(15)
    refitting.refit(project.pk)
    answer_both(25)
    refitting.refit(project.pk)
    assert live_versions.live(project) == better
    assert live_versions.automation(better) > 0.5


def test_a_tie_goes_to_a_model_that_learned_from_twice_the_answers(project, admin):
    policy.change(project, None, {"audit_floor": 1.0})
    arrive(project, 24, admin)
    retraining.retrain(engine, project)
    arrive(project, 24, admin)
    refitting.refit(project.pk)
    second = retraining.retrain(engine, project)
    assert second.comparison["Beam"]["before"] == second.comparison["Beam"]["after"]
    assert statuses(project) == ["retired", "live", "shadow"]

    # Its first doubts are those that the live model's 24 right answers have earned.
    (item,) = arrive(project, 1, admin)
    refitting.refit(project.pk)
    features = item.outcomes.get(extractor=second).features
    inherited = Model.from_json(live_versions.calibration_of(second).probability)
    alone = probability.fit(Kind.IMAGES, ["Beam"], [features], [True])
    assert 1 - inherited.predict("Beam", features) < (1 - alone.predict("Beam", features)) * 0.8
