"""Time the review screen on a queue of 100,000 receipts, with the real server and Chromium.

    REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.review_speed [--pictures FOLDER]

The data folder is filled on the first run. Linux only: the server's CPU time is read from /proc.
"""

import argparse
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Page, sync_playwright

from benchmarks.support import synthetic_items

REVIEW = "/projects/receipts/review?order=doubtful"
QUEUE = "/projects/receipts/queue?order=doubtful"
READING_MS = 700  # between key presses, as if the reviewer were reading
PICTURES = 40

# Resolves one frame after the frame in which another item's fields and page are laid out.
WATCH = """() => {
  const item = () => document.querySelector(".item-view").dataset.item;
  const before = item();
  window.shown = new Promise((resolve, reject) => addEventListener("keydown", ({ timeStamp }) => {
    setTimeout(() => reject(new Error(`No next item: ${document.body.innerText}`)), 30_000);
    const look = () => {
      const image = document.querySelector(".viewer img");
      const ready = item() !== before && image.complete && image.naturalWidth && image.offsetWidth
        && document.querySelector(".field.active").offsetHeight;
      requestAnimationFrame(ready ? () => resolve(performance.now() - timeStamp) : look);
    };
    requestAnimationFrame(look);
  }, { capture: true, once: true }));
}"""


class Server:
    def __init__(self, pid: int, url: str) -> None:
        self.threads, self.url = Path(f"/proc/{pid}/task"), url

    def cpu_ms(self) -> float:
        times = (path.read_text().split()[0] for path in self.threads.glob("*/schedstat"))
        return sum(map(int, times)) / 1e6

    def cost_of(self, request: Callable[[], Any]) -> tuple[float, Any]:
        before, reply = self.cpu_ms(), request()
        if reply.status != 200:
            sys.exit(f"{reply.url} answered {reply.status}: {reply.text()[:300]}")
        time.sleep(0.01)  # for what the server does after its last byte
        return self.cpu_ms() - before, reply


@contextmanager
def serving() -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "reviewapp", "web", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout and process.stdout.readline(), "The server did not start."
            yield Server(process.pid, f"http://127.0.0.1:{port}")
        finally:
            process.terminate()


def summary(samples: list[float]) -> dict[str, float]:
    """The first sample warms the server up, and is left out."""
    median, high = statistics.median(samples[1:]), statistics.quantiles(samples[1:], n=20)[-1]
    return {"median": round(median, 1), "p95": round(high, 1)}


def cold_page(page: Page, server: Server) -> dict[str, int]:
    page.goto(server.url + REVIEW, wait_until="networkidle")
    sizes = page.evaluate("""["navigation", "resource"]
        .flatMap((type) => performance.getEntriesByType(type))
        .filter(({ name }) => !name.includes("/pages/")).map((each) => each.transferSize)""")
    return {"requests": len(sizes), "bytes": sum(sizes)}


def key_to_next_item(page: Page, server: Server, calls: int) -> dict[str, Any]:
    waits, costs = [], []
    for _ in range(calls + 1):
        page.evaluate(WATCH)
        before = server.cpu_ms()
        page.keyboard.press("Enter")
        waits.append(page.evaluate("window.shown"))
        page.wait_for_timeout(READING_MS)
        costs.append(server.cpu_ms() - before)
    return {"wall_ms": summary(waits), "server_cpu_ms_with_images": summary(costs)}


def submit_plus_next(context: BrowserContext, server: Server, calls: int) -> dict[str, float]:
    from tests.web.review.screens import ScreenParser

    token = next(each["value"] for each in context.cookies() if each["name"] == "csrftoken")
    headers = {"HX-Request": "true", "X-CSRFToken": token}
    reply, costs = context.request.get(server.url + REVIEW, headers=headers), []
    for _ in range(calls + 1):
        screen = ScreenParser(reply.text())
        url = f"{server.url}/items/{screen.item}/answer?order=doubtful"
        form = screen.form | {"seconds": "3"}
        cost, reply = server.cost_of(partial(context.request.post, url, form=form, headers=headers))
        costs.append(cost)
    return summary(costs)


def listing(context: BrowserContext, server: Server, path: str, calls: int) -> dict[str, float]:
    fetch = partial(context.request.get, server.url + path)
    return summary([server.cost_of(fetch)[0] for _ in range(calls + 1)])


def measure(calls: int) -> dict[str, Any]:
    from django.test import Client

    from reviewapp.models import Item, User

    client = Client()
    client.force_login(User.objects.get(username="reviewer1"))
    with serving() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(viewport={"width": 1440, "height": 900})
        session = client.cookies["sessionid"].value
        context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
        page = context.new_page()
        figures = {
            "cold_page": cold_page(page, server),
            "key_to_next_item": key_to_next_item(page, server, calls),
            "submit_plus_next_cpu_ms": submit_plus_next(context, server, calls),
            "sorted_list_cpu_ms": listing(context, server, QUEUE, calls),
            "oldest_first_list_cpu_ms": listing(context, server, QUEUE + "&order=oldest", 3),
        }
    waiting = Item.objects.filter(state="review").count()
    return {"still_waiting": waiting, **figures, "load_average": round(os.getloadavg()[0], 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--calls", type=int, default=30)
    parser.add_argument("--pictures", type=Path, default=Path("fixtures/samples/receipts"))
    arguments = parser.parse_args()
    synthetic_items.open_scratch_folder()
    from reviewapp.models import Item
    from reviewapp.services.intake import uploads

    if not Item.objects.exists():
        pictures = list(uploads.files_under(arguments.pictures))[:PICTURES]
        synthetic_items.fill(arguments.items, 1, pictures)
        synthetic_items.copy_search_rows()
    print(json.dumps(measure(arguments.calls), indent=1))


if __name__ == "__main__":
    main()
