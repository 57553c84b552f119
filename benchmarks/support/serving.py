"""A real installation with its models loaded, and real files to send to it."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

from benchmarks.support.splits import rows, share
from tests.stack.installation import Installation
from tests.stack.servers import Servers, wait_until

FOLDERS = {"receipts": "receipts-sroie", "invoices": "invoices", "elog": "elog"}
STACKS = ("embedded", "servers")
serial = itertools.count()


def sample(data: Path, slug: str, count: int) -> list[bytes]:
    """A small set is gone through more than once."""
    folder = data / FOLDERS[slug]
    names = sorted((row["file"] for row in rows(folder / "labels.csv")), key=lambda n: share(n, ""))
    return [(folder / name).read_bytes() for name in (names * count)[:count]]


@contextmanager
def running(stack: str, data: Path) -> Iterator[Installation]:
    with ExitStack() as cleanup:
        if servers := Servers() if stack == "servers" else None:
            cleanup.callback(servers.stop)
        app = Installation(Path(cleanup.enter_context(TemporaryDirectory())), servers)
        cleanup.callback(app.stop)
        del app.environment["REVIEWAPP_SCORING_LEASE_SECONDS"]
        assert app.token  # which makes the tables first, as `up` does
        app.start_web(stdout=DEVNULL)
        app.start_part("worker", "work", "--queues", "documents,images")
        app.start_part("sweeper", "sweep")
        for slug in FOLDERS:
            through_queue(app, slug, sample(data, slug, 2))
        yield app


def send(app: Installation, slug: str, file: bytes, **more: str) -> int:
    """Bytes after a file's end make it a new item, and change nothing that is read."""
    return app.upload(slug, "file", file + b"\n%%%d" % next(serial), **more).json()["id"]


def wait_for_results(app: Installation) -> None:
    unread = "SELECT id FROM reviewapp_item WHERE state IN ('queued', 'scoring') LIMIT 1"
    wait_until(lambda: not app.query(unread), 900)
    assert not app.count("failed")


def through_queue(app: Installation, slug: str, files: list[bytes]) -> None:
    for file in files:
        send(app, slug, file)
    wait_for_results(app)
