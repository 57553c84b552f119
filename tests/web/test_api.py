import io

import pytest

from reviewapp.services.accounts import tokens
from tests.factories import make_document


@pytest.fixture
def api(client, receipts, reviewer):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(reviewer)}"
    return client


def upload(api, **extra):
    file = io.BytesIO(b"bytes")
    file.name = "a.jpg"
    return api.post("/api/projects/receipts/items", {"file": file} | extra)


def decide(api, item, fields):
    return api.post(f"/api/items/{item.pk}/decisions", {"fields": fields}, "application/json")


def test_an_upload_is_created_once(api):
    first, second = upload(api, source="entry 7"), upload(api)
    assert (first.status_code, second.status_code) == (201, 200)
    assert first.json() == second.json() == api.get(f"/api/items/{first.json()['id']}").json()
    expected = {
        "file": "a.jpg",
        "state": "queued",
        "error": None,
        "fields": {},
        "source": "entry 7",
    }
    assert first.json().items() >= expected.items()


def test_a_link_that_could_run_a_script_is_refused(api):
    assert upload(api, source_url="javascript:alert(1)").status_code == 400


def test_a_decision_returns_the_answer_in_canonical_form(api, receipts):
    result = decide(api, make_document(receipts, total="9.00"), {"total": "1.234,5", "tax": None})
    total = result.json()["fields"]["total"]
    assert (total["value"], total["route"]) == ("1234.50", "audit")
    assert set(total["scores"]) == {"model", "data", "word"}


@pytest.mark.parametrize("fields", [{"date": "banana"}, {"total": 9.1}, {"colour": "red"}])
def test_a_bad_decision_is_refused(api, receipts, fields):
    item = make_document(receipts)
    assert decide(api, item, fields).status_code == 422
    assert not item.reviews.exists()


def test_health_and_the_docs_need_no_token(client, db):
    assert client.get("/healthz").status_code == 200
    assert "https://" not in client.get("/api/docs").text
    assert "/api/items/{item_id}/decisions" in client.get("/api/openapi.json").json()["paths"]
