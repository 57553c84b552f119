"""CPU time to store images whose model costs nothing, and to route a backlog again.

REVIEWAPP_DATA_DIR=NEW_FOLDER python -m benchmarks.throughput images --items 2000
REVIEWAPP_DATA_DIR=NEW_FOLDER python -m benchmarks.throughput routing --items 20000
"""

import argparse
import gc
import io
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.support import synthetic_items

FILE_BYTES, PREVIEW_BYTES = 100_000, 50_000
BACKLOG = 300_000
# A certificate is set by hand for each target, since the synthetic receipts have too few audits.
BUDGETS = {0.05: 0.05, 0.1: 0.1, 0.3: 0.3, 0.5: 5.0}


class FreeModel:
    """Gives results of the real sizes, in a GPU's batches, with no work."""

    def __init__(self) -> None:
        from reviewapp.schema.engine import Content
        from reviewapp.schema.readings import DocumentText, Preview

        chance = np.random.default_rng(0)
        preview = Preview(chance.bytes(PREVIEW_BYTES), "image/webp", 800, 600)
        pixels = chance.integers(256, size=(64, 64, 3), dtype=np.uint8)
        self.content = Content(
            DocumentText([], [(800, 600)]), chance.random(768), [preview], pixels
        )
        self.scores = iter(chance.beta(0.1, 0.3, (10**6, 1)))
        self.members = chance.uniform(0.95, 1, 100)

    def batch_size(self, kind: str) -> int:
        return 64

    def read(self, kind: str, files: Sequence[bytes], *options: bool) -> list[Any]:
        return [self.content] * len(files)

    def predict(self, content: Any, fields: Sequence[Any], weights: Any) -> dict[str, Any]:
        return {field.name: next(self.scores) * self.members for field in fields}


def images(count: int) -> None:
    from reviewapp.models import Project
    from reviewapp.schema.fields import Kind
    from reviewapp.services.intake import uploads
    from reviewapp.services.scoring import pipeline
    from tests.factories import accept_by_hand

    project, engine = Project.objects.get(slug="elog"), FreeModel()
    accept_by_hand(project)
    for number in range(count):
        file = io.BytesIO(b"%d" % number + bytes(FILE_BYTES))
        uploads.add_file(project, f"image-{number}.png", file, bulk=True)
    used, began = time.process_time(), time.monotonic()
    while project.items.filter(state="queued").exists():
        pipeline.score_waiting(engine, Kind.IMAGES)  # type: ignore[arg-type]
    cpu, seconds = time.process_time() - used, time.monotonic() - began
    assert project.items.filter(state__in=["review", "done"]).count() == count
    print(f"{count:,} images: {count / seconds:.0f} a second, {count / cpu:.0f} a CPU second")


def routing(count: int) -> None:
    from django.db import connection

    from reviewapp.models import Project
    from reviewapp.services.learning import policy
    from reviewapp.services.projects import live_versions
    from reviewapp.services.scoring.routing import reroute

    project = Project.objects.get(slug="receipts")
    if not project.items.exists():
        synthetic_items.fill(count, waiting=1)
        synthetic_items.copy_search_rows()
    for field in project.fields.all():
        policy.change(field, None, {"manual_threshold": None})
    live = live_versions.live(project)
    project.items.update(calibration_number=live_versions.calibration_of(live).number)
    limits = dict.fromkeys(project.fields.values_list("name", flat=True), 1)
    waiting = project.items.filter(state="review")
    for target, budget in BUDGETS.items():
        policy.change(project, None, {"target_error": target})
        calibration = live_versions.calibration_of(live)
        calibration.certificate |= {"budget": budget, "field_limits": limits}
        calibration.save()
        before, written = waiting.count(), connection.connection.total_changes
        began = time.process_time()
        routed = reroute(project, seconds=10**6)
        seconds = time.process_time() - began
        print(
            f"Budget {budget}: {routed:,} items in {seconds:.1f} CPU seconds, "
            f"{before - waiting.count():,} finished, "
            f"{connection.connection.total_changes - written:,} rows written; "
            f"{seconds / max(routed, 1) * BACKLOG / 60:.1f} minutes for {BACKLOG:,} at that rate"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["images", "routing"])
    parser.add_argument("--items", type=int, default=2_000)
    options = parser.parse_args()
    gc.set_threshold(20_000)  # as in every command
    synthetic_items.open_scratch_folder()
    {"images": images, "routing": routing}[options.part](options.items)


if __name__ == "__main__":
    main()
