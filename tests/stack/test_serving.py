"""TLS behind a real nginx, signing in, metrics and logs."""

import json
import re
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest
import urllib3
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from reviewapp.management.commands import up, web
from reviewapp.services.accounts import people, tokens
from tests.factories import PASSWORD, make_document, make_user
from tests.stack import installation
from tests.stack.servers import Process, free_port, wait_until

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def start_nginx(folder, port, app):
    """With the shipped configuration, on this test's addresses and certificate."""
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -days 1"
    certify += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    site = (installation.ROOT / "docs" / "deploy" / "nginx.conf").read_text()
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8000", f":{app.port}")
    scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off; "
        + "".join(f"{name}_temp_path {name}; " for name in scratch)
        + site.replace("/etc/ssl/reviewapp", str(folder))
        + "}"
    )
    app.parts["nginx"] = Process([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_people_sign_in_and_upload_through_a_tls_proxy(app, tmp_path):
    port = free_port()
    public = app.environment["REVIEWAPP_URL"] = f"https://127.0.0.1:{port}"
    app.environment |= {"REVIEWAPP_LOG_FORMAT": "json", "REVIEWAPP_LOG_LEVEL": "info"}
    assert "no issues" in app.run("check", "--deploy", "--fail-level", "WARNING").stdout
    with (tmp_path / "log").open("w") as log:
        app.start_web(stderr=log)
    start_nginx(tmp_path, port, app)
    https = urllib3.PoolManager(ca_certs=str(tmp_path / "certificate.pem"), retries=False)
    page = wait_until(lambda: https.request("GET", f"{public}/sign-in"), 30, Exception)
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]

    def sign_in(password):
        csrf = re.search(r"csrftoken=(\w+)", page.headers["Set-Cookie"])[1]
        fields = {"username": "admin", "password": password, "csrfmiddlewaretoken": csrf}
        headers = {"Cookie": f"csrftoken={csrf}", "Origin": public}
        return https.request("POST", f"{public}/sign-in", fields=fields, headers=headers)

    password = app.run("reset_password").stdout.strip()
    assert sign_in(installation.PASSWORD).status == 200
    cookies = sign_in(password).headers.getlist("Set-Cookie")
    assert len(cookies) == 2 and all("; Secure" in cookie for cookie in cookies)
    sent = {"headers": {"Authorization": f"Bearer {app.token}"}}
    sent["fields"] = {"file": ("large.pdf", bytes(5 * 2**20))}
    assert https.request("POST", f"{public}/api/projects/receipts/items", **sent).status == 201
    plain = urllib3.request("GET", f"{app.url}/sign-in", retries=False)
    assert plain.headers["Location"] == f"{public}/sign-in"

    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert ("/api/projects/<slug>/items", 201) in [(e.get("route"), e.get("status")) for e in lines]
    assert password not in str(lines) and app.token not in str(lines)


def test_any_host_name_is_taken_only_beyond_loopback_and_with_no_url(settings):
    assert web.host_names("127.0.0.2") == ["127.0.0.2"]
    assert web.host_names("0.0.0.0") == ["*"]
    settings.PUBLIC_URL = urlsplit("https://review.example.org")
    assert web.host_names("0.0.0.0") == []


def test_ten_wrong_passwords_pause_one_name_until_it_is_reset(admin, reviewer):
    def sign_in(name, password):
        return Client().post("/sign-in", {"username": name, "password": password}).status_code

    assert [sign_in("admin", "wrong") for _ in range(10)] == [200] * 9 + [429]
    assert (sign_in("admin", PASSWORD), sign_in("reviewer", PASSWORD)) == (429, 302)
    assert sign_in("admin", people.reset_password(admin)) == 302


def test_metrics_need_a_token_and_show_only_its_projects(receipts, invoices):
    make_document(receipts)
    token = tokens.create(make_user("monitor", "analyst", [receipts]))
    assert Client().get("/api/metrics").status_code == 401
    text = Client().get("/api/metrics", headers={"Authorization": f"Bearer {token}"}).text
    families = {family.name: family.samples for family in text_string_to_metric_families(text)}
    counted = {tuple(s.labels.values()): s.value for s in families["reviewapp_items"] if s.value}
    assert counted == {("receipts", "review"): 1}
    assert "invoices" not in text
    assert any(s.labels.get("status") == "401" for s in families["reviewapp_request_seconds"])


def test_a_nul_in_an_address_or_a_name_is_refused_plainly(receipts, admin):
    client = Client()
    assert client.post("/sign-in", {"username": "a\0", "password": "b\0"}).status_code == 200
    client.force_login(admin)
    assert client.get("/projects/receipts/queue?search=a%00b").status_code == 400


def test_up_starts_a_worker_for_each_gpu():
    assert [command[-1] for command in up.scoring_workers(["cuda:0", "cuda:1"])] == [
        "cuda:0",
        "cuda:1",
    ]
    assert len(up.scoring_workers([])) == 1
