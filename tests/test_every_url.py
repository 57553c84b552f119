"""Walks every page and API route as each role, as a non-member and signed out.

The routes are found in the URLconf and the API, so a new one fails here until it has a row below.
"""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver

from reviewapp.api.root import api
from reviewapp.models import Layout
from reviewapp.services.accounts import tokens
from reviewapp.services.exporting import batches
from reviewapp.services.exporting.layouts import saving
from reviewapp.services.learning import policy
from reviewapp.services.reporting import tallying
from tests.factories import answer, make_document, make_user

ROLES = ("reviewer", "analyst", "admin", "viewer", "submitter")
ANYONE = {*ROLES, "signed out"}
EVERYONE, REVIEWERS, ANALYSTS = set(ROLES), {"reviewer", "admin"}, {"analyst", "admin"}
ADMINS = {"admin"}
UPLOADERS = {"submitter", *REVIEWERS}
READERS, FILE_READERS = EVERYONE - {"submitter"}, EVERYONE - {"analyst"}


def rows(who, prefix, endings):
    return {(prefix + ending).removesuffix("."): who for ending in endings.split()}


PROJECT, ITEM = "/projects/{slug}/", "/items/{item_id}"
PAGES = {
    **rows(ANYONE, "/", "healthz sign-in sign-out api/docs api/openapi.json api/"),
    **rows(ANYONE, "/sign-in/", "sso sso/callback"),
    **rows(EVERYONE, "/", ". account projects/{slug}/"),
    **rows(READERS, PROJECT, "automation"),
    **rows(READERS, "/", "projects/{slug}/browse items/{item_id}/view"),
    **rows(FILE_READERS, ITEM, ". /thumbnail /file /pages/{number}"),
    **rows(UPLOADERS, PROJECT, "upload send"),
    **rows(REVIEWERS, PROJECT, "samples failed queue review"),
    **rows(REVIEWERS, PROJECT, "review/grid review/hold review/undo review/ahead"),
    **rows(REVIEWERS, PROJECT, "teach/{label_id}"),
    **rows(ADMINS, PROJECT, "teach/{label_id}/tag"),
    **rows(REVIEWERS, ITEM, "/pages/{number}/words /retry /answer /check"),
    **rows(REVIEWERS, ITEM, "/skip /reject /escalate /move /split /undo"),
    **rows(REVIEWERS, PROJECT, "vendors vendors/{vendor_id}"),
    **rows(REVIEWERS, ITEM, "/suggestions /tables"),
    **rows(ADMINS, PROJECT + "vendors/{vendor_id}/", "edit details merge delete defaults"),
    **rows(ADMINS, PROJECT, "vendors/import vendors/export fields/{field_id}/choices"),
    **rows(ANALYSTS, PROJECT, "report export export/batches/{number}"),
    **rows(ANALYSTS, f"{PROJECT}export/", "batches/{number}/files layouts/{layout_id}/next-batch"),
    **rows(ADMINS, f"{PROJECT}export/", "layouts layouts/{layout_id}"),
    **rows(ADMINS, PROJECT, "export/batches settings settings/webhooks/{webhook_id}"),
    **rows(ADMINS, PROJECT + "logbooks", ". /new /{logbook_id} /{logbook_id}/edit"),
    **rows(ADMINS, PROJECT, "tuning tuning/{field_id} tuning/changes/{change_id}"),
    **rows(ADMINS, PROJECT, "learning learning/retrain learning/architecture"),
    **rows(ADMINS, PROJECT, "learning/models/{number} fields fields/{field_id}"),
    **rows(ADMINS, PROJECT, "settings/remove labels.csv labelled"),
    **rows(ADMINS, PROJECT, "labelled/{upload_id} labelled/{upload_id}/files"),
    **rows(ADMINS, PROJECT, "mailbox mailbox/act"),
    **rows(ADMINS, "/", "new-project people people/{user_id} items/{item_id}/delete"),
}
API = {
    **rows(EVERYONE, "GET /api", f"{ITEM} {PROJECT}items"),
    **rows(READERS, f"GET /api{PROJECT}", "similar changes"),
    **rows(UPLOADERS, f"POST /api{PROJECT}", "items archives"),
    **rows(REVIEWERS, f"POST /api{ITEM}", "/decisions /retry"),
    **rows(ANALYSTS, f"GET /api{PROJECT}", "report export batches batches/{number}"),
    **rows(ANALYSTS, f"GET /api{PROJECT}", "layouts layouts/{layout_id}/next-batch"),
    **rows(ADMINS, f"PUT /api{PROJECT}", "layouts/{layout_id}"),
    **rows(ADMINS, f"DELETE /api{PROJECT}", "layouts/{layout_id}"),
    **rows(ADMINS, f"POST /api{PROJECT}", "layouts batches"),
    **rows(READERS, f"GET /api{PROJECT}", "choices"),
    **rows(ADMINS, f"GET /api{PROJECT}", "vendors"),
    **rows(ADMINS, f"POST /api{PROJECT}", "vendors choices"),
    **rows(ANALYSTS, "GET /api/", "metrics"),
    **rows(ADMINS, "DELETE /api", ITEM),
}


def routes_under(patterns, prefix="/"):
    for pattern in patterns:
        route = prefix + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from routes_under(pattern.url_patterns, route)
        else:
            yield route


def test_every_route_has_a_row():
    paths = api.get_openapi_schema()["paths"]
    assert {f"{method.upper()} {path}" for path in paths for method in paths[path]} == set(API)
    assert set(routes_under(get_resolver().url_patterns)) - set(paths) == set(PAGES)


@pytest.fixture
def names(receipts, elog):
    """Something real for each part of an address, so that a 404 can only mean a refusal."""
    owner = make_user("owner", "admin")
    answer(make_document(receipts, vendor="Secret Vendor", total="9.00"), owner)
    batches.close(receipts, owner)
    policy.change(receipts, owner, {"target_error": 0.05})
    waiting = make_document(receipts, vendor="Secret Vendor", total="5.00")
    tallying.catch_up()
    return {
        "slug": receipts.slug,
        "item_id": waiting.pk,
        "field_id": receipts.fields.first().pk,
        "label_id": elog.fields.first().pk,
        "change_id": receipts.policy_changes.get().pk,
        "webhook_id": receipts.webhooks.create(url="https://erp.test/", position=0).pk,
        "logbook_id": receipts.logbooks.create(kind="elog", location="/logbooks/demo").pk,
        "upload_id": receipts.labelled_uploads.create(name="keyed").pk,
        "layout_id": saving.save(Layout(project=receipts, kind="custom"), "Own", {}).pk,
        "user_id": owner.pk,
        "vendor_id": receipts.vendors.get().pk,
    }


def visit(client, method, route, names):
    """The response, and whether the request wrote anything. Nothing that it wrote is kept."""
    if route.endswith("/grid") or "/teach/" in route:  # only image projects have these
        names = names | {"slug": "elog"}
    address = route.format(**names, number=0 if "/pages/" in route else 1)
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        if route.endswith("/decisions"):
            response = client.post(address, {"fields": {"total": "1.00"}}, "application/json")
        elif route.startswith("/api") and "/layouts" in route and method in ("POST", "PUT"):
            body = json.dumps({"name": "New", "kind": "custom"})
            response = client.generic(method, address, body, "application/json")
        elif method == "POST":
            response = client.post(address, {"file": SimpleUploadedFile("a.png", b"a")})
        else:
            response = client.generic(method, address)
        response.getvalue()
        transaction.set_rollback(True)
    writes = [query["sql"] for query in queries if re.match(r"INSERT|UPDATE|DELETE", query["sql"])]
    return response, writes


def expected_refusal(route, allowed, role, is_member):
    if role not in allowed:
        return 403
    if not is_member and role != "admin" and ("{slug}" in route or "{item_id}" in route):
        return 404
    if role == "submitter" and "{item_id}" in route:  # the item is someone else's
        return 404
    return None


def tells_of_items(response):
    return "Secret Vendor" in response.text or re.search(r"file-\d+\.png", response.text)


VISITORS = [(role, is_member) for role in ROLES for is_member in (True, False)]


@pytest.mark.parametrize(("role", "is_member"), VISITORS)
def test_pages(receipts, elog, names, role, is_member):
    client = Client()
    client.force_login(make_user("visitor", role, [receipts, elog] if is_member else []))
    for route, allowed in PAGES.items():
        for method in ("GET", "POST") if allowed != ANYONE else ():
            response, writes = visit(client, method, route, names)
            if refusal := expected_refusal(route, allowed, role, is_member):
                assert (response.status_code, writes) == (refusal, []), (method, route)
                assert "Secret Vendor" not in response.text
            else:
                assert response.status_code not in (401, 403), (method, route)
                # A POST may name something more in its body, which these lack.
                assert response.status_code != 404 or method == "POST", route
                assert "sign-in" not in response.get("Location", ""), (method, route)
                assert not (writes and role in ("analyst", "viewer") and method == "POST"), route
                assert not (role == "submitter" and tells_of_items(response)), route


@pytest.mark.parametrize(("role", "is_member"), VISITORS)
def test_api(receipts, names, role, is_member):
    secret = tokens.create(make_user("visitor", role, [receipts] if is_member else []))
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    for row, allowed in API.items():
        response, writes = visit(client, *row.split(), names)
        if refusal := expected_refusal(row, allowed, role, is_member):
            assert (response.status_code, writes) == (refusal, []), row
        else:
            assert response.status_code in (200, 201, 204, 400, 409), row
            assert not (role == "submitter" and tells_of_items(response)), row


def test_signed_out(names, client):
    for route, allowed in PAGES.items():
        for method in ("GET", "POST"):
            response, writes = visit(client, method, route, names)
            if allowed == ANYONE:
                assert b"Secret Vendor" not in response.content
            else:
                assert (response.url.split("?")[0], writes) == ("/sign-in", []), route


def test_the_api_takes_neither_a_wrong_token_nor_a_session(names, admin, client):
    client.force_login(admin)
    for visitor in (Client(), Client(headers={"Authorization": "Bearer rva_wrong"}), client):
        for row in API:
            assert visit(visitor, *row.split(), names)[0].status_code == 401, row


def test_analysts_cannot_take_the_files_in_a_labelled_folder(receipts, names):
    analyst = make_user("visitor", "analyst", [receipts])
    client = Client(headers={"Authorization": f"Bearer {tokens.create(analyst)}"})
    client.force_login(analyst)
    for prefix in ("", "/api"):
        assert client.get(f"{prefix}/projects/receipts/export?format=labelled").status_code == 403


def test_an_id_too_large_for_the_database_is_not_found(site, api):
    assert site.get(f"/items/{2**70}").status_code == 404
    assert api.get(f"/api/items/{2**70}").status_code == 404
    assert api.get(f"/api/items/{-(2**70)}").status_code == 404
