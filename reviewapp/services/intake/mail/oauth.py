"""Getting the access token with which a mailbox signs in by OAuth 2 (RFC 6749)."""

import json
import time
from typing import Any
from urllib.parse import urlencode

from reviewapp.models import Mailbox
from reviewapp.schema.values import clean_text
from reviewapp.services.common import http_client, stored_secrets
from reviewapp.services.common.errors import Refused

TIMEOUT_SECONDS = 15
LONGEST_ANSWER = 100_000
KEPT_SECONDS = 10 * 60  # a token is used again for this long, if it lasts twice as long

_tokens: dict[tuple[str, ...], tuple[float, str]] = {}


class SignInRefused(Refused):
    pass


def access_token(mailbox: Mailbox) -> str:
    until, token = _tokens.get(_key(mailbox), (0, ""))
    if time.monotonic() < until:
        return token
    answer = _request(mailbox)
    if mailbox.refresh_token and isinstance(renewed := answer.get("refresh_token"), str):
        # The provider may have withdrawn the old one.
        row = Mailbox.objects.filter(pk=mailbox.pk, refresh_token=mailbox.refresh_token)
        mailbox.refresh_token = stored_secrets.encrypt(renewed, server=mailbox.servers)
        row.update(refresh_token=mailbox.refresh_token)
    token = str(answer["access_token"])
    if isinstance(lasts := answer.get("expires_in"), int) and lasts >= 2 * KEPT_SECONDS:
        _tokens[_key(mailbox)] = time.monotonic() + KEPT_SECONDS, token
    return token


def _key(mailbox: Mailbox) -> tuple[str, ...]:
    secrets = mailbox.client_secret, mailbox.refresh_token
    return mailbox.servers, mailbox.client_id, mailbox.scope, *secrets


def _request(mailbox: Mailbox) -> dict[str, Any]:
    secrets = {
        name: stored_secrets.decrypt(stored, server=mailbox.servers)
        for name in ("client_secret", "refresh_token")
        if (stored := getattr(mailbox, name))
    }
    grant = "refresh_token" if mailbox.refresh_token else "client_credentials"
    form = {"grant_type": grant, "client_id": mailbox.client_id, **secrets}
    body = urlencode(form | ({"scope": mailbox.scope} if mailbox.scope else {})).encode()
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    try:
        with http_client.request(
            "POST", mailbox.token_url, headers, body, timeout=TIMEOUT_SECONDS
        ) as response:
            status, answer = response.status, json.loads(response.read(LONGEST_ANSWER))
    except Refused as problem:
        raise Refused(f"The token address failed. {problem}") from problem
    except ValueError:
        answer = None
    if not isinstance(answer, dict):
        raise Refused("The token address did not answer as an OAuth 2 server does.")
    if "access_token" not in answer:
        said = str(answer.get("error_description") or answer.get("error") or f"HTTP {status}")
        raise SignInRefused(
            f"No token was given. The provider said: {quoted(said, *secrets.values())}"
        )
    return answer


def quoted(said: str, *secrets: str) -> str:
    """A server's words, which may repeat what it was sent."""
    for secret in filter(None, secrets):
        said = said.replace(secret, "…")
    return clean_text(said)[:300]
