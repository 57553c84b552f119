"""Time a refit on about 100,000 decisions, and a reviewer's submits while it runs.

REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.refit_speed
"""

import multiprocessing
import os
import statistics
import time
from collections.abc import Callable

import django

from benchmarks.support import synthetic_items

ITEMS = 120_000


def timed(label: str, action: Callable[[], object]) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    print(
        f"{label}: {time.process_time() - cpu:.2f} s CPU, {time.perf_counter() - wall:.2f} s wall"
    )


def submit_while(label: str, going_on: Callable[[int], bool]) -> None:
    from reviewapp.models import Item, User
    from tests.factories import answer

    user, waits = User.objects.get(username="admin"), list[float]()
    for item in Item.objects.filter(project__slug="receipts", state="review").order_by("-id")[:500]:
        if not going_on(len(waits)):
            break
        start = time.perf_counter()
        answer(item, user)
        waits.append(1000 * (time.perf_counter() - start))
        time.sleep(0.05)
    median, worst = statistics.median(waits), max(waits)
    print(f"Submit {label}: median {median:.0f} ms, worst {worst:.0f} ms, of {len(waits)}")


def main() -> None:
    if "REVIEWAPP_DATA_DIR" not in os.environ:
        raise SystemExit("Set REVIEWAPP_DATA_DIR to a scratch folder.")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.project.settings")
    django.setup()
    from django.db import connection

    from reviewapp.models import Decision, Project
    from reviewapp.services.learning import refitting
    from reviewapp.services.operations import setup
    from reviewapp.services.scoring import routing

    setup.prepare()
    if not Decision.objects.exists():
        synthetic_items.fill(ITEMS, waiting=0.1)
    project = Project.objects.get(slug="receipts")
    project.calibrations.all().delete()
    print(f"{Decision.objects.count():,} decisions")
    submit_while("alone", lambda count: count < 50)

    def learn() -> None:
        timed("Whole refit", lambda: refitting.refit(project.pk))
        timed("Certifying again", lambda: refitting.recertify(project.pk))
        print(f"Routed again in 5 s: {routing.reroute(project, seconds=5):,} items")

    connection.close()
    sweeper = multiprocessing.get_context("fork").Process(target=learn)
    sweeper.start()
    submit_while("during those", lambda count: sweeper.is_alive())


if __name__ == "__main__":
    main()
