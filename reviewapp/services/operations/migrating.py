"""Moving the tables between versions."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.apps.registry import Apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from reviewapp.models import User
from reviewapp.project import data_folder
from reviewapp.services.operations import integrity

log = logging.getLogger(__name__)


def needs_migrating() -> bool:
    migrations = MigrationExecutor(connection)
    return bool(migrations.migration_plan(migrations.loader.graph.leaf_nodes()))


def applied() -> dict[str, list[str]]:
    """The migrations that each installed app has had, in order."""
    loader = MigrationExecutor(connection).loader
    by_app: dict[str, list[str]] = {}
    for app, name in sorted(loader.applied_migrations.keys() & loader.graph.nodes.keys()):
        by_app.setdefault(app, []).append(name)
    return by_app


def migrate() -> None:
    with data_folder.locked(settings.DATA_DIR, "setup"):
        _migrate_forward()


@contextmanager
def migrated_back_to(earlier: Mapping[str, Sequence[str]]) -> Iterator[Apps]:
    """The tables and models of an earlier version, to be filled and then brought up to date."""
    targets = [(app, names[-1]) for app, names in earlier.items()]
    with data_folder.locked(settings.DATA_DIR, "setup"):
        migrations = MigrationExecutor(connection)
        migrations.migrate(targets)
        try:
            yield migrations.loader.project_state(targets).apps
        finally:
            _migrate_forward()


def _migrate_forward() -> None:
    if needs_migrating():
        _migrate_tables()
    integrity.rebuild_outdated()


def _migrate_tables() -> None:
    if User._meta.db_table in connection.introspection.table_names():
        log.warning("Bringing the tables up to date. A million items take a few minutes.")
    if connection.vendor == "sqlite":  # it cannot migrate inside a transaction
        call_command("migrate", verbosity=0)
        return
    with transaction.atomic():  # keeps other machines out
        # PostgreSQL cannot alter a table while checks of an earlier step's rows are still deferred.
        migrations = MigrationExecutor(connection, lambda *step: connection.check_constraints())
        migrations.migrate(migrations.loader.graph.leaf_nodes())
        call_command("migrate", verbosity=0)  # for what apps do after migrating
