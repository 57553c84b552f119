"""CPU time of scoring, beside the plain use of the same libraries, at equal threads.

OMP_NUM_THREADS=1 python -m benchmarks.scoring_speed DATA [--files 16]
"""

import argparse
import io
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from rapidocr import RapidOCR

from benchmarks.splits import rows, share
from reviewapp.schema.builtin import ELOG_LABELS, INVOICE_FIELDS, RECEIPT_FIELDS
from reviewapp.schema.fields import FieldSpec
from worker import pdf
from worker.device import threads
from worker.documents.extract import extract
from worker.documents.text import read_text
from worker.images import backbone, heads
from worker.pages import open_image

A4_AT_150_DPI = 1240 * 1754


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        self.seconds[name] += time.process_time() - start


def sample(folder: Path, count: int) -> list[bytes]:
    """One more than `count`, because the first file only warms the models up."""
    names = sorted((row["file"] for row in rows(folder / "labels.csv")), key=_lot)
    return [(folder / name).read_bytes() for name in names[: count + 1]]


def _lot(name: str) -> float:
    return share(name, "speed")


def page_pictures(data: bytes) -> list[bytes | np.ndarray]:
    """What RapidOCR is given. Drawing a PDF is left out of its time."""
    if not pdf.is_pdf(data):
        return [data]
    with pdf.open_pdf(data) as document:
        return [pdf.render(page, A4_AT_150_DPI) for page in document]


def time_documents(name: str, files: list[bytes], fields: tuple[FieldSpec, ...]) -> None:
    settings = {"EngineConfig.onnxruntime.intra_op_num_threads": threads() or -1}
    plain = RapidOCR(params={"Global.log_level": "error", **settings})
    plain(page_pictures(files[0])[0])
    extract(read_text(files[0])[0], fields)
    watch, pages = Stopwatch(), 0
    for data in files[1:]:
        for picture in page_pictures(data):
            pages += 1
            with watch("plain"):
                plain(picture)
        with watch("read"):
            text, _ = read_text(data)
        with watch("extract"):
            extract(text, fields)
    theirs, read, tag = (watch.seconds[step] / pages for step in ("plain", "read", "extract"))
    print(f"{name}, CPU seconds a page over {pages} pages")
    print(f"  RapidOCR, defaults  {theirs:.2f}")
    print(f"  read_text           {read:.2f}  ({read / theirs:.0%})")
    print(f"  and extract         {read + tag:.2f}  ({(read + tag) / theirs:.0%})")


def time_images(files: list[bytes]) -> None:
    plain = backbone.plain_model()
    labels = [label.name for label in ELOG_LABELS]
    watch = Stopwatch()
    for position, data in enumerate(files):
        if position == 1:
            watch.seconds.clear()
        with watch("plain"), torch.inference_mode():
            square = Image.open(io.BytesIO(data)).convert("RGB").resize((224, 224))
            plain(torch.from_numpy(np.array(square)).permute(2, 0, 1)[None] / 127.5 - 1)
        with watch("embed"):
            vector = backbone.embed([open_image(data)[0]])
        with watch("heads"):
            heads.score_labels(vector, labels, None)
    theirs, embed, members = (watch.seconds[step] for step in ("plain", "embed", "heads"))
    count, ours = len(files) - 1, embed + members
    print(f"Images a CPU second over {count} images")
    print(f"  SigLIP, fp32        {count / theirs:.2f}")
    print(f"  the image worker    {count / ours:.2f}  ({theirs / ours:.2f} times)")
    print(f"  the members add     {members / embed:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds receipts-sroie, invoices and elog")
    parser.add_argument("--files", type=int, default=16)
    arguments = parser.parse_args()
    data, count = arguments.data, arguments.files
    time_documents("Scans", sample(data / "receipts-sroie", count), RECEIPT_FIELDS)
    time_documents("Born-digital PDFs", sample(data / "invoices", count // 4 or 1), INVOICE_FIELDS)
    time_images(sample(data / "elog", count))


if __name__ == "__main__":
    main()
