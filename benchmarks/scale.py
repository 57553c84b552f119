"""Time every page, API route, chore and quick command on a project of a given size.

    REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.scale --items 1000000 --waiting 0.3

Requests pass through all of Django, in this process, and what they write is rolled back. Times are
CPU milliseconds. A folder that is already filled is used as it is. To time PostgreSQL, restore the
backup that --whole makes into it; those times are by the clock, so that they include the server's.
"""

import argparse
import io
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from subprocess import DEVNULL
from typing import Any
from zipfile import ZipFile

from benchmarks.support import synthetic_items

CALLS = 3
TALLIED_ITEMS = 20_000  # spread evenly, which gives the tallies all of their days and subjects
QUICK_AND_UNSAFE = [
    "journal_mode = MEMORY",
    "synchronous = OFF",
    "foreign_keys = OFF",
    "ignore_check_constraints = ON",
    "cache_size = -1500000",
]
FROM_MAIL_AND_A_LOGBOOK = [
    """INSERT INTO reviewapp_origin (item_id, kind, external_id, url, date, author, title)
    SELECT id, 'mail', id, '', received_at, (id % 40) || '@shop.test', name FROM reviewapp_item""",
    """INSERT INTO reviewapp_takenmessage
    (project_id, fingerprint, taken_at, item_count, problem, sender, subject)
    SELECT project_id, substr(sha256, 1, 32), received_at, 1, '', '', '' FROM reviewapp_item""",
    """INSERT INTO reviewapp_logbookattachment
    (logbook_id, key, digest, status, turn, attempts, due_at, problem)
    SELECT {logbook}, substr(sha256, 1, 32), '', 'taken', 0, 0, received_at, ''
    FROM reviewapp_item""",
]
# The first three have benchmarks of their own, `browse` and `sight`. The others would end the run.
LEFT_OUT = re.compile(r"/browse|/teach/|/similar|/sign-out|{item_id}/delete")
PROJECT = "/projects/receipts"
FURTHER_ADDRESSES = [
    f"{PROJECT}/queue?order=doubtful",
    f"{PROJECT}/queue?view=done",
    f"{PROJECT}/queue?view=failed",
    f"/api{PROJECT}/items?state=review",
    f"/api{PROJECT}/items?state=failed",
    f"/api{PROJECT}/items?source=nowhere",
    f"{PROJECT}/queue?reason=duplicate",
    f"{PROJECT}/vendors?q=shop",
    f"{PROJECT}/queue?view=done&field=tax&below=1",
]
WHOLE_PROJECT = "GET /api/projects/{slug}/export"  # --whole times this one
SAMPLE = "fixtures/samples/invoices"
COMMANDS = [
    "token create admin",
    "reset_password reviewer1",
    f"import --project invoices --ignore-labels {SAMPLE}",
    f"score --project invoices {SAMPLE}",
    f"project create notes-{os.getpid()} --kind documents --field total:amount",
    "doctor",
]

Timed = Iterator[tuple[str, Callable[[], object]]]


def prepare(items: int, waiting: float, all_files: bool) -> None:
    from django.db import connection
    from django.db.models import F

    from reviewapp.models import Item, Project, User
    from reviewapp.services.exporting import batches
    from reviewapp.services.learning import policy
    from reviewapp.services.reporting import tallying

    for pragma in QUICK_AND_UNSAFE:
        connection.cursor().execute(f"PRAGMA {pragma}")
    synthetic_items.fill(items, waiting, all_files=all_files)
    synthetic_items.copy_search_rows()
    synthetic_items.copy_rows("confirmeddocument", "item_id")
    synthetic_items.copy_rows("detailsource", "document_id")
    project, admin = Project.objects.get(slug="receipts"), User.objects.get(username="admin")
    logbook = project.logbooks.create(kind="elog", location="/logbooks/none", is_paused=True)
    for statement in FROM_MAIL_AND_A_LOGBOOK:
        connection.cursor().execute(statement.format(logbook=logbook.pk))
    every = items // TALLIED_ITEMS | 1
    others = Item.objects.alias(place=F("pk") % every).exclude(place=0)
    others.update(tallied_state=F("state"), tallied_revision=F("revision"))
    tallying.catch_up(seconds=3600)
    batches.close(project, admin)
    policy.change(project, admin, {"target_error": 0.03})
    connection.close()  # the next has the product's settings again


def requests() -> Timed:
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.test import Client

    from reviewapp.models import Layout, Project, User
    from reviewapp.services.accounts import tokens
    from reviewapp.services.exporting import change_feed
    from reviewapp.services.exporting.layouts import saving
    from reviewapp.services.review import apply_reviews, reviews, submit
    from tests.test_every_url import API, PAGES

    admin, project = User.objects.get(username="admin"), Project.objects.get(slug="receipts")
    client: Any = Client(
        headers={"Host": "localhost", "Authorization": f"Bearer {tokens.create(admin)}"}
    )
    client.force_login(admin)
    hook = {"url": "http://127.0.0.1/", "defaults": {"position": change_feed.place_new(project)}}
    item, undone = project.items.filter(state="review").order_by("pk")[:2]
    reviews.submit(undone.pk, admin, {"total": "1.00"})
    names = {
        "slug": project.slug,
        "item_id": item.pk,
        "field_id": project.fields.get(name="total").pk,
        "change_id": project.policy_changes.earliest("pk").pk,
        "webhook_id": project.webhooks.get_or_create(**hook)[0].pk,  # type: ignore[arg-type]
        "user_id": admin.pk,
        "vendor_id": project.vendors.earliest("pk").pk,
        "logbook_id": project.logbooks.get().pk,
        "upload_id": project.labelled_uploads.create(name="keyed").pk,
        "layout_id": saving.save(Layout(project=project, kind="custom"), "Own", {}).pk,
    }
    form = {"revision": 0, "value.total": "1.00", "closure": "unreadable", "note": "Unclear"}
    stamp = submit.stamp_of(item, apply_reviews.entries_of(item))
    form |= {"key": "once", "stamp": stamp, "to": "invoices", "item": item.pk}
    form |= {"review": undone.reviews.latest("pk").pk}
    with ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("a.png", "a")

    def send(method: str, route: str) -> object:
        own = names | {"item_id": undone.pk} if route.endswith("/undo") else names
        address = route.format(**own, number=0 if "/pages/" in route else 1)
        if route.endswith("/grid"):  # its queries do not depend on the kind, which it insists on
            Project.objects.filter(pk=project.pk).update(kind="images")
        if route.endswith("/decisions"):
            response = client.post(address, {"fields": {"total": "1.00"}}, "application/json")
        elif route.startswith("/api") and "/layouts" in route and method in ("POST", "PUT"):
            body = json.dumps({"name": "New", "kind": "custom"})
            response = client.generic(method, address, body, "application/json")
        elif method == "POST":
            data = archive.getvalue() if route.endswith("/archives") else b"a"
            response = client.post(address, form | {"file": SimpleUploadedFile("a.png", data)})
        else:
            response = client.generic(method, address)
        response.getvalue()
        return response.status_code

    for route in PAGES:
        if not LEFT_OUT.search(route):
            method = "POST" if rolled_back(partial(send, "GET", route)) == 405 else "GET"
            yield f"{method} {route}", partial(send, method, route)
    # A deletion removes files, which no rollback brings back.
    timed = (row for row in API if row != WHOLE_PROJECT and not LEFT_OUT.search(row))
    for row in sorted(timed, key=lambda row: (row[0] == "D", row)):
        if row.startswith("DELETE"):
            names["item_id"] = project.items.filter(state="done").latest("pk").pk
        yield row, partial(send, *row.split())
    for address in FURTHER_ADDRESSES:
        yield f"GET {address}", partial(send, "GET", address)


def chores() -> Timed:
    from reviewapp.models import Project
    from reviewapp.services.learning import refitting, retraining
    from reviewapp.services.operations import sweeper
    from reviewapp.services.scoring import routing
    from tests import factories

    project = Project.objects.get(slug="receipts")

    def store_one() -> None:
        factories.make_document(project, intake_options={"file": io.BytesIO(b"new")})

    for chore in sweeper.CHORES:
        if chore is not sweeper.reroute:
            yield f"chore: {chore.__name__}", chore
    yield "chore: is training due?", partial(retraining.has_work, project)
    yield "chore: a refit after answers", partial(refitting.refit, project.pk)
    yield "chore: route 20 waiting items again", partial(routing.reroute, project, 1e-4)
    yield "worker: take in and store one result", store_one


def rolled_back(action: Callable[[], object]) -> object:
    from django.db import transaction

    with transaction.atomic():
        result = action()
        transaction.set_rollback(True)
    return result


def milliseconds(action: Callable[[], object]) -> tuple[float, object]:
    clock = time.monotonic if "REVIEWAPP_DATABASE_URL" in os.environ else time.process_time
    times: list[float] = []
    while len(times) < CALLS and sum(times) < 0.5:
        began = clock()
        result = rolled_back(action)
        times.append(clock() - began)
    return 1000 * statistics.median(times), result


def time_each(timed: Callable[[], Timed], pattern: str) -> None:
    for name, action in timed():
        if re.search(pattern, name):
            took, result = milliseconds(action)
            print(f"{took:>9.0f} ms  {name}  {result if timed is requests else ''}", flush=True)


def run_command(command: str, **settings: str) -> str:
    began = time.monotonic()
    arguments = [sys.executable, "-m", "reviewapp", *command.split()]
    child = subprocess.Popen(arguments, env=os.environ | settings, stdout=DEVNULL, stderr=DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    cpu, seconds = 1000 * (used.ru_utime + used.ru_stime), time.monotonic() - began
    ended = f"exit {os.waitstatus_to_exitcode(status)} after {seconds:.1f} s"
    return f"{cpu:>9.0f} ms  command: {command}  {ended}"


def time_whole(scratch: Path) -> None:
    """All that reads every item."""
    from reviewapp.models import Project
    from reviewapp.services.exporting import downloads, formats, records

    wanted = records.ExportRange(Project.objects.get(slug="receipts"))
    for form in formats.Format:
        began = time.process_time()
        size = sum(map(len, downloads.of_values(wanted, form).chunks))
        took = 1000 * (time.process_time() - began)
        print(f"{took:>9.0f} ms  whole export: {form}  {size / 2**20:.0f} MB", flush=True)
    print(run_command(f"backup {scratch / 'backup'}"), flush=True)
    print(run_command("doctor --all"), flush=True)
    new = {"REVIEWAPP_DATA_DIR": str(scratch / "restored"), "REVIEWAPP_DATABASE_URL": ""}
    print(run_command(f"restore {scratch / 'backup'}", **new), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1_000)
    parser.add_argument("--waiting", type=float, default=0.3, help="the share left to review")
    parser.add_argument("--only", default="", help="a pattern for the names to time")
    parser.add_argument(
        "--whole", type=Path, help="also time exports, and a backup and restore in this new folder"
    )
    options = parser.parse_args()
    os.environ["REVIEWAPP_LOG_LEVEL"] = "CRITICAL"
    synthetic_items.open_scratch_folder(may_be_postgresql=True)
    from reviewapp.models import Item

    if not Item.objects.exists():
        prepare(options.items, options.waiting, all_files=bool(options.whole))
    if options.whole:  # first, while no deletion has removed a file
        time_whole(options.whole)
    for timed in (chores, requests):
        rolled_back(partial(time_each, timed, options.only))
    for command in COMMANDS:
        if re.search(options.only, f"command: {command}"):
            print(run_command(command), flush=True)


if __name__ == "__main__":
    main()
