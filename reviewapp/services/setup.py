"""Bringing a data folder up to date, whichever command opens it first."""

import secrets
from contextlib import nullcontext

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from reviewapp.models import Project, Role, User
from reviewapp.project import data_folder
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.services import projects

FIRST_ADMIN = "admin"


def prepare() -> str | None:
    """Migrate and seed. Returns the first admin's password if a random one was made just now."""
    migrate()
    return None if User.objects.exists() else _seed()


def needs_migrating() -> bool:
    migrations = MigrationExecutor(connection)
    return bool(migrations.migration_plan(migrations.loader.graph.leaf_nodes()))


def migrate() -> None:
    with data_folder.locked(settings.DATA_DIR, "setup"):
        if needs_migrating():
            # On PostgreSQL a transaction keeps other machines out. SQLite cannot migrate in one.
            with nullcontext() if connection.vendor == "sqlite" else transaction.atomic():
                call_command("migrate", verbosity=0)


@transaction.atomic
def _seed() -> str | None:
    if User.objects.exists():  # another process was first
        return None
    for slug, (name, kind, fields) in BUILTIN_PROJECTS.items():
        if not Project.objects.filter(slug=slug).exists():
            projects.create(slug, kind, fields, name)
    password = settings.ADMIN_PASSWORD or secrets.token_urlsafe(12)
    User.objects.create_user(FIRST_ADMIN, password=password, role=Role.ADMIN)
    return None if settings.ADMIN_PASSWORD else password
