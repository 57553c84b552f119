import os
import shutil
from datetime import UTC, datetime

import pytest
from django.test import Client

from reviewapp.confidence import probability
from reviewapp.models import Project
from reviewapp.schema.builtin import BUILTIN_PROJECTS, DOCUMENT_FIELDS
from reviewapp.schema.fields import Kind
from reviewapp.services.accounts import tokens
from reviewapp.services.projects import definitions
from tests import settings
from tests.factories import accept_by_hand, make_user
from tests.stack.installation import Installation


def builtin(slug):
    name, kind, fields = BUILTIN_PROJECTS[slug]
    single_values = [spec for spec in fields if not spec.columns]  # tests add the tables they need
    return definitions.create(slug, kind, single_values, name)


@pytest.fixture
def receipts(db):
    return builtin("receipts")


@pytest.fixture
def invoices(db):
    return builtin("invoices")


@pytest.fixture
def elog(db):
    return builtin("elog")


@pytest.fixture
def admin(db):
    return make_user("admin", "admin")


@pytest.fixture
def reviewer(db):
    """A member of the projects whose fixtures come before this one."""
    return make_user("reviewer", "reviewer", Project.objects.all())


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.fail("The browser tests need Chromium on PATH, or named by CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A browser page. An uncaught script error fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 800})
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    assert not errors


@pytest.fixture
def bills(db):
    """Three fields, accepted unseen at a model confidence of 0.9, with no audits."""
    specs = [DOCUMENT_FIELDS[name] for name in ("vendor", "tax", "total")]
    project = definitions.create("bills", Kind.DOCUMENTS, specs)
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


@pytest.fixture
def routed(receipts):
    """Receipts in which only doubtful fields wait, and nothing is audited."""
    accept_by_hand(receipts)
    receipts.refresh_from_db()
    return receipts


@pytest.fixture
def visit(page, live_server):
    """Open a path in the browser, signed in."""

    def open_as(user, path):
        client = Client()
        client.force_login(user)
        session = client.cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page.goto(live_server.url + path)
        return page

    return open_as


@pytest.fixture
def app(tmp_path):
    installation = Installation(tmp_path / "data", settings.servers)
    yield installation
    installation.stop()


@pytest.fixture
def plain_prior(monkeypatch):
    """Probabilities follow the model's confidence alone, whatever the shipped prior has learned."""
    plain = probability.Model({"model": 4, "absent_model": 4, "matched": 9, "habit": 9}, {})
    monkeypatch.setattr(probability, "prior", lambda kind: plain)
