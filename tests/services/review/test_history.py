"""Importing a labelled folder whose files are partly here already."""

import io

import pytest
from django.core.management import CommandError, call_command

from reviewapp.management.base import AppCommand
from reviewapp.models import State
from reviewapp.services.exporting.results import result_of
from reviewapp.services.intake import uploads
from tests.steps import bill


@pytest.fixture
def run_import(bills, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(AppCommand, "prepare", lambda command: None)

    def run(totals):
        for name in totals:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(name)
        rows = [f"{name},{total}" for name, total in totals.items() if total]
        (tmp_path / "labels.csv").write_text("\n".join(["file,total", *rows]))
        call_command("import", "--project=bills", str(tmp_path))
        return "".join(capsys.readouterr())

    return run


def total_of(item):
    item.refresh_from_db()
    return result_of(item)["fields"]["total"]["value"]


def test_files_that_are_here_already_get_their_labels(bills, run_import):
    waiting = bill(bills, unsure=True, file=io.BytesIO(b"waiting"))
    queued, _ = uploads.add_file(bills, "queued", io.BytesIO(b"queued"))
    labels = {"waiting": "1.00", "queued": "2.00"}
    assert "2 were given labels" in run_import(labels)
    queued.refresh_from_db()
    assert (queued.is_history, queued.known_answers) == (True, {"total": "2.00"})
    assert (total_of(waiting), waiting.state, waiting.is_history) == ("1.00", State.DONE, True)

    assert "2 agreed with the labels" in run_import(labels)
    assert waiting.reviews.count() == 1
    run_import(labels | {"waiting": "1.50"})
    assert total_of(waiting) == "1.50"


def test_a_label_never_overrules_a_finished_item_and_says_so(bills, run_import, capsys):
    finished = bill(bills, file=io.BytesIO(b"finished"))
    with pytest.raises(CommandError):
        run_import({"finished": "1.00"})
    assert f"item {finished.pk}, and it finished with another Total" in capsys.readouterr().err
    assert (total_of(finished), finished.is_history) == ("9.00", False)


def test_what_is_left_out_is_named(bills, run_import):
    said = run_import({".old/a": "", ".old/b": "", ".old/c": "3.00", "part/labels.csv": ""})
    assert ".old: Its name starts with a dot, which means hidden, so 2 files" in said
    assert "part/labels.csv is not read" in said
    assert bills.items.get().source == ".old/c"
