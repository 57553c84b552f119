import hashlib
import secrets

from django.db import transaction
from django.utils import timezone

from reviewapp.models import Token, User
from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Conflict


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create(user: User, name: str = "") -> str:
    """The new token's secret, which cannot be looked up again."""
    secret = f"rva_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=clean_text(name)[:100], digest=_digest(secret))
    return secret


@transaction.atomic
def create_once(user: User, name: str, tokens_seen: int) -> str:
    """For a form, which a reload sends again. It says how many tokens its page listed."""
    if user.tokens.count() != tokens_seen:
        raise Conflict(
            "No further token was created: the newest one is listed below. "
            "If you did not copy it, revoke it and create another."
        )
    return create(user, name)


def revoke(token: Token) -> None:
    Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())


def owner_of(secret: str) -> User | None:
    return User.objects.filter(
        is_active=True, tokens__digest=_digest(secret), tokens__revoked_at=None
    ).first()
