"""Sending one signed message, as the Standard Webhooks specification describes it."""

import base64
import hmac
import secrets
import time
from dataclasses import dataclass

import urllib3

from reviewapp.services.common import http_client
from reviewapp.services.common.errors import Refused

SECRET_PREFIX = "whsec_"
TIMEOUT_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Reply:
    text: str  # for the log
    status: int = 0  # 0 if there was no answer
    pause_seconds: float = 0  # from Retry-After

    @property
    def accepted(self) -> bool:
        return 200 <= self.status < 300


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signed_headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    key, now = base64.b64decode(secret.removeprefix(SECRET_PREFIX)), str(int(time.time()))
    digest = hmac.digest(key, f"{message_id}.{now}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }


def post(url: str, body: bytes, headers: dict[str, str]) -> Reply:
    headers = headers | {"Content-Type": "application/json"}
    try:
        with http_client.request("POST", url, headers, body, timeout=TIMEOUT_SECONDS) as response:
            return Reply(f"HTTP {response.status}", response.status, _retry_after(response))
    except Refused as problem:
        return Reply(str(problem))


def _retry_after(response: urllib3.BaseHTTPResponse) -> float:
    try:
        return urllib3.Retry().get_retry_after(response) or 0
    except (urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        return 0
