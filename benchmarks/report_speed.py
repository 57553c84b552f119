"""Time the report and the exports on a large project.

    REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.report_speed --items 100000

Requests pass through all of Django, in this process. Times are CPU seconds, and memory is read
from /proc, so this needs Linux. A folder that is already filled is used as it is.
"""

import argparse
import re
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.support import synthetic_items

REPORTS = {
    "Report page": "/projects/receipts/report",
    "Whole report, by day": "/projects/receipts/report?view=all&by=day",
    "Report as JSON": "/api/projects/receipts/report",
    "Export page": "/projects/receipts/export",
}
CALLS = 5


def megabytes(name: str) -> float:
    found = re.findall(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())
    return int(found[0]) / 1024


def measure(action: Callable[[], Any]) -> tuple[float, float, Any]:
    """CPU seconds, the most memory taken beyond what was held before, and the action's result."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    held, began = megabytes("VmRSS"), time.process_time()
    result = action()
    return time.process_time() - began, megabytes("VmHWM") - held, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--formats", nargs="*", default=["csv", "jsonl", "xlsx"])
    arguments = parser.parse_args()
    synthetic_items.open_scratch_folder()

    from django.test import Client

    from reviewapp.models import Item, ItemFacts, User
    from reviewapp.services.accounts import tokens
    from reviewapp.services.reporting import tallying

    if not Item.objects.exists():
        synthetic_items.fill(arguments.items, waiting=0)
    if not ItemFacts.objects.exists():
        seconds, _, _ = measure(lambda: tallying.catch_up(seconds=3600))
        print(f"Counting each item, in the sweeper: {seconds / Item.objects.count() * 1000:.2f} ms")
    admin = User.objects.get(username="admin")
    client = Client(
        headers={"Host": "localhost", "Authorization": f"Bearer {tokens.create(admin)}"}
    )
    client.force_login(admin)

    def fetch(address: str) -> int:
        response: Any = client.get(address)
        assert response.status_code == 200, address
        return sum(map(len, response))

    print(f"{Item.objects.count():,} items")
    for title, address in REPORTS.items():
        first, *later = (measure(partial(fetch, address))[0] for _ in range(CALLS + 1))
        print(f"{title}: {statistics.median(later):.3f} s (the first time, {first:.3f} s)")
    for form in arguments.formats:
        seconds, grown, size = measure(
            partial(fetch, f"/api/projects/receipts/export?format={form}")
        )
        print(f"Export as {form}: {seconds:.1f} s, {size / 2**20:.0f} MB, memory +{grown:.0f} MB")
    seconds, _, closed = measure(lambda: client.post("/api/projects/receipts/batches").json())
    print(f"Closing a batch of {closed.get('item_count', 0):,}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
