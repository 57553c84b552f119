"""Overview's checklist and failed files, and labelled folders that are dropped on it."""

import unicodedata
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from playwright.sync_api import expect

from reviewapp.models import LabelledUpload, StagedFile, State
from reviewapp.services.intake import staging
from reviewapp.services.learning import policy
from reviewapp.services.operations import pilot_jobs
from reviewapp.services.review import history
from tests.factories import answer, make_document
from tests.services.intake.test_files_in import zipped
from tests.steps import failed_file, set_costs
from worker.synthetic.files import sample_file


def drop_zip(client, members):
    file = SimpleUploadedFile("keyed.zip", zipped(members))
    return client.post("/projects/bills/upload", {"file": file}).json()


def stored_names():
    return [staging.stored_name(each) for each in StagedFile.objects.all()]


def are_gone(names):
    return names and not any(map(default_storage.exists, names)) and not stored_names()


def test_the_checklist_follows_the_project(receipts, admin, site):
    def done():
        return [step.is_done for step in site.get("/projects/receipts/").context["steps"]]

    assert "Why is everything reviewed at first?" in site.get("/projects/receipts/").text
    assert done() == [False] * 4
    item = make_document(receipts, total="9.00")
    assert done() == [False, True, False, False]
    answer(item, admin)
    assert done() == [True, True, True, False]
    set_costs(receipts, admin)
    assert done() == []


def test_every_failed_file_can_be_reached_and_retried_at_once(bills, receipts, site):
    names = [failed_file(bills, f"bad-{number}.png").name for number in range(16)]
    failed_file(receipts)
    assert "See all 16" in site.get("/projects/bills/").text
    listed = site.get("/projects/bills/failed").text
    assert all(name in listed for name in names)
    site.post("/projects/bills/failed")
    assert set(bills.items.values_list("state", "error")) == {(State.QUEUED, "")}
    assert receipts.items.get().state == State.FAILED


@pytest.mark.django_db(transaction=True)
def test_a_dropped_folder_is_imported_as_history(bills, admin, reviewer, visit, tmp_path):
    folder = tmp_path / "keyed"
    files = {"labels.csv": "file,total,note\nMärz/a.png,9.00,x", "März/a.png": "a", "b.png": "b"}
    for name, text in (files | {".old/c.png": "c"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    page = visit(admin, "/projects/bills/")
    page.get_by_label("Choose a folder").set_input_files(folder)
    for text in ("1 of 2 files has labels", "no field for the column note", "keyed/.old: Its name"):
        expect(page.get_by_text(text)).to_be_visible(timeout=30_000)
    names = stored_names()
    assert not bills.items.exists()
    with page.expect_navigation():
        page.get_by_role("button", name="Import as history").click()
    while staging.waiting("history").exists():
        history.import_staged()
    expect(page.get_by_text("1 has labels, and")).to_be_visible(timeout=30_000)
    assert dict(bills.items.values_list("source", "known_answers")) == {
        "März/a.png": {"total": "9.00"},
        "b.png": None,
    }
    assert are_gone(names)

    visit(reviewer, "/projects/bills/").get_by_label("Choose a folder").set_input_files(folder)
    for text in ("Its labels were not read", "keyed/.old: Its name", "2 already here"):
        expect(page.get_by_text(text)).to_be_visible(timeout=30_000)


def test_a_table_is_mended_without_sending_the_files_again(bills, site):
    path = drop_zip(site, {"k/Labels.CSV": "file,total\na.png,lots", "k/a.png": "a"})["page"]
    assert "labels.csv, row 2" in site.get(path).text
    assert "labels.csv, row 2" in site.post(path, {"use": "history"}, follow=True).text
    mended = SimpleUploadedFile("mended.csv", b"file,total\na.png,9")
    assert "1 of 1 file has labels" in site.post(path, {"table": mended}, follow=True).text


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_name_that_a_zip_garbled_is_named_as_the_cause(bills, site, form):
    """macOS writes names in UTF-8 without saying so, and they are then read as another code."""
    garbled = unicodedata.normalize(form, "März.png").encode().decode("cp437")
    path = drop_zip(site, {"labels.csv": "file,total\nMärz.png,9", garbled: "a"})["page"]
    assert "use the folder itself" in site.get(path).text


def test_unused_and_stopped_uploads_leave_no_files(bills, site):
    members = {"labels.csv": "file,total\na.png,9", "a.png": "a"}
    unused, stopped = (drop_zip(site, members)["page"] for _ in range(2))
    names = stored_names()
    site.post(stopped, {"use": "pilot"})
    assert "used already" in site.post(stopped, {"use": "history"}, follow=True).text
    site.post(stopped, {"stop": ""})
    staging.delete_unused()
    assert len(stored_names()) == 2
    LabelledUpload.objects.update(created_at=timezone.now() - timedelta(hours=25))
    staging.delete_unused()
    assert are_gone(names) and not pilot_jobs.has_work()
    assert "not used within a day" in site.get(unused).text


def test_a_pilot_whose_worker_keeps_dying_is_given_up_and_cleared_away(bills, site, settings):
    path = drop_zip(site, {"labels.csv": "file,total\na.png,9", "a.png": "a"})["page"]
    site.post(path, {"use": "pilot"})
    names = stored_names()
    for _ in range(pilot_jobs.MOST_ATTEMPTS):
        scratch = settings.DATA_DIR / "pilots" / str(staging.claim("pilot").pk)
        scratch.mkdir(parents=True)
        pilot_jobs.delete_scratch_folders()
        assert scratch.exists() and not pilot_jobs.has_work()
        LabelledUpload.objects.update(claimed_until=timezone.now())  # the worker has died
        pilot_jobs.delete_scratch_folders()
        assert not scratch.exists() and pilot_jobs.has_work()
    pilot_jobs.run_next()
    assert "The worker stopped 3 times" in site.get(path).text and are_gone(names)


def test_a_pilot_reads_the_files_and_leaves_only_its_result(bills, site, settings):
    policy.change(bills, None, {"audit_floor": 0.05})
    _, data, values = sample_file("invoices", 0)
    table = f"file,total\ngood.pdf,{values['total']}\nbad.pdf,1.00"
    path = drop_zip(site, {"labels.csv": table, "good.pdf": data, "bad.pdf": "not a PDF"})["page"]
    names = stored_names()
    assert "Waiting to start" in site.post(path, {"use": "pilot"}, follow=True).text
    pilot_jobs.run_next()
    upload, page = LabelledUpload.objects.get(), site.get(path).text
    assert (upload.error, upload.done) == ("", 2)
    assert "1 (100.0%)" in page and "bad.pdf: " in page
    assert are_gone(names) and not bills.items.exists()
    assert not list((settings.DATA_DIR / "pilots").iterdir())
