"""An admin's choice of architecture, through the real pages, training and scoring."""

import io

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from reviewapp.models import Item, Project
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.services.intake import uploads
from reviewapp.services.learning import retraining
from reviewapp.services.operations import pilot, setup
from reviewapp.services.projects import definitions, live_versions
from reviewapp.services.scoring import pipeline
from tests.factories import answer
from tests.worker.papers.generated import LABELS, SLIP_FIELDS, picture, png, slip
from worker import engine
from worker.images import backbone
from worker.papers import documents, images


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(documents, "MOST_EPOCHS", 8)
    monkeypatch.setattr(images, "MEMBERS", 4)
    # A slip's file is its seed, which spares the test from running OCR.
    monkeypatch.setattr(engine, "_read_document", lambda data, _: Content(slip(int(data)).text))


def upload(project, seed, user=None):
    if project.has_documents:
        data, truth = b"%d" % seed, slip(seed).answers
    else:
        pixels, truth = picture(seed, 64)
        data = png(pixels)
    item, _ = uploads.add_file(project, f"{seed}.png", io.BytesIO(data))
    pipeline.score_waiting(engine, Kind(project.kind))
    if user:
        answer(Item.objects.get(pk=item.pk), user, blind=True, **truth)
    return {entry.field.name: entry.predicted for entry in item.entries.all()}, truth


def models(project):
    return list(project.extractors.order_by("number").values_list("architecture", "status"))


def test_a_chosen_tagger_can_go_live_though_it_is_no_better(client, admin):
    project = definitions.create("slips", Kind.DOCUMENTS, SLIP_FIELDS, architecture="cnn")
    for seed in range(18):
        upload(project, seed, admin)
    retraining.train_waiting(engine)
    assert models(project) == [("cnn", "retired"), ("cnn", "live")]

    client.force_login(admin)
    client.post("/projects/slips/learning/architecture", {"architecture": "bilstm-char"})
    retraining.train_waiting(engine)
    assert models(project)[1:] == [("cnn", "live"), ("bilstm-char", "offered")]
    page = client.get("/projects/slips/learning").text
    assert "3 → 3 of 3" in page
    assert "/learning/models/3" in page

    client.post("/projects/slips/learning/models/3")
    predicted, truth = upload(project, 100)
    assert predicted == truth
    scorer = Item.objects.latest("id").predictions.first().extractor
    assert (scorer.number, scorer.architecture) == (3, "bilstm-char")
    assert pilot.create_copy(pilot.definition_of(scorer.project)).architecture == "bilstm-char"


def test_noice_needs_no_download_and_the_default_can_follow_it(client, admin, monkeypatch):
    project = definitions.create(
        "beams", Kind.IMAGES, [FieldSpec(n, FieldType.LABEL) for n in LABELS]
    )
    client.force_login(admin)
    client.post("/projects/beams/learning/architecture", {"architecture": "noice"})
    client.post("/projects/beams/learning/models/2")
    for seed in range(14):
        upload(project, seed, admin)
    retraining.train_waiting(engine)
    assert models(project) == [("default", "retired"), ("noice", "retired"), ("noice", "live")]
    for seed in (101, 102):
        predicted, truth = upload(project, seed)
        assert predicted == truth

    client.post("/projects/beams/learning/architecture", {"architecture": "default"})
    retraining.train_waiting(engine)
    assert "The last training failed" in client.get("/projects/beams/learning").text
    assert live_versions.live(project).architecture == "noice"

    monkeypatch.setattr(backbone, "embed", lambda images: np.ones((len(images), 1536), "float32"))
    Project.objects.update(training_until=None)
    retraining.train_waiting(engine)
    assert models(project)[-1] == ("default", "offered")
    assert "The last training failed" not in client.get("/projects/beams/learning").text


def test_only_an_admin_chooses_and_only_what_suits_the_project(client, receipts, admin, reviewer):
    for user, architecture in ((reviewer, "cnn"), (admin, "noice"), (admin, "")):
        client.force_login(user)
        client.post("/projects/receipts/learning/architecture", {"architecture": architecture})
    assert Project.objects.get().architecture == "default"


def test_the_command_creates_a_project_with_a_model(db, monkeypatch):
    monkeypatch.setattr(setup, "prepare", lambda: None)
    create = ("project", "create", "slips", "--field", "toll:amount", "--model")
    with pytest.raises(CommandError, match="bilstm-char"):
        call_command(*create, "noice")
    call_command(*create, "bert")
    assert models(Project.objects.get()) == [("bert", "live")]
