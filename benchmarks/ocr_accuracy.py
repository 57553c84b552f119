"""What our quicker OCR costs in fields read right, under one tagger.

    python -m benchmarks.ocr_accuracy DATA [--against {rapidocr,fp32}] [--cache FOLDER]

It is compared with RapidOCR's defaults, or with itself when no weight is rounded to eight bits.
"""

import argparse
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.support import plain_ocr
from benchmarks.support.document_sets import FIELDS, labelled_documents
from benchmarks.support.paired import difference
from benchmarks.text_cache import DEFAULT_CACHE
from reviewapp.schema.values import same_value
from tests.worker.text.test_int8 import unrounded
from worker.documents.fields.extract import extract
from worker.text.ocr import networks, page_reader

SETS = ("receipts-sroie", "receipts-wild")
OTHERS: dict[str, Any] = {
    "rapidocr": patch.object(page_reader, "read_page", plain_ocr.read_page),
    "fp32": patch.object(networks, "session", unrounded),
}


def marks(data: Path, name: str, cache: Path) -> np.ndarray:
    """For each held-out document: how many values were right, and how many were labelled."""
    counts = []
    for document in labelled_documents(data, name, cache, ["test", "unseen"]):
        answers, readings = document.example.answers, extract(document.example.text, FIELDS[name])
        right = [
            same_value(field.type, readings[field.name].value, answers[field.name])
            for field in FIELDS[name]
            if field.name in answers
        ]
        counts.append((sum(right), len(right)))
    return np.array(counts)


def share_right(counts: np.ndarray) -> float:
    return float(counts[:, 0].sum() / counts[:, 1].sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    parser.add_argument("--against", choices=OTHERS, default="rapidocr")
    parser.add_argument("--sets", nargs="+", choices=FIELDS, default=SETS)
    options = parser.parse_args()
    for name in options.sets:
        ours = marks(options.data, name, options.cache)
        with OTHERS[options.against]:
            plain = marks(options.data, name, options.cache / options.against)
        print(f"{name}, {ours[:, 1].sum()} values: {difference(share_right, ours, plain)}")


if __name__ == "__main__":
    main()
