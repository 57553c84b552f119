"""Time Browse's filters, counts and word searches on large projects.

    REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.browse --images 300000 --documents 1000000

To time PostgreSQL, also set REVIEWAPP_DATABASE_URL to an empty database on this machine, as a
superuser and with no pooler. One that is already filled is used as it is. Requests pass through all
of Django, in this process. Times are CPU milliseconds, of this process and of its PostgreSQL
backend together.
"""

import argparse
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.support import synthetic_items

CALLS = 3
IMAGES, DOCUMENTS = "/projects/elog", "/projects/receipts"
SEARCHES = {
    IMAGES: [
        "",
        "label=Application",
        "label=Plot&label=Application",
        "label=Undefined",
        "q=Plot+Application",
        "q=word1",
        "q=word900",
        "q=nowhere",
        "label=Plot&date_from=2020-01-01&date_to=2020-12-31",
        "label=Plot&source=logbook1/&status=waiting&q=word2",
    ],
    DOCUMENTS: [
        "",
        "q=total",
        "q=total+word1+word2",
        "q=word9000",
        "q=ref200000",
        "q=518,99",
        "q=15+March+2024",
        "q=nowhere",
        "q=tota",
        "vendor=Shop+1",
        "vendor=Shop+150",
        "amount_from=100",
        "amount_from=50&amount_to=50.50",
        "date_from=2024-03-01&date_to=2024-03-31",
        "date_from=2019-01-01&date_to=2022-12-31",
        "q=total&vendor=Shop+1&amount_from=20&amount_to=500&date_from=2020-01-01&source=inbox1/",
    ],
}
QUEUE = [f"{DOCUMENTS}/queue?view=all&search={word}" for word in ("total", "ref200000", "nowhere")]


def cpu_clock() -> Callable[[], float]:
    from django.db import connection

    if connection.vendor == "sqlite":
        return time.process_time
    backend = connection.cursor().execute("SELECT pg_backend_pid()").fetchone()[0]
    nanoseconds = Path(f"/proc/{backend}/schedstat")
    return lambda: time.process_time() + int(nanoseconds.read_text().split()[0]) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=300_000)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--only", default="", help="a pattern for the searches to time")
    options = parser.parse_args()
    synthetic_items.open_scratch_folder(may_be_postgresql=True)
    from django.test import Client

    from benchmarks.support import search_rows
    from reviewapp.models import Item, User
    from reviewapp.services.accounts import tokens

    if not Item.objects.exists():
        search_rows.fill(options.images, options.documents)
    admin, clock = User.objects.get(username="admin"), cpu_clock()
    headers = {"Host": "localhost", "Authorization": f"Bearer {tokens.create(admin)}"}
    client: Any = Client(headers=headers)
    client.force_login(admin)

    def milliseconds(address: str) -> tuple[int, str]:
        first = client.get(address)
        assert first.status_code == 200, first.text
        search_rows.add_entries(re.findall(r'(?:/items/|"id": )(\d+)', first.text))
        times = []
        for _ in range(CALLS):
            began = clock()
            client.get(address)
            times.append(clock() - began)
        return round(1000 * statistics.median(times)), first.text

    print(" page  next   API  matches")
    for project, searches in SEARCHES.items():
        for search in (each for each in searches if re.search(options.only, f"{project}?{each}")):
            page, text = milliseconds(f"{project}/browse?{search}")
            before = re.findall(r"before=\d+", text)
            later = milliseconds(f"{project}/browse?{search}&{before[0]}")[0] if before else "-"
            api, _ = milliseconds(f"/api{project}/items?limit=48&{search}")
            total = re.findall(r'id="total">([^<]+)', text)[0]
            print(f"{page:>5} {later:>5} {api:>5}  {total:<26} {search}", flush=True)
    for address in (each for each in QUEUE if re.search(options.only, each)):
        print(f"{milliseconds(address)[0]:>5}  {address}", flush=True)


if __name__ == "__main__":
    main()
