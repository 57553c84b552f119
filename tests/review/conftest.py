import pytest
from django.test import Client

from tests.factories import accept_by_hand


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
