"""Scoring beside its peers, in turns within one run and at equal threads.

    OMP_NUM_THREADS=1 python -m benchmarks.scoring_speed DATA [--stack servers]

The peers are RapidOCR with its defaults, for OCR alone, and plain fp32 SigLIP on one image at a
time. "Bare" is our models in a loop. "Whole" is an installation, from upload to stored result.
"""

import argparse
import io
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import psutil
import torch
from PIL import Image

from benchmarks.support import plain_ocr, serving
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.schema.engine import Content
from tests.stack.installation import Installation
from worker import engine
from worker.files import pdf
from worker.images import backbone

A4_AT_150_DPI = 1240 * 1754
ROUNDS = 12  # short ones, since a shared machine's speed drifts
# For each project: what its files are, and how many make a round.
SETS = {"receipts": ("Scans", 5), "invoices": ("Born-digital PDFs", 4), "elog": ("Images", 16)}
HEADINGS = """\
                           CPU seconds a file     Of the peer's CPU  Whole's rate  Tagger, members
                   files   peer   bare  whole       bare      whole     of bare's    of bare's CPU\
"""


class Stopwatch:
    def __init__(self) -> None:
        self.cpu: dict[str, float] = defaultdict(float)
        self.wall: dict[str, float] = defaultdict(float)

    @contextmanager
    def __call__(self, name: str, cpu: Callable[[], float] = time.process_time) -> Iterator[None]:
        used, began = cpu(), time.monotonic()
        yield
        self.wall[name] += time.monotonic() - began
        self.cpu[name] += cpu() - used


def page_pictures(data: bytes) -> list[bytes | np.ndarray]:
    """What RapidOCR is given. Drawing a PDF is left out of its time."""
    if not pdf.is_pdf(data):
        return [data]
    with pdf.open_pdf(data) as document:
        return [pdf.render(page, A4_AT_150_DPI) for page in document]


plain_siglip = cache(backbone.plain_model)


def peer(slug: str, files: Sequence[bytes], watch: Stopwatch) -> None:
    for data in files:
        if slug == "elog":
            with watch("peer"), torch.inference_mode():
                square = Image.open(io.BytesIO(data)).convert("RGB").resize((224, 224))
                pixels = torch.from_numpy(np.array(square)).permute(2, 0, 1)
                plain_siglip()(pixels[None] / 127.5 - 1)
            continue
        for picture in page_pictures(data):
            with watch("peer"):
                plain_ocr.reader()(picture)


def bare(slug: str, files: Sequence[bytes], watch: Stopwatch) -> None:
    _, kind, fields = BUILTIN_PROJECTS[slug]
    size = engine.batch_size(kind)
    with watch("bare"):
        for start in range(0, len(files), size):
            for content in engine.read(kind, files[start : start + size], previews=False):
                assert isinstance(content, Content)
                with watch("predict"):
                    engine.predict(content, fields, None)


def compare(app: Installation, data: Path, slug: str) -> str:
    def of_installation() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in processes)

    processes: list[psutil.Process] = [p for part in app.parts.values() for p in part.family()]
    name, size = SETS[slug]
    files, watch = serving.sample(data, slug, ROUNDS * size), Stopwatch()
    for side in (peer, bare):  # to load their models
        side(slug, files[:1], Stopwatch())
    for start in range(0, len(files), size):
        peer(slug, chosen := files[start : start + size], watch)
        bare(slug, chosen, watch)
        with watch("whole", of_installation):
            serving.through_queue(app, slug, chosen)
    cpu, wall = watch.cpu, watch.wall
    return (
        f"{name:<18}{len(files):>6}"
        + "".join(f"{cpu[side] / len(files):>7.3f}" for side in ("peer", "bare", "whole"))
        + "".join(f"{cpu[side] / cpu['peer']:>11.0%}" for side in ("bare", "whole"))
        + f"{wall['bare'] / wall['whole']:>14.0%}{cpu['predict'] / cpu['bare']:>17.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds receipts-sroie, invoices and elog")
    parser.add_argument("--stack", choices=serving.STACKS, default="embedded")
    parser.add_argument("--only", choices=SETS, nargs="+", default=list(SETS))
    options = parser.parse_args()
    with serving.running(options.stack, options.data) as app:
        print(HEADINGS)
        for slug in options.only:
            print(compare(app, options.data, slug), flush=True)


if __name__ == "__main__":
    main()
