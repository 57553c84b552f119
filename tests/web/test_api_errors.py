"""Every error of the API is small JSON, in the shape that the OpenAPI document gives."""

import pytest

from reviewapp.api.shapes import Problem
from tests.factories import make_document


def problem_in(response, status):
    assert (response.status_code, response["Content-Type"][:16]) == (status, "application/json")
    assert len(response.content) < 100_000
    assert int(response.get("Content-Length", len(response.content))) == len(response.content)
    return Problem.model_validate_json(response.content)


@pytest.fixture
def decide(api, receipts):
    path = f"/api/items/{make_document(receipts).pk}/decisions"
    return lambda body: api.post(path, body, "application/json")


@pytest.mark.parametrize("value", ["text", 1])
def test_a_large_body_of_unknown_fields_gets_a_small_reply(decide, value):
    refusal = problem_in(decide({"fields": {f"f{n}": value for n in range(20_000)}}), 422)
    assert "f0" in refusal.fields


def test_long_values_are_not_sent_back_and_a_body_past_the_limit_is_named(decide):
    problem_in(decide({"fields": {"x" * 500_000: "1", "date": "y" * 500_000}}), 422)
    assert "2.5 MB" in problem_in(decide({"fields": {"vendor": "x" * 3_000_000}}), 413).detail


def test_a_request_that_does_not_fit_the_schema_names_the_value(api, decide):
    assert list(problem_in(decide({"fields": {"total": 9.1}}), 422).fields) == ["total"]
    assert set(problem_in(decide({"seconds": -1}), 422).fields) == {"fields", "seconds"}
    assert problem_in(api.get("/api/projects/receipts/items?limit=0"), 422).detail[:6] == "limit:"
    assert list(problem_in(api.post("/api/projects/receipts/items"), 422).fields) == ["file"]
    problem_in(decide([]), 422)
    problem_in(decide("{"), 400)


def test_djangos_own_errors_are_json_too(api, client, receipts):
    problem_in(api.get("/api/nothing"), 404)
    problem_in(client.get("/api/items/1"), 401)
    problem_in(api.get("/api/items/1", headers={"Host": "elsewhere.example"}), 400)
    problem_in(api.get("/api/items/%00", headers={"Accept": "text/html"}), 400)
    unbounded = "multipart/form-data; boundary="
    problem_in(api.generic("POST", "/api/projects/receipts/items", b"x", unbounded), 400)
    problem_in(wrong_method := api.put("/api/items/1"), 405)
    assert "GET" in wrong_method["Allow"]


def test_the_openapi_document_gives_that_shape_for_every_route(client, db):
    document = client.get("/api/openapi.json").json()
    assert document["components"]["schemas"]["Problem"]["properties"]["detail"]["type"] == "string"
    for methods in document["paths"].values():
        for operation in methods.values():
            assert "schemas/Problem" in str(operation["responses"]["default"])
