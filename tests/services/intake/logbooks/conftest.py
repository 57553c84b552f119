from ipaddress import ip_network

import pytest

from reviewapp.services.intake import folders
from reviewapp.services.intake.logbooks import pulling
from tests.services.intake.logbooks.stand_ins import running_olog


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(folders, "QUIET_SECONDS", 0)
    monkeypatch.setattr(pulling, "TURN_SECONDS", 600)


@pytest.fixture
def olog(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    with running_olog() as server:
        yield server


@pytest.fixture
def folder(settings, tmp_path):
    settings.WATCH_ROOTS = [tmp_path / "logbooks"]
    (path := tmp_path / "logbooks" / "demo").mkdir(parents=True)
    return path
