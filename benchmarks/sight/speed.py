"""Time searches by sight on a running installation with many images.

    python -m benchmarks.sight.speed DATA --stack embedded|servers [--images 300000]

The images' embeddings are copies of those of `elog`. CPU time is that of the web server, the search
worker, and PostgreSQL and Redis if they are used.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import urllib3
from platformdirs import user_cache_path

from benchmarks.images import load_images
from benchmarks.support import serving, synthetic_items
from tests.stack.installation import Installation
from tests.stack.servers import Process, Servers, wait_until

CALLS, BACKLOG = 5, 150
serial = count()  # makes each description a new one
SEARCHES = (
    "looks=oscilloscope+trace+{}",
    "like=1000",
    "looks=oscilloscope+trace+{}&label=Application",
    "like=1000&label=Drawing&date_from=2020-01-01&date_to=2020-12-31",
)


def fill(images: int, embeddings: np.ndarray) -> str:
    """Returns an admin's session key."""
    synthetic_items.open_scratch_folder(may_be_postgresql=True)
    from django.db import connection, transaction
    from django.test import Client

    from benchmarks.support import search_rows
    from reviewapp.models import Reading, User
    from reviewapp.services.operations.table_dump import column_names

    search_rows.fill(images, 1)
    Reading.objects.update(embedding=None)
    names, own = column_names(Reading), {"item_id": "item.id", "embedding": "vector"}
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("CREATE TEMPORARY TABLE vectors (number bigint PRIMARY KEY, vector bytea)")
        rows = [(number, each.tobytes()) for number, each in enumerate(embeddings)]
        cursor.executemany("INSERT INTO vectors VALUES (%s, %s)", rows)
        cursor.execute(
            f"""INSERT INTO reviewapp_reading ({", ".join(names)})
            SELECT {", ".join(own.get(name, f"reading.{name}") for name in names)}
            FROM reviewapp_reading reading, reviewapp_item item, vectors
            WHERE reading.item_id = 1 AND item.id > 2 AND number = item.id % {len(rows)}"""
        )
    (client := Client()).force_login(User.objects.get(username="admin"))
    connection.close()
    return client.cookies["sessionid"].value


def cpu_seconds(parts: list[Process]) -> float:
    return sum(sum(each.cpu_times()[:4]) for part in parts for each in part.family())


def median_of(action: Callable[[], Any], clock: Callable[[], float]) -> str:
    times = []
    for _ in range(CALLS):
        began = clock()
        action()
        times.append(clock() - began)
    return f"{statistics.median(times):.2f}"


def measure(app: Installation, session: str, data: Path, servers: list[Process]) -> None:
    def page(search: str) -> str:
        address = f"{app.url}/projects/elog/browse?{search.format(next(serial))}"
        headers = {"Cookie": f"sessionid={session}"}
        return urllib3.request("GET", address, headers=headers, timeout=60).data.decode()

    def find(search: str) -> None:
        assert (text := page(search)).count('class="picture"') == 48, text

    web = app.start_web(stdout=DEVNULL)
    worker = app.start_part("search", "work", "--queues", "search")
    parts = [web, worker, *servers]
    began = cpu_seconds(parts)
    while "Closest to" not in (text := page(SEARCHES[1])) or "only just started" in text:
        time.sleep(15)
    print(f"Start and load: {cpu_seconds(parts) - began:.0f} CPU seconds")
    find(SEARCHES[0])
    alone = [median_of(partial(find, s), lambda: cpu_seconds(parts)) for s in SEARCHES]

    for file in serving.sample(data, "elog", BACKLOG):
        serving.send(app, "elog", file, bulk="true")
    app.start_part("worker", "work", "--queues", "documents,images")
    wait_until(
        lambda: app.query("SELECT 1 FROM reviewapp_prediction WHERE item_id > 2 LIMIT 1"), 600
    )
    print(f"CPU seconds; seconds by the clock during a backlog, at load {os.getloadavg()[0]:.1f}")
    for search, cpu in zip(SEARCHES, alone, strict=True):
        print(cpu, median_of(partial(find, search), time.monotonic), search)
    assert app.count("queued"), "the backlog ran out"
    for name, part in (("Web server", web), ("Search worker", worker)):
        print(f"{name}: {max(each.memory_info().rss for each in part.family()) / 2**20:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stack", choices=serving.STACKS, default="embedded")
    parser.add_argument("--images", type=int, default=300_000)
    options = parser.parse_args()
    elog = load_images(options.data / "elog", user_cache_path("reviewapp") / "images", False)
    with ExitStack() as cleanup:
        if servers := Servers(durable=False) if options.stack == "servers" else None:
            cleanup.callback(servers.stop)
        app = Installation(Path(cleanup.enter_context(TemporaryDirectory())), servers)
        cleanup.callback(app.stop)
        del app.environment["REVIEWAPP_SCORING_LEASE_SECONDS"]
        os.environ |= app.environment
        session = fill(options.images, elog.embeddings)
        used = [servers.processes[name] for name in ("postgresql", "redis")] if servers else []
        measure(app, session, options.data, used)


if __name__ == "__main__":
    main()
