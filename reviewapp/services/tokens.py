import hashlib
import secrets

from reviewapp.models import Token, User


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create(user: User, name: str = "") -> str:
    """The new token's secret, which cannot be looked up again."""
    secret = f"rva_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def owner_of(secret: str) -> User | None:
    return User.objects.filter(
        is_active=True, tokens__digest=_digest(secret), tokens__revoked_at=None
    ).first()
