"""A changed IBAN and a likely duplicate must be confirmed, through the API as on the screen."""

import pytest
from django.test import Client

from reviewapp.models import Closure
from reviewapp.services import deletion
from reviewapp.services.accounts import tokens
from reviewapp.services.review import reviews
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


def test_a_different_document_is_no_duplicate_until_that_is_undone(routed, reviewer, api):
    twin = answer(doubtful(routed, vendor="Acme"), reviewer)
    item = doubtful(routed, vendor="Acme")
    Screen.open(signed_in(reviewer), routed).then()
    assert result(api, item)["duplicate_of"] is None
    for each in (item, twin):
        corrected = decide(api, each, {"tax": "1.00"})
        assert (corrected.status_code, corrected.json()["duplicate_of"]) == (200, None)
    for review in list(item.reviews.order_by("-id")):
        reviews.undo(review, reviewer)
    assert result(api, item)["duplicate_of"] == twin.pk
    reviews.close(item.pk, reviewer, Closure.DUPLICATE)
    assert result(api, item)["duplicate_of"] == twin.pk


def test_rejecting_or_correcting_a_twin_clears_its_copy(routed, reviewer, api):
    rejected, copy = (doubtful(routed, vendor="Acme") for _ in range(2))
    corrected, other_copy = (doubtful(routed, vendor="Zeta") for _ in range(2))
    reviews.close(rejected.pk, reviewer, Closure.UNREADABLE)
    decide(api, corrected, {"total": "1.00"})
    assert [result(api, each)["duplicate_of"] for each in (copy, other_copy)] == [None, None]
    reviews.undo(rejected.reviews.get(), reviewer)
    assert result(api, rejected)["duplicate_of"] == copy.pk
