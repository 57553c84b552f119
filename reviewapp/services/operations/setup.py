"""Bringing a data folder up to date, whichever command opens it first."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.apps.registry import Apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from reviewapp.models import Field, Project, Role, User
from reviewapp.project import data_folder
from reviewapp.schema.builtin import BUILTIN_PROJECTS, OPTIONAL_FIELDS
from reviewapp.services.projects import definitions

log = logging.getLogger(__name__)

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
        _migrate_forward()


@contextmanager
def migrated_back_to(migration: str) -> Iterator[Apps]:
    """The tables and models of an earlier version, to be filled and then brought up to date."""
    target = ("reviewapp", migration)
    with data_folder.locked(settings.DATA_DIR, "setup"):
        migrations = MigrationExecutor(connection)
        migrations.migrate([target])
        try:
            yield migrations.loader.project_state(target).apps
        finally:
            _migrate_forward()


def _migrate_forward() -> None:
    if not needs_migrating():
        return
    if User._meta.db_table in connection.introspection.table_names():
        log.warning("Bringing the tables up to date. A million items take a few minutes.")
    # On PostgreSQL a transaction keeps other machines out. SQLite cannot migrate in one.
    with nullcontext() if connection.vendor == "sqlite" else transaction.atomic():
        call_command("migrate", verbosity=0)


@transaction.atomic
def _seed() -> str | None:
    if User.objects.exists():  # another process was first
        return None
    for slug, (name, kind, fields) in BUILTIN_PROJECTS.items():
        if not Project.objects.filter(slug=slug).exists():
            project = definitions.create(slug, kind, fields, name)
            optional = project.fields.filter(name__in=OPTIONAL_FIELDS.get(slug, ()))
            optional.update(need=Field.Need.OPTIONAL)
    password = settings.ADMIN_PASSWORD or secrets.token_urlsafe(12)
    User.objects.create_user(FIRST_ADMIN, password=password, role=Role.ADMIN)
    return None if settings.ADMIN_PASSWORD else password
