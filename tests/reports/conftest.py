from datetime import UTC, datetime

import pytest
from django.test import Client

from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import Kind
from reviewapp.services import projects, tokens
from tests.factories import accept_by_hand


@pytest.fixture
def bills(db):
    """Three fields, accepted unseen at a model confidence of 0.9, with no audits."""
    specs = [DOCUMENT_FIELDS[name] for name in ("vendor", "tax", "total")]
    project = projects.create("bills", Kind.DOCUMENTS, specs)
    accept_by_hand(project)
    project.refresh_from_db()
    return project


@pytest.fixture
def clock(monkeypatch):
    """`clock("2026-03-02 10:00")` stops Django's time at that moment, in UTC."""

    def stop_at(moment):
        class Stopped(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.fromisoformat(moment).replace(tzinfo=UTC)

        monkeypatch.setattr("django.utils.timezone.datetime", Stopped)

    return stop_at


@pytest.fixture
def api(admin):
    return Client(headers={"Authorization": f"Bearer {tokens.create(admin)}"})


@pytest.fixture
def site(admin):
    client = Client()
    client.force_login(admin)
    return client
