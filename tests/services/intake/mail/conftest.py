from ipaddress import ip_network

import pytest

from tests.stack import dovecot as server


@pytest.fixture(scope="package")
def dovecot():
    if not server.is_installed():
        pytest.skip("Dovecot 2.3 is not installed (dovecot-imapd)")
    running = server.Dovecot()
    yield running
    running.stop()


@pytest.fixture
def account(dovecot, settings, monkeypatch):
    """The Mailbox form's values for an empty mailbox of this test's own."""
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    monkeypatch.setenv("SSL_CERT_FILE", str(dovecot.authority))
    dovecot.provider.user = user = next(dovecot.users)
    dovecot.maildir(user)
    return {
        "host": "127.0.0.1", "port": dovecot.port, "security": "tls", "username": user,
        "folder": "INBOX", "sign_in": "password", "password": server.PASSWORD,
    }  # fmt: skip
