"""A changed IBAN and a likely duplicate must be confirmed, through the API as on the screen."""

import pytest
from django.test import Client

from reviewapp.services import deletion
from reviewapp.services.accounts import tokens
from tests.factories import accept_by_hand, answer
from tests.web.review.screens import Screen, doubtful, signed_in, values_of

OLD, NEW = "DE89370400440532013000", "GB82WEST12345698765432"


@pytest.fixture
def api(reviewer):
    return Client(headers={"Authorization": f"Bearer {tokens.create(reviewer)}"})


def decide(api, item, fields, **more):
    body = {"fields": fields, **more}
    return api.post(f"/api/items/{item.pk}/decisions", body, "application/json")


def result(api, item):
    return api.get(f"/api/items/{item.pk}").json()


def test_the_api_needs_a_changed_iban_confirmed(invoices, reviewer, api):
    accept_by_hand(invoices)
    answer(doubtful(invoices, vendor="Acme", iban=OLD, total="1.00"), reviewer)
    item = doubtful(invoices, vendor="Acme", iban=NEW)
    assert decide(api, item, {"total": "9.00"}).json()["state"] == "review"
    refusal = decide(api, item, {"iban": NEW}, confirmed_ibans=[OLD], not_duplicate=True)
    assert refusal.status_code == 409 and item.reviews.count() == 1
    assert refusal.json()["changed_ibans"] == [{"field": "iban", "new": NEW, "known": [OLD]}]
    spaced = "gb82 west 1234 5698 7654 32"
    assert decide(api, item, {"iban": NEW}, confirmed_ibans=[spaced]).json()["state"] == "done"


def test_the_api_needs_a_duplicate_confirmed(routed, reviewer, api):
    twin = answer(doubtful(routed, vendor="Acme", total="5.00"), reviewer)
    item = doubtful(routed, vendor="Acme")
    refusal = decide(api, item, {"total": "5"})
    assert (refusal.status_code, refusal.json()["duplicate_of"]) == (409, twin.pk)
    assert decide(api, item, {"total": "5"}, not_duplicate=True).json()["state"] == "done"


def test_a_twin_in_a_closed_project_is_never_named(routed, reviewer, api, invoices, admin):
    twin = doubtful(invoices, vendor="Acme")
    item = doubtful(routed, vendor="Acme")
    listed = api.get("/api/projects/receipts/items").json()["items"][0]
    refusal = decide(api, item, {"total": "9"}).json()
    assert refusal["duplicate"]
    assert [each["duplicate_of"] for each in (result(api, item), listed, refusal)] == [None] * 3
    admins = Client(headers={"Authorization": f"Bearer {tokens.create(admin)}"})
    assert result(admins, item)["duplicate_of"] == twin.pk
    screen = Screen.open(signed_in(reviewer), routed)
    assert screen.form["twin_seen"] == "0"
    screen.then()
    assert values_of(item)["total"] == "9.00" and item.reviews.exists()


def test_deleting_a_twin_clears_the_warning_unless_another_copy_is_left(routed, reviewer, api):
    first, second, third = (doubtful(routed, vendor="Acme") for _ in range(3))
    deletion.delete(first.pk)
    cleared = result(api, second)
    assert cleared["duplicate_of"] is None
    assert "duplicate" not in cleared["fields"]["total"]["reasons"]
    assert result(api, third)["duplicate_of"] == second.pk
