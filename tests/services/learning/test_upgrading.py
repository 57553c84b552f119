"""A release that changes the shipped models: no old certificate passes the new model's values."""

import random
from dataclasses import replace
from types import SimpleNamespace

import pytest

from reviewapp.models import Reading
from reviewapp.schema import shipped
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.schema.readings import DocumentText, FieldReading, Preview, Word
from reviewapp.services.common.errors import Refused
from reviewapp.services.learning import policy, retraining, upgrading
from reviewapp.services.projects import definitions, live_versions
from tests.factories import answer, make_document
from tests.services.gate.test_gate import budget
from tests.services.learning import test_retraining
from worker import engine

SIGNALS = dict.fromkeys(("value_probability", "margin"), 0.999)


def release_that_reads(total):
    """An engine whose OCR finds this total on every page, below a word that the old one missed."""
    words = [Word(text, 0, (0, 0, 1, 1), 0) for text in ("Total", total)]
    content = Content(DocumentText(words, [(1, 1)]), previews=[Preview(b"page", "image/png", 1, 1)])
    reading = FieldReading(None, 0.999, [1], [0.999], signals=SIGNALS)
    return SimpleNamespace(
        read=lambda kind, files, *options: [content],
        predict=lambda content, *_: {"total": replace(reading, value=content.text.words[1].text)},
    )


@pytest.fixture
def upgraded(db, admin, monkeypatch, plain_prior):
    """Certified by the release before, with one item waiting."""
    random.seed(1)
    project = definitions.create("totals", Kind.DOCUMENTS, [FieldSpec("total", FieldType.AMOUNT)])
    for _ in range(25):
        answer(make_document(project, total="9.00", sure=0.999), admin, blind=True)
    make_document(project, total="9.00", sure=0.2)
    policy.change(project, None, {"target_error": 0.15})
    assert budget(project)
    project.extractors.update(items_used=100)  # so that no training is due
    monkeypatch.setitem(shipped.CONTENT_VERSIONS, Kind.DOCUMENTS, 99)
    upgrading.adopt_shipped_models()
    assert not budget(project)
    return project


def test_a_good_release_earns_its_budget_from_the_stored_audits(upgraded, site):
    assert "An upgrade changed the models" in site.get("/projects/totals/automation").text
    retraining.train_waiting(release_that_reads("9.00"))
    assert budget(upgraded)
    assert live_versions.live(upgraded).version.startswith("99.")
    waiting = upgraded.items.latest("id")
    assert Reading.objects.get(item=waiting).version == 99
    assert waiting.entries.get().prediction.extractor == live_versions.live(upgraded)
    assert not retraining.has_work(upgraded)


def test_a_bad_release_earns_nothing_and_the_old_model_cannot_come_back(upgraded, admin):
    retraining.train_waiting(release_that_reads("8.00"))
    assert not live_versions.automation(live_versions.live(upgraded))
    assert {
        entry.value for item in upgraded.items.filter(state="done") for entry in item.entries.all()
    } == {"9.00"}
    with pytest.raises(Refused, match="earlier version"):
        policy.use_model(upgraded.extractors.get(number=1), admin)


def test_a_projects_own_model_is_trained_again_and_certified_by_its_latest_answers(
    db, admin, monkeypatch
):
    random.seed(1)
    project = definitions.create("beams", Kind.IMAGES, [FieldSpec("Beam", FieldType.LABEL)])
    policy.change(project, None, {"target_error": 0.2})
    test_retraining.arrive(project, 50, admin)
    retraining.train_waiting(engine)
    old = live_versions.live(project)
    monkeypatch.setitem(shipped.RULE_VERSIONS, Kind.IMAGES, 99)
    upgrading.adopt_shipped_models()
    retraining.train_waiting(engine)
    new = live_versions.live(project)
    assert old.is_outdated and new.weights and not new.is_outdated
    assert live_versions.automation(new)
