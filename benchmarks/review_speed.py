"""Time the review screen on a queue of 100,000 receipts, with the real server and Chromium.

    REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.review_speed [--pictures FOLDER]
        [--label-studio PROGRAM]

The data folder is filled on the first run. Label Studio, if it is given, serves the same number of
receipts, and the two take the requests in turns. Linux only, for the servers' CPU clocks.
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
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Page, sync_playwright

from benchmarks.support import label_studio, synthetic_items

REVIEW = "/projects/receipts/review?order=doubtful"
QUEUE = "/projects/receipts/queue?order=doubtful"
READING_MS = 700  # between key presses, as if the reviewer were reading
PICTURES = 40
TURN = 10  # requests to one server, before the other gets as many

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
        self.url = url
        self.clock = (~pid << 3) | 2  # as clock_getcpuclockid makes it, which Python lacks

    def cpu_ms(self) -> float:
        return 1000 * time.clock_gettime(self.clock)

    def cost_of(self, work: Callable[[], object]) -> float:
        before = self.cpu_ms()
        work()
        time.sleep(0.01)  # for what the server does after its last byte
        return self.cpu_ms() - before


class Reviewer:
    """Sends what the screen sends when its values are accepted."""

    def __init__(self, context: BrowserContext, server: Server) -> None:
        token = next(each["value"] for each in context.cookies() if each["name"] == "csrftoken")
        self.headers = {"HX-Request": "true", "X-CSRFToken": token}
        self.http, self.url = context.request, server.url
        self.reply = self.http.get(self.url + REVIEW, headers=self.headers)

    def submit_and_next(self) -> None:
        from tests.web.review.screens import ScreenParser

        screen = ScreenParser(self.reply.text())
        self.reply = self.http.post(
            f"{self.url}/items/{screen.item}/answer?order=doubtful",
            form={**screen.form, "seconds": "3"},
            headers=self.headers,
            fail_on_status_code=True,
        )

    def sorted_list(self) -> None:
        self.http.get(self.url + QUEUE, fail_on_status_code=True)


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


def in_turns(sides: dict[str, tuple[Server, Any]], action: str, calls: int) -> dict[str, Any]:
    costs: dict[str, list[float]] = {name: [] for name in sides}
    for start in range(0, calls + 1, TURN):
        for name, (server, reviewer) in sides.items():
            count = min(TURN, calls + 1 - start)
            costs[name] += [server.cost_of(getattr(reviewer, action)) for _ in range(count)]
    return {name: summary(samples) for name, samples in costs.items()}


def measure(calls: int, peer: Path | None) -> dict[str, Any]:
    from django.conf import settings
    from django.test import Client

    from reviewapp.models import Item, User

    client, items = Client(), Item.objects.count()
    client.force_login(User.objects.get(username="reviewer1"))
    with serving() as server, sync_playwright() as playwright, ExitStack() as cleanup:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(viewport={"width": 1440, "height": 900})
        session = client.cookies["sessionid"].value
        context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
        page = context.new_page()
        figures: dict[str, Any] = {
            "cold_page": cold_page(page, server),
            "key_to_next_item": key_to_next_item(page, server, calls),
        }
        page.close()
        sides: dict[str, tuple[Server, Any]] = {"reviewapp": (server, Reviewer(context, server))}
        if peer:
            folder = settings.DATA_DIR / "label-studio"
            other = cleanup.enter_context(label_studio.running(peer, folder, items))
            sides["Label Studio"] = Server(other.pid, other.url), other
        for action in ("submit_and_next", "sorted_list"):
            figures[f"{action}_cpu_ms"] = in_turns(sides, action, calls)
    waiting = Item.objects.filter(state="review").count()
    return {"still_waiting": waiting, **figures, "load_average": round(os.getloadavg()[0], 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--calls", type=int, default=30)
    parser.add_argument("--pictures", type=Path, default=Path("fixtures/samples/receipts"))
    parser.add_argument("--label-studio", type=Path, help="its program, installed elsewhere")
    arguments = parser.parse_args()
    synthetic_items.open_scratch_folder()
    from reviewapp.models import Item
    from reviewapp.services.intake import uploads

    if not Item.objects.exists():
        pictures = list(uploads.files_under(arguments.pictures))[:PICTURES]
        synthetic_items.fill(arguments.items, 1, pictures)
        synthetic_items.copy_search_rows()
    print(json.dumps(measure(arguments.calls, arguments.label_studio), indent=1))


if __name__ == "__main__":
    main()
