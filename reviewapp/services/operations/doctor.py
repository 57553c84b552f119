"""The checks behind `doctor`. Each returns a remark, or raises with what is wrong."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from functools import partial

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection

from reviewapp.models import Item, Mailbox
from reviewapp.services.accounts import provider
from reviewapp.services.browsing import index, repairs
from reviewapp.services.common import jobs, storage
from reviewapp.services.common.engine import load_engine
from reviewapp.services.common.errors import Refused
from reviewapp.services.operations import integrity, migrating

LATEST_ITEMS = 200
LOW_DISK_BYTES = 2**30
FAULTS_NAMED = 10


def examine(thorough: bool) -> Iterator[tuple[str, bool, str]]:
    """For each check: its name, whether it passed, and a remark."""
    checks: dict[str, Callable[[], str]] = {
        "database": partial(_database, thorough),
        "broker": _broker,
        "workers": _workers,
        "models": lambda: load_engine().check_models(),
        "disk": _disk,
        "storage": _storage,
        "files": partial(_files, thorough),
        "mail": _mail,
    }
    if settings.OIDC:
        checks["sign-on"] = provider.check
    if thorough:
        checks |= {"counts": _counts, "search": _search}
    for name, check in checks.items():
        try:
            yield name, True, check()
        except Exception as error:  # whatever it is, it is the finding
            yield name, False, " ".join(str(error).split())


def _database(thorough: bool) -> str:
    if migrating.needs_migrating():
        raise Refused("Its tables are missing or out of date. Starting the app sets them up.")
    if thorough and connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if (verdict := cursor.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise Refused(verdict)
    return f"{connection.display_name}, with {Item.objects.count():,} items"


def _broker() -> str:
    from reviewapp.project.celery import app

    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
        broker.default_channel.queue_declare(jobs.TRAINING)
        return broker.as_uri() if settings.BROKER_URL else "embedded"  # hides a password


def _workers() -> str:
    wanted = (*jobs.JOBS, jobs.SWEEPING)
    if problems := [f"{job}: {problem}" for job in wanted if (problem := jobs.problem_with(job))]:
        raise Refused(" ".join(problems))
    if jobs.has_worker(jobs.SEARCH):
        return f"running for {', '.join((*wanted, jobs.SEARCH))}"
    return f"running for {', '.join(wanted)}; search by sight needs `work --queues search` too"


def _mail() -> str:
    boxes = Mailbox.objects.filter(project__is_active=True)
    if failing := boxes.exclude(error="").values_list("project__slug", "error"):
        raise Refused(" ".join(f"{slug}: {error}" for slug, error in failing))
    return "no mailbox failed its last check" if boxes else "no mailbox is set up"


def _disk() -> str:
    free = shutil.disk_usage(settings.DATA_DIR).free
    remark = f"{free / 2**30:.1f} GB free under {settings.DATA_DIR}"
    if free < LOW_DISK_BYTES:
        raise Refused(f"Only {remark}.")
    return remark


def _storage() -> str:
    """Each thing that the app does with a file, including asking for one that is not there."""
    name = f"probe-{secrets.token_hex(8)}"
    storage.write(name, b"")
    try:
        storage.read(name)
        default_storage.delete(name)
        default_storage.exists(name)
    except OSError as error:
        raise Refused(f"{error.strerror}.") from error
    return "a file can be stored, read and deleted"


def _files(thorough: bool) -> str:
    items = Item.objects.all()
    if not thorough:
        items = items.filter(pk__in=items.order_by("-pk").values("pk")[:LATEST_ITEMS])
    count, faults = 0, []
    for stored in integrity.stored_files(items):
        count += 1
        if fault := integrity.fault_of(stored):
            faults.append(f"item {stored.item_id}: {fault}" if stored.item_id else fault)
    if faults:
        raise Refused(f"{len(faults)} of {count:,} are bad: {'; '.join(faults[:FAULTS_NAMED])}")
    return f"{count:,} are whole" + ("" if thorough else f", of the latest {LATEST_ITEMS} items")


def _search() -> str:
    if wrong := repairs.count_wrong():
        raise Refused(f"It is wrong about {wrong:,} items. `doctor --rebuild-search` mends it.")
    return "the sweeper is still indexing items" if index.is_behind() else "every item is indexed"


def _counts() -> str:
    if wrong := integrity.wrong_counts():
        raise Refused(f"{wrong} differ from the decisions. `doctor --rebuild-counts` mends them.")
    return "equal to a rebuild from decisions"
