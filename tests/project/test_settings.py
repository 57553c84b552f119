import signal
from pathlib import Path

import pytest

from reviewapp.project.version import VERSION
from tests.stack.servers import wait_until


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FILE_SECONDS", "15m"),
        ("SCORING_LEASE_SECONDS", "0"),
        ("TIME_ZONE", "Europe/Pariss"),
        ("LOG_LEVEL", "verbose"),
        ("WEBHOOK_NETWORKS", "10.0.0.1/8"),
        ("URL", "review.example.org"),
        ("BROKER_URL", "reddis://127.0.0.1/0"),
        ("DATABASE_URL", "127.0.0.1/db"),
        ("DATABASE_URL", "postgresql://app:hidden/word@127.0.0.1/db"),
        ("DEVICE", "gpu"),
    ],
)
def test_a_mistyped_setting_is_named_in_one_sentence(app, name, value):
    app.environment[f"REVIEWAPP_{name}"] = value
    (sentence,) = app.run("up", "--port", app.port, status=1).stderr.splitlines()
    assert f"REVIEWAPP_{name} " in sentence and "hidden" not in sentence


def test_an_empty_setting_is_unset(app):
    app.environment |= {"REVIEWAPP_FILE_SECONDS": "", "REVIEWAPP_LOG_FORMAT": "JSON"}
    assert app.token


def test_the_version_heads_the_changelog(app):
    assert app.run("--version").stdout == f"{VERSION}\n"
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text()
    assert changelog.split("## ")[1].startswith(VERSION)


def test_files_wait_for_a_worker_whose_device_is_missing(app, tmp_path):
    app.start_web()
    app.upload("receipts", "a.pdf", b"a")
    with (tmp_path / "log").open("w") as log:
        app.start_part("worker", "work", "--device", "cuda:99", stderr=log)
    wait_until(lambda: "Reading is paused" in (tmp_path / "log").read_text())
    assert app.query("SELECT state, attempts FROM reviewapp_item") == [("queued", 0)]


def test_stopping_the_app_costs_the_file_in_hand_no_attempt(app, tmp_path):
    app.environment["REVIEWAPP_ENGINE"] = "tests.stack.accidents"
    app.start()
    app.upload("receipts", "long.pdf", b"hang")
    wait_until((tmp_path / "data" / "hanging").exists)
    app.signal_all(signal.SIGINT)  # as Ctrl-C does
    wait_until(lambda: not app.living_processes(), seconds=30)
    assert app.query("SELECT state, attempts FROM reviewapp_item") == [("queued", 0)]
