"""A write lock that is not let go."""

import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from itertools import islice

import psycopg

from reviewapp.management.commands.web import THREADS
from tests import settings
from tests.stack.servers import wait_until

FREEZE = """
import os, signal
from django.db import transaction
with transaction.atomic():
    print("holding", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
"""


def take_lock(app):
    if url := app.environment["REVIEWAPP_DATABASE_URL"]:
        (database := psycopg.connect(url)).execute("SELECT pg_advisory_lock(hashtext('reviewapp'))")
    else:
        (database := sqlite3.connect(app.folder / "reviewapp.sqlite3")).execute("BEGIN IMMEDIATE")
    return closing(database)


def test_reads_are_answered_while_writers_wait_and_a_frozen_process_loses_its_lock(app):
    app.environment["REVIEWAPP_SCORING_LEASE_SECONDS"] = "2"
    assert app.token
    app.start_web()
    writers = 2 * THREADS
    with ThreadPoolExecutor(writers) as pool:
        with take_lock(app):  # by a program that is not ours, which must be left alone
            uploads = [pool.submit(app.upload, "receipts", "a", b"%d" % n) for n in range(writers)]
            refused = list(islice(as_completed(uploads, 45), writers - THREADS // 2))
            assert {each.result().status for each in refused} == {503}
            assert app.get("/healthz") == {"status": "ok"}
            assert app.call("GET", "/projects/receipts/items").status == 200
        assert [each.result().status for each in uploads].count(201) == THREADS // 2

    if not settings.servers:  # PostgreSQL has a timeout of its own
        frozen = app.start_part("frozen", "shell", "-v0", "-c", FREEZE, stdout=subprocess.PIPE)
        assert frozen.running.stdout.readline() == b"holding\n"
        assert app.upload("receipts", "b", b"b").status == 201
        assert wait_until(frozen.running.poll) == -signal.SIGKILL
