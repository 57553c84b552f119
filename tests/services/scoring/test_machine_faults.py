"""A fault of the machine holds good files and shows in the health checks. A file's is its own."""

import io
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from reviewapp.models import Item
from reviewapp.schema.engine import EngineUnavailable
from reviewapp.schema.fields import Kind
from reviewapp.services.common import jobs
from reviewapp.services.intake import uploads
from reviewapp.services.operations import health
from reviewapp.services.scoring import claims, dry_run, pipeline, self_test
from reviewapp.services.scoring.pauses import Pauses
from tests.stack import accidents
from tests.stack.installation import SAMPLES
from worker import engine
from worker.images import backbone


def add(project, *contents):
    for data in contents:
        uploads.add_file(project, "file", io.BytesIO(data))


def states():
    return list(Item.objects.order_by("id").values_list("state", flat=True))


def failing_with(error):
    def read(*arguments):
        raise error

    return SimpleNamespace(batch_size=accidents.batch_size, read=read)


def test_images_wait_for_a_missing_model_and_every_check_says_why(elog, site, api, monkeypatch):
    def no_model(images):
        raise OSError("no such file")

    monkeypatch.setattr(backbone, "embed", no_model)
    add(elog, (SAMPLES / "elog" / "entry-0.png").read_bytes())
    pipeline.score_waiting(engine, Kind.IMAGES, pauses := Pauses())
    assert list(Item.objects.values_list("state", "attempts")) == [("queued", 0)]

    health.WorkerHealth(pauses).report(["documents", "images"])
    assert "The image model is not on the server" in site.get("/projects/elog/").text
    metrics = api.get("/api/metrics").text
    assert 'alive{job_name="images"} 0' in metrics and 'alive{job_name="documents"} 1' in metrics


def test_a_gpu_error_fails_no_file_and_asks_for_a_new_process(receipts):
    add(receipts, b"1", b"2", b"3")
    for _ in range(claims.MAX_ATTEMPTS + 1):
        with pytest.raises(self_test.GpuFailed, match="illegal memory access"):
            broken = failing_with(RuntimeError("CUDA error: an illegal memory access"))
            for _ in range(2):
                pipeline.score_waiting(broken, Kind.DOCUMENTS)
    assert states() == ["queued"] * 3
    while claims.next_in_line(Kind.DOCUMENTS):
        pipeline.score_waiting(accidents, Kind.DOCUMENTS)
    assert states() == ["review"] * 3


def test_one_projects_lost_model_holds_up_no_other_project(receipts, invoices):
    receipts.extractors.update(weights="models/lost.safetensors")
    add(receipts, b"1")
    add(invoices, b"2")
    pauses = Pauses()
    for _ in range(4):
        pipeline.score_waiting(accidents, Kind.DOCUMENTS, pauses)
    assert states() == ["queued", "review"]


def test_a_worker_that_no_message_reaches_is_not_healthy(receipts, monkeypatch):
    worker = health.WorkerHealth(Pauses())
    monkeypatch.setattr(health, "STALLED_AFTER", -1)
    add(receipts, b"1")
    worker.report(["documents"])
    assert jobs.has_worker("documents") and jobs.problem_with("documents") == health.STALLED
    with worker.in_task():
        worker.report(["documents"])
    assert jobs.problem_with("documents") == ""


def test_a_clock_set_back_strands_no_file_and_hides_no_dead_worker(
    receipts, clock, django_capture_on_commit_callbacks
):
    add(receipts, b"1")
    claims.take(Kind.DOCUMENTS)
    jobs.beat("documents")
    claims.release_expired()
    assert states() == ["scoring"]

    clock(f"{timezone.now() - timedelta(hours=1):%Y-%m-%d %H:%M}")
    claims.release_expired()
    assert (states(), jobs.problem_with("documents")) == (["queued"], jobs.NOT_RUNNING)
    with django_capture_on_commit_callbacks() as messages:
        jobs.wake("documents")
    assert len(messages) == 1


def test_score_fails_one_file_for_its_error_but_stops_for_the_machines(receipts, tmp_path):
    named = [(name, tmp_path / name) for name in ("before", "bug", "after")]
    for name, path in named:
        path.write_text(name)
    results = [(r["file"], r["state"]) for r in dry_run.score_files(accidents, receipts, named)]
    assert results == [("before", "review"), ("bug", "failed"), ("after", "review")]
    with pytest.raises(EngineUnavailable, match="even on a sample file: no memory"):
        list(dry_run.score_files(failing_with(MemoryError("no memory")), receipts, named))
