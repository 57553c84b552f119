"""A real installation, from upload to stored result, beside the bare models at equal threads.

OMP_NUM_THREADS=1 python -m benchmarks.queue_speed DATA [rate] [import] [memory] [--stack servers]
"""

import argparse
import itertools
import random
import sqlite3
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.splits import rows, share
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.schema.engine import Content
from tests.ops.faults import tiny_receipt
from tests.stack.installation import Installation
from tests.stack.servers import Servers, wait_until
from worker import engine

# For each project: its folder in DATA, and how many files a rate is taken over.
SETS = {"receipts": ("receipts-sroie", 24), "invoices": ("invoices", 24), "elog": ("elog", 96)}
BACKLOG = 300_000
serial = itertools.count()


def sample(data: Path, slug: str, count: int) -> list[bytes]:
    folder = data / SETS[slug][0]
    names = sorted((row["file"] for row in rows(folder / "labels.csv")), key=lambda n: share(n, ""))
    return [(folder / name).read_bytes() for name in (names * count)[:count]]


@contextmanager
def running(stack: str, data: Path) -> Iterator[Installation]:
    """With every model loaded."""
    with ExitStack() as cleanup:
        if servers := Servers() if stack == "servers" else None:
            cleanup.callback(servers.stop)
        app = Installation(Path(cleanup.enter_context(TemporaryDirectory())), servers)
        cleanup.callback(app.stop)
        del app.environment["REVIEWAPP_SCORING_LEASE_SECONDS"]
        app.start_web()
        app.start_part("worker", "work", "--queues", "documents,images")
        app.start_part("sweeper", "sweep")
        for slug in SETS:
            through_queue(app, slug, sample(data, slug, 2))
        yield app


def send(app: Installation, slug: str, file: bytes, **more: str) -> int:
    """Bytes after a file's end make it a new item, and change nothing that is read."""
    return app.upload(slug, "file", file + b"\n%%%d" % next(serial), **more).json()["id"]


def wait_for_results(app: Installation) -> None:
    unread = "SELECT id FROM reviewapp_item WHERE state IN ('queued', 'scoring') LIMIT 1"
    wait_until(lambda: not app.query(unread), 900)


def through_queue(app: Installation, slug: str, files: list[bytes]) -> None:
    for file in files:
        send(app, slug, file)
    wait_for_results(app)


def bare(slug: str, files: list[bytes]) -> None:
    _, kind, fields = BUILTIN_PROJECTS[slug]
    size = engine.batch_size(kind)
    for start in range(0, len(files), size):
        for content in engine.read(kind, files[start : start + size], previews=False):
            if isinstance(content, Content):
                engine.predict(content, fields, None)


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def rate(app: Installation, data: Path) -> None:
    worker = app.parts["worker"].family()
    everything = [process for part in app.parts.values() for process in part.family()]
    print("Files a second: bare, queued, their ratio, and that by the worker's and by all CPU time")
    for slug, (_, count) in SETS.items():
        files = sample(data, slug, count)
        bare(slug, files[:2])
        began, used = time.monotonic(), time.process_time()
        bare(slug, files)
        bare_wall, bare_cpu = time.monotonic() - began, time.process_time() - used
        began, own, used = time.monotonic(), cpu_seconds(worker), cpu_seconds(everything)
        through_queue(app, slug, files)
        wall = time.monotonic() - began
        spent = (cpu_seconds(worker) - own, cpu_seconds(everything) - used)
        ratios = [bare_wall / wall, *(bare_cpu / each for each in spent)]
        print(f"  {slug:<9}{count / bare_wall:>6.2f}{count / wall:>6.2f}", end="")
        print(*(f"{ratio:>6.0%}" for ratio in ratios), flush=True)


def memory(app: Installation, data: Path) -> None:
    """In each 200 items: 5 scans, 5 PDFs, 20 images and 170 small PDFs, with a tenth answered."""
    scans, pdfs, images = (sample(data, slug, 200) for slug in SETS)
    for step in range(10):
        batch = [("receipts", scans.pop()) for _ in range(5)]
        batch += [("invoices", pdfs.pop()) for _ in range(5)]
        batch += [("elog", images.pop()) for _ in range(20)]
        batch += [("receipts", tiny_receipt(next(serial))) for _ in range(170)]
        ids = [send(app, slug, file) for slug, file in batch]
        wait_for_results(app)
        for item_id in ids[-20:]:
            app.call("POST", f"/items/{item_id}/decisions", json={"fields": {"tax": None}})
        for path in ("report", "export", "items"):
            app.call("GET", f"/projects/receipts/{path}")
        sizes = {
            name: sum(process.memory_info().rss for process in part.family()) / 2**20
            for name, part in app.parts.items()
        }
        print(f"MB after {200 * (step + 1):>5} items:", *(f"{n} {s:.0f}" for n, s in sizes.items()))


def during_import(app: Installation, data: Path) -> None:
    """The worker reads 200 real images meanwhile. Behind them wait rows that have no files."""
    images = sample(data, "elog", 200)
    ids = [send(app, "elog", file, bulk="true") for file in images]
    with closing(sqlite3.connect(app.folder / "reviewapp.sqlite3", timeout=60)) as db, db:
        names = [row[1] for row in db.execute("PRAGMA table_info(reviewapp_item)")][1:]
        changed = {"sha256": "hex(randomblob(32))", "turn": "3", "state": "'queued'"}
        db.execute(f"""
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {BACKLOG})
            INSERT INTO reviewapp_item ({", ".join(names)})
            SELECT {", ".join(changed.get(name, name) for name in names)}
            FROM n, reviewapp_item WHERE id = {ids[-1]}""")
    answering = []
    for slug, file in [("elog", images[0]), ("invoices", tiny_receipt(0))] * 3:
        time.sleep(random.random())
        began, path = time.monotonic(), f"/items/{send(app, slug, file)}"
        result = wait_until(lambda path=path: app.call("GET", path).json()["fields"])
        print(f"A single upload to {slug} was read after {time.monotonic() - began:.1f} s")
        answers = {"fields": {name: field["value"] for name, field in result.items()}}
        for _ in range(10):
            time.sleep(random.random() / 10)
            began = time.monotonic()
            assert app.call("POST", f"{path}/decisions", json=answers).status == 200
            answering.append(1000 * (time.monotonic() - began))
    print(f"An answer took {statistics.median(answering):.0f} ms, at most {max(answering):.0f} ms")
    assert not app.count("failed"), "The worker ran out of real images."


PARTS = {"rate": rate, "import": during_import, "memory": memory}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds receipts-sroie, invoices and elog")
    parser.add_argument("parts", nargs="+", choices=PARTS, help="import needs the embedded stack")
    parser.add_argument("--stack", choices=["embedded", "servers"], default="embedded")
    options = parser.parse_args()
    for part in options.parts:
        with running(options.stack, options.data) as app:
            PARTS[part](app, options.data)


if __name__ == "__main__":
    main()
