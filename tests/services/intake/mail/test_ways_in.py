import io

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from reviewapp.models import Item
from reviewapp.schema.labels import Labelled
from reviewapp.services.intake import folders
from reviewapp.services.operations import pilot
from reviewapp.services.scoring import dry_run
from tests.factories import make_user
from tests.services.intake.mail import samples
from tests.services.intake.mail.samples import attached, forwarded, mail, msg, pdf, text
from tests.services.intake.test_files_in import zipped
from tests.worker.einvoices.samples import ubl
from worker import engine

ONE = mail(text(), attached("1.pdf", pdf(1)))
TWO = mail(attached("2.pdf", pdf(2)), attached("3.pdf", pdf(3)), attached("4.docx", b"PK"))


def names(project):
    return sorted(project.items.values_list("name", flat=True))


def test_the_api_answers_with_the_item_and_who_sent_it(bills, api):
    def send(data):
        return api.post("/api/projects/bills/items", {"file": SimpleUploadedFile("upload", data)})

    passed_on = mail(text(), forwarded(ONE), sender="ap@firm.test", subject="Fwd")
    first, again = send(passed_on), send(passed_on)
    assert (first.status_code, again.status_code, first.json()["file"]) == (201, 200, "1.pdf")
    assert again.json() == api.get(f"/api/items/{first.json()['id']}").json()
    assert [(each["author"], each["title"], each["date"]) for each in again.json()["origins"]] == [
        (samples.SENDER, "Invoice", "2024-03-05T09:30:00+00:00"),
        ("ap@firm.test", "Fwd", "2024-03-05T09:30:00+00:00"),
    ]
    several = send(TWO).json()["message"]
    assert (len(several["added"]), len(several["problems"])) == (2, 1)
    refused = send(mail(text("Thanks")))
    assert refused.status_code == 400 and "no attached document" in refused.json()["detail"]


def test_the_page_takes_messages_loose_and_zipped_for_their_submitter(bills, client):
    def send(name, data):
        return client.post("/projects/bills/upload", {"file": SimpleUploadedFile(name, data)})

    client.force_login(make_user("first", "submitter", [bills]))
    assert send("a.msg", msg(("1.pdf", pdf(1)))).json()["added"] == 1
    answer = send("all.zip", zipped({"x/a.eml": ONE, "x/b.eml": TWO})).json()
    assert (answer["added"], answer["present"]) == (2, 1)
    assert answer["problems"][0].startswith("x/b.eml: 4.docx:")
    assert bills.items.filter(submitted_by__username="first").count() == 3
    client.force_login(make_user("second", "submitter", [bills]))
    assert send("a.eml", ONE).status_code == 409


def test_a_watched_folder_takes_messages(bills, settings, tmp_path, monkeypatch):
    settings.WATCH_ROOTS = [tmp_path]
    monkeypatch.setattr(folders, "QUIET_SECONDS", 0)
    folders.watch(bills, str(tmp_path))
    (tmp_path / "b.eml").write_bytes(TWO)
    folders.Watcher().look(bills.watched_folder)
    bills.watched_folder.refresh_from_db()
    assert names(bills) == ["2.pdf", "3.pdf"]
    assert bills.watched_folder.problems[0].startswith("b.eml: 4.docx:")


def test_import_gives_a_messages_labels_to_its_one_document(bills, tmp_path):
    (tmp_path / "a.eml").write_bytes(ONE)
    (tmp_path / "b.eml").write_bytes(mail(attached("2.pdf", pdf(2)), attached("3.pdf", pdf(3))))
    (tmp_path / "labels.csv").write_text("file,total\na.eml,9.00\n")
    call_command("import", "--project=bills", tmp_path, stdout=(said := io.StringIO()))
    assert "Queued 3 files" in said.getvalue()
    labelled = Item.objects.get(is_history=True)
    assert (labelled.name, labelled.source) == ("1.pdf", "a.eml")
    assert labelled.known_answers == {"total": "9.00"}


def test_score_and_pilot_name_a_lone_document_after_its_message(bills, tmp_path):
    first, second = attached("a.xml", ubl()), attached("b.xml", ubl(("R-1042", "R-2")))
    files = {"one.eml": mail(first), "two.eml": mail(first, second), "none.eml": mail(text())}
    files["body.eml"] = mail(text("Corner Cafe\n\nCoffee 4.50\nTea 3.00\nTotal 7.50\nThank you"))
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    results = dry_run.score_files(engine, bills, [(name, tmp_path / name) for name in files])
    assert {each["file"]: each["fields"].get("total", {}).get("value") for each in results} == {
        "one.eml": "119.00", "two.eml/a.xml": "119.00", "two.eml/b.xml": "119.00",
        "none.eml": None, "body.eml": "7.50",
    }  # fmt: skip

    rows = [Labelled(name, tmp_path / name, {"total": "119.00"}) for name in ("one.eml", "two.eml")]
    one, two = pilot.replay(engine, bills, rows, seed=0, retrain=False)
    assert (one["file"], one["fields"]["total"]["value"]) == ("one.eml", "119.00")
    assert "holds 2 documents" in two["error"]
