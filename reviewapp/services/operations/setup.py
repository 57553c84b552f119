"""Bringing a data folder up to date, whichever command opens it first."""

import secrets

from django.conf import settings
from django.db import transaction

from reviewapp.models import Role, User
from reviewapp.services.learning import upgrading
from reviewapp.services.operations import migrating
from reviewapp.services.projects import definitions

FIRST_ADMIN = "admin"


def prepare() -> str | None:
    """Migrate and seed. Returns the first admin's password if a random one was made just now."""
    migrating.migrate()
    upgrading.adopt_shipped_models()
    return None if User.objects.exists() else _seed()


@transaction.atomic
def _seed() -> str | None:
    if User.objects.exists():  # another process was first
        return None
    for slug in definitions.missing_builtin():
        definitions.create_builtin(slug)
    password = settings.ADMIN_PASSWORD or secrets.token_urlsafe(12)
    User.objects.create_user(FIRST_ADMIN, password=password, role=Role.ADMIN)
    return None if settings.ADMIN_PASSWORD else password
