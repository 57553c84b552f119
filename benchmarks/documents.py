"""The share of labelled fields that the document extractor reads exactly right.

python -m benchmarks.documents DATA [--sets NAME...] [--cache FOLDER]
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.support.document_sets import FIELDS, LabelledDocument, labelled_documents
from benchmarks.text_cache import DEFAULT_CACHE
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.values import same_value
from worker.documents.fields.extract import extract
from worker.training.retrain import retrain

LEARN_FROM = 100
Result = tuple[LabelledDocument, dict[str, FieldReading]]


def read_set(data: Path, name: str, cache: Path) -> list[Result]:
    """The shipped tagger does not know `adbuy`, so it first learns from the first documents."""
    documents = [d for d in labelled_documents(data, name, cache) if d.split != "train"]
    model = None
    if name == "adbuy":
        started = time.process_time()
        model = retrain([document.example for document in documents[:LEARN_FROM]], FIELDS[name])
        print(f"\nRetraining took {time.process_time() - started:.0f} CPU seconds.")
        documents = documents[LEARN_FROM:]
    return [
        (document, extract(document.example.text, FIELDS[name], model)) for document in documents
    ]


def report(name: str, results: list[Result]) -> None:
    marks: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    alarms: Counter[tuple[str, bool]] = Counter()
    for document, readings in results:
        for field in FIELDS[name]:
            if field.name in document.example.answers:
                reading = readings[field.name]
                right = same_value(field.type, reading.value, document.example.answers[field.name])
                alarms.update((reason, right) for reason in reading.reasons)
                for split in (document.split, "whole"):
                    marks[split]["all"].append(right)
                    marks[split][field.name].append(right)
    print(f"\n{name}")
    for split, fields in sorted(marks.items()):
        shares = "  ".join(f"{field} {sum(m) / len(m):.1%}" for field, m in fields.items())
        print(f"  {split:<7}{len(fields['all']):>5} values  {shares}")
    for reason in sorted({reason for reason, _ in alarms}):
        print(
            f"  {reason}: on {alarms[reason, True]} right and {alarms[reason, False]} wrong values"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--sets", nargs="+", choices=FIELDS, default=list(FIELDS))
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    arguments = parser.parse_args()
    for name in arguments.sets:
        report(name, read_set(arguments.data, name, arguments.cache))


if __name__ == "__main__":
    main()
