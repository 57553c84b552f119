"""Talking to the OpenID Connect provider: the code flow with PKCE, which Authlib verifies."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.http import HttpRequest

from reviewapp.services.accounts import identities
from reviewapp.services.common.errors import Refused

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10


def begin(request: HttpRequest, callback: str, purpose: dict[str, Any], *, ask_again: bool) -> str:
    """The address to send the browser to. `finish` hands `purpose` back."""
    with _talking() as client:
        options = {"prompt": "login"} if ask_again else {}
        attempt = client.create_authorization_url(callback, **options)
        client.save_authorize_data(request, redirect_uri=callback, purpose=purpose, **attempt)
        return attempt["url"]


def finish(request: HttpRequest) -> tuple[identities.Claims, dict[str, Any]]:
    """The verified claims of the person whom the provider has sent back, and `begin`'s purpose."""
    with _talking() as client:
        attempt = client.framework.get_state_data(request.session, request.GET.get("state"))
        if not attempt:
            raise Refused("That sign-in has expired, or was begun in another browser. Try again.")
        if request.GET.get("error") == "access_denied":
            raise Refused("The sign-in was cancelled, or the provider does not let you in here.")
        token = client.authorize_access_token(request)
        claims = token["userinfo"]  # Authlib's name for the ID token's claims
        # Some providers keep names and groups out of the ID token.
        lacks_groups = identities.configured().group_roles and identities.groups_in(claims) is None
        if (lacks_groups or not identities.name_in(claims)) and client.server_metadata.get(
            "userinfo_endpoint"
        ):
            claims = {**client.userinfo(token=token), **claims}
        return claims, attempt["purpose"]


def check() -> str:
    """For `doctor`, which shows whatever this raises."""
    _client().fetch_jwk_set()
    return f"{identities.configured().issuer} answers, with its keys"


def _client() -> Any:
    """A new one each time, so that a change of the provider's keys needs no restart."""
    from authlib.integrations.django_client import OAuth  # large, and many sites never need it

    provider = identities.configured()
    return OAuth().register(
        "provider",
        client_id=provider.client_id,
        client_secret=provider.client_secret or None,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": provider.scopes,
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _talking() -> Iterator[Any]:
    """The cause of a failure goes only to the log: part of it can come from the page's address."""
    try:
        yield _client()
    except Refused:
        raise
    except Exception as error:  # a bad answer can fail in Authlib, requests, joserfc or json
        log.warning("Single sign-on failed: %r", error)
        cause = "cannot be reached" if isinstance(error, OSError) else "did not confirm the sign-in"
        raise Refused(f"The provider {cause}. The server's log has the details.") from error
