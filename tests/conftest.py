import os
import shutil

import pytest

from reviewapp.models import Project
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.services import projects
from tests.factories import make_user


def builtin(slug):
    name, kind, fields = BUILTIN_PROJECTS[slug]
    return projects.create(slug, kind, fields, name)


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
