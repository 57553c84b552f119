"""Messages go only to a receiver on loopback that these tests start. No name is really resolved."""

import base64
import hashlib
import hmac
import json
import ssl
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_network

import pytest
import trustme
from django.utils import timezone
from django.utils.http import http_date

from reviewapp.models import Delivery
from reviewapp.services import deletion
from reviewapp.services.common import addresses
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting.webhooks import deliveries
from reviewapp.services.review import reviews
from tests.factories import answer
from tests.steps import bill


@pytest.fixture(autouse=True)
def names(monkeypatch):
    known = {"erp.test": ["127.0.0.1"]}

    def resolve(host, port):
        if host not in known:
            raise OSError("no such name")
        return known[host]

    monkeypatch.setattr(addresses, "resolve", resolve)
    return known


@pytest.fixture(autouse=True)
def long_turns(monkeypatch):
    monkeypatch.setattr(deliveries, "TURN_SECONDS", 600)


@pytest.fixture
def receiver(settings, request, tmp_path, monkeypatch):
    """It speaks HTTPS, with a certificate for the name given, if a test passes a name."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.requests.append((self.headers, body))
            self.send_response(server.statuses.pop(0) if server.statuses else 204)
            self.send_header("Location", f"http://127.0.0.1:{server.server_port}/elsewhere")
            if server.retry_after:
                self.send_header("Retry-After", server.retry_after)
            self.end_headers()

    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.statuses, server.retry_after = [], [], None
        server.url = f"http://erp.test:{server.server_port}/hook"
        if name := getattr(request, "param", None):
            authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert(name).configure_cert(context)
            authority.cert_pem.write_to_path(tmp_path / "authority.pem")
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
            server.socket = context.wrap_socket(server.socket, server_side=True)
            server.url = server.url.replace("http", "https")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def heard(receiver):
    deliveries.deliver_due()
    messages = [json.loads(body) for _, body in receiver.requests]
    return [(each["type"], each["data"]["fields"]["total"]["value"]) for each in messages]


def test_done_and_corrected_arrive_signed(bills, admin, receiver):
    bill(bills)  # before the webhook
    webhook = deliveries.add(bills, receiver.url)
    bill(bills, known_answers={"total": "1.00"})
    item = bill(bills)
    assert heard(receiver) == [("item.done", "9.00")]
    reviews.submit(item.pk, admin, {"total": "7.00"})
    assert heard(receiver) == heard(receiver) == [("item.done", "9.00"), ("item.corrected", "7.00")]

    headers, body = receiver.requests[0]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    digest = hmac.new(base64.b64decode(webhook.secret[6:]), signed, hashlib.sha256).digest()
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    assert headers["Host"] == f"erp.test:{receiver.server_port}"


def test_a_failure_is_logged_and_retried_in_order_under_one_id(bills, admin, receiver, site):
    webhook = deliveries.add(bills, receiver.url)
    receiver.statuses = [307]
    reviews.submit(bill(bills).pk, admin, {"total": "7.00"})
    assert len(heard(receiver)) == len(heard(receiver)) == 1  # not followed, and not yet due again
    assert "HTTP 307" in site.get(f"/projects/bills/settings/webhooks/{webhook.pk}").text
    Delivery.objects.update(due_at=timezone.now())
    heard(receiver)
    assert [kind for kind, _ in heard(receiver)] == ["item.done", "item.done", "item.corrected"]
    first, second, third = (headers["webhook-id"] for headers, _ in receiver.requests)
    assert first == second != third


def test_it_gives_up_until_an_admin_sends_again(bills, receiver, site):
    webhook = deliveries.add(bills, receiver.url)
    receiver.statuses = [500] * 11
    bill(bills)
    for _ in range(13):
        deliveries.deliver_due()
        Delivery.objects.update(due_at=timezone.now())
    assert (len(receiver.requests), Delivery.objects.get().status) == (11, "failed")
    site.post(f"/projects/bills/settings/webhooks/{webhook.pk}", {"again": ""})
    assert (len(heard(receiver)), Delivery.objects.get().status) == (12, "delivered")


def test_a_reopened_item_is_held_back_and_is_done_only_once(bills, admin, receiver):
    deliveries.add(bills, receiver.url)
    item = answer(bill(bills, unsure=True), admin)
    reviews.undo(item.reviews.last(), admin)
    deletion.delete(bill(bills).pk, force=True)
    assert heard(receiver) == []
    answer(item, admin, total="5.00")
    heard(receiver)
    assert heard(receiver) == [("item.done", "5.00"), ("item.corrected", "5.00")]


@pytest.mark.parametrize("receiver", ["erp.test"], indirect=True)
def test_https_delivers_only_under_a_trusted_certificate(bills, receiver, monkeypatch):
    deliveries.add(bills, receiver.url)
    bill(bills)
    assert heard(receiver) == [("item.done", "9.00")]
    monkeypatch.delenv("SSL_CERT_FILE")
    bill(bills)
    assert len(heard(receiver)) == 1
    assert "secure connection failed" in Delivery.objects.get(status="waiting").answer


@pytest.mark.parametrize("receiver", ["other.test"], indirect=True)
def test_https_refuses_a_certificate_for_another_name(bills, receiver):
    deliveries.add(bills, receiver.url)
    bill(bills)
    assert heard(receiver) == []
    assert "secure connection failed" in Delivery.objects.get().answer


def test_410_switches_the_webhook_off_and_loses_nothing(bills, receiver, site):
    address = f"/projects/bills/settings/webhooks/{deliveries.add(bills, receiver.url).pk}"
    receiver.statuses = [410]
    bill(bills), bill(bills)
    heard(receiver)
    bill(bills)
    Delivery.objects.update(due_at=timezone.now())
    assert len(heard(receiver)) == 1
    assert "410 Gone" in site.get(address).text
    site.post(address, {"again": ""})
    assert len(heard(receiver)) == 4


@pytest.mark.parametrize(
    ("header", "pause"),
    [
        (lambda: "3600", 3600),
        (lambda: http_date(time.time() + 3600), 3600),
        (lambda: "9" * 30, 6 * 3600),
        (lambda: "soon", 0),
    ],
)
def test_retry_after_holds_back_every_message(bills, receiver, clock, header, pause):
    def heard_after(seconds):
        clock(f"{start + timedelta(seconds=seconds):%F %T}")
        return len(heard(receiver))

    start = timezone.now() + timedelta(days=1)
    deliveries.add(bills, receiver.url)
    bill(bills), bill(bills)
    receiver.statuses, receiver.retry_after = [429], header()
    assert heard_after(0) == (1 if pause else 2)
    assert heard_after(max(pause - 60, 0)) == (1 if pause else 2)
    assert heard_after(pause + 60) == 3


def test_messages_that_fail_together_are_retried_apart(bills, receiver):
    deliveries.add(bills, receiver.url)
    receiver.statuses = [500] * 3
    for _ in range(3):
        bill(bills)
    heard(receiver)
    pauses = {(each.due_at - each.attempted_at).total_seconds() for each in Delivery.objects.all()}
    assert len(pauses) == 3 and all(24 <= pause <= 36 for pause in pauses)


def test_retention_waits_for_a_message(bills, receiver, clock):
    clock("2026-03-01 12:00")
    deliveries.add(bills, receiver.url)
    deletion.set_retention(bills, 1)
    bill(bills)
    receiver.statuses = [500]
    for moment in ("12:00", "13:00"):  # before its delivery is made, and while that waits
        clock(f"2026-03-03 {moment}")
        deletion.delete_expired()
        assert bills.items.get().state == "done"
        Delivery.objects.update(due_at=timezone.now())
        heard(receiver)
    deletion.delete_expired()
    assert (bills.items.get().state, Delivery.objects.get().status) == ("deleted", "delivered")


def test_deleting_by_hand_names_unsent_messages_and_keeps_them_in_the_log(
    bills, admin, receiver, api, site
):
    webhook = deliveries.add(bills, receiver.url)
    receiver.statuses = [500]
    item = bill(bills)
    heard(receiver)
    reviews.submit(item.pk, admin, {"total": "7.00"})
    assert "2 webhook messages" in api.delete(f"/api/items/{item.pk}").json()["detail"]
    api.delete(f"/api/items/{item.pk}?force=true")
    assert deliveries.send_again(webhook) == 0
    assert len(heard(receiver)) == 1
    assert site.get(f"/projects/bills/settings/webhooks/{webhook.pk}").text.count("Never sent") == 2
    assert "2 webhook messages were never delivered" in site.get("/projects/bills/export").text


def test_the_address_is_checked_again_at_each_attempt(bills, receiver, settings):
    deliveries.add(bills, receiver.url)
    settings.WEBHOOK_NETWORKS = []
    bill(bills)
    assert heard(receiver) == []
    assert "private address" in Delivery.objects.get().answer


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.1.2.3", "192.168.0.9", "169.254.7.7", "100.64.0.1", "0.0.0.0", "224.0.0.1",
     "::1", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::a00:1"],
)  # fmt: skip
def test_private_addresses_are_refused_without_a_connection(names, address):
    names["erp.test"] = ["93.184.216.34", address]
    with pytest.raises(Refused, match="private address"):
        addresses.target_of("https://erp.test/hook")


def test_only_https_reaches_a_public_address(names):
    names["erp.test"] = ["93.184.216.34"]
    assert addresses.target_of("https://erp.test/hook").address == "93.184.216.34"
    causes = {
        "http://erp.test/": "Use https",
        "ftp://erp.test/": "starts with https",
        "https://erp.test:99999/": "starts with https",
        "https://me:secret@erp.test/": "password",
        "https://unknown.test/": "cannot be found",
    }
    for url, cause in causes.items():
        with pytest.raises(Refused, match=cause):
            addresses.target_of(url)


def test_the_page_refuses_a_private_address_by_default(bills, site):
    form = {"card": "webhook", "url": "https://erp.test/hook"}
    assert "REVIEWAPP_WEBHOOK_NETWORKS" in site.post("/projects/bills/settings", form).text
    assert not bills.webhooks.exists()


def test_a_clock_set_back_strands_no_message(bills, receiver, clock):
    clock("2036-03-01 12:00")
    deliveries.add(bills, receiver.url)
    receiver.statuses, receiver.retry_after = [503], "60"
    bill(bills)
    heard(receiver)
    clock("2026-03-01 12:00")
    assert len(heard(receiver)) == 2
