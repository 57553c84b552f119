"""Passwords and tokens for other systems, stored encrypted under the installation's secret key.

Backups leave that key out, so they give no password away. A secret is bound to the server that it
was entered for: an admin cannot learn it by pointing the setting at a server of their own.
"""

import base64
import os
from typing import Any

from django.utils.crypto import salted_hmac

from reviewapp.services.common.errors import Refused

NONCE_BYTES = 12


class SecretLost(Refused):
    pass


def encrypt(secret: str, *, server: str) -> str:
    """Text for a TextField. `server` names whoever will be sent the secret."""
    nonce = os.urandom(NONCE_BYTES)
    encrypted = _cipher().encrypt(nonce, secret.encode(), server.encode())
    return base64.b64encode(nonce + encrypted).decode()


def decrypt(stored: str, *, server: str) -> str:
    from cryptography.exceptions import InvalidTag

    data = base64.b64decode(stored)
    try:
        return _cipher().decrypt(data[:NONCE_BYTES], data[NONCE_BYTES:], server.encode()).decode()
    except (InvalidTag, ValueError):
        raise SecretLost(
            "Enter the password or secret again: it was saved for another server, or under "
            "another REVIEWAPP_SECRET_KEY."
        ) from None


def updated(stored: str, typed: str, *, server: str) -> str:
    """What to store when a form is saved. An empty box keeps the secret, if it is still usable."""
    if typed:
        return encrypt(typed, server=server)
    if stored:
        decrypt(stored, server=server)
    return stored


def _cipher() -> Any:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM  # 10 MB, which most never need

    return AESGCM(salted_hmac("reviewapp.stored_secrets", "", algorithm="sha256").digest())
