"""A real installation under load: waits during a large import, and memory over many items.

OMP_NUM_THREADS=1 python -m benchmarks.load DATA [import] [memory] [--stack servers]
"""

import argparse
import io
import random
import re
import sqlite3
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
from PIL import Image

from benchmarks.support.serving import (
    FOLDERS,
    STACKS,
    running,
    sample,
    send,
    serial,
    wait_for_results,
)
from tests.stack.installation import Installation
from tests.stack.servers import wait_until
from tests.stack.sources import tiny_receipt

BACKLOG = 300_000
CLIENTS = 8
LARGEST_SIDE = 12_200  # 149 megapixels
READ = ("report", "export", "export?format=xlsx", "items")


def megabytes(app: Installation, measure: str = "VmRSS") -> str:
    def of(process: psutil.Process) -> int:
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.findall(rf"{measure}:\s*(\d+)", status)[0]) // 1024

    return ", ".join(f"{name} {sum(map(of, part.family()))}" for name, part in app.parts.items())


def memory(app: Installation, data: Path) -> None:
    """In each 200 items: 5 scans, 5 PDFs, 20 images and 170 small PDFs, with a tenth answered."""

    def answer(item_id: int) -> None:
        sent = {"fields": {"tax": None, "date": "1 May 2024"}, "not_duplicate": True}
        assert app.call("POST", f"/items/{item_id}/decisions", json=sent).status == 200

    scans, pdfs, images = (sample(data, slug, 200) for slug in FOLDERS)
    with ThreadPoolExecutor(CLIENTS) as clients:
        for step in range(1, 11):
            batch = [("receipts", scans.pop()) for _ in range(5)]
            batch += [("invoices", pdfs.pop()) for _ in range(5)]
            batch += [("elog", images.pop()) for _ in range(20)]
            batch += [("receipts", tiny_receipt(next(serial))) for _ in range(170)]
            ids = list(clients.map(lambda sent: send(app, *sent), batch))
            wait_for_results(app)
            list(clients.map(answer, ids[-20:]))
            list(clients.map(lambda path: app.call("GET", f"/projects/receipts/{path}"), READ))
            print(f"MB after {200 * step:>5} items: {megabytes(app)}", flush=True)
    page = Image.open(io.BytesIO(scans[0])).convert("1").resize((LARGEST_SIDE, LARGEST_SIDE))
    page.convert("RGBA").save(largest := io.BytesIO(), "PNG", compress_level=1)
    for slug in ("receipts", "elog"):
        send(app, slug, largest.getvalue())
    wait_for_results(app)
    print(f"MB at the peak, with two of the largest pictures: {megabytes(app, 'VmHWM')}")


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
        fields = {name: field["value"] for name, field in result.items()}
        answers = {"fields": fields, "not_duplicate": True}
        for _ in range(10):
            time.sleep(random.random() / 10)
            began = time.monotonic()
            assert app.call("POST", f"{path}/decisions", json=answers).status == 200
            answering.append(1000 * (time.monotonic() - began))
    print(f"An answer took {statistics.median(answering):.0f} ms, at most {max(answering):.0f} ms")
    assert not app.count("failed"), "The worker ran out of real images."


PARTS = {"import": during_import, "memory": memory}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds receipts-sroie, invoices and elog")
    parser.add_argument("parts", nargs="+", choices=PARTS, help="import needs the embedded stack")
    parser.add_argument("--stack", choices=STACKS, default="embedded")
    options = parser.parse_args()
    for part in options.parts:
        with running(options.stack, options.data) as app:
            PARTS[part](app, options.data)


if __name__ == "__main__":
    main()
