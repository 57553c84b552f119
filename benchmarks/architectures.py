"""Each architecture of a document project, trained on the same few answered receipts.

python -m benchmarks.architectures DATA [--answers 100] [--models NAME...] [--cache FOLDER]
"""

import argparse
import time
from pathlib import Path

from benchmarks.support.document_sets import FIELDS, labelled_documents
from benchmarks.text_cache import DEFAULT_CACHE
from reviewapp.schema.architectures import choices_for
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import Kind
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.values import same_value
from worker import engine

SET = "receipts-sroie"


def main() -> None:
    names = list(choices_for(Kind.DOCUMENTS))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--answers", type=int, default=100, help="receipts to train on")
    parser.add_argument("--models", nargs="+", choices=names, default=names)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    arguments = parser.parse_args()

    train, test = (
        [
            (Content(document.example.text), document.example.answers)
            for document in labelled_documents(arguments.data, SET, arguments.cache, [split])
        ]
        for split in ("train", "test")
    )
    types = {field.name: field.type for field in FIELDS[SET]}
    for name in arguments.models:
        started = time.process_time()
        weights = engine.train(train[: arguments.answers], FIELDS[SET], name)
        seconds = time.process_time() - started
        marks: dict[str, list[bool]] = {"all": []}
        for content, answers in test:
            for field, reading in engine.predict(content, FIELDS[SET], weights).items():
                if field in answers and isinstance(reading, FieldReading):
                    right = same_value(types[field], reading.value, answers[field])
                    marks["all"].append(right)
                    marks.setdefault(field, []).append(right)
        shares = "  ".join(f"{field} {sum(m) / len(m):.1%}" for field, m in marks.items())
        cost = f"{seconds:.0f} CPU s, {len(weights) / 1e6:.1f} MB"
        print(f"{name:<12} {len(test)} receipts: {shares}  ({cost})", flush=True)


if __name__ == "__main__":
    main()
