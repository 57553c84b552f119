"""The share of labelled fields that the document extractor reads exactly right.

python -m benchmarks.documents DATA [--sets NAME...] [--splits NAME...] [--cache FOLDER]
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.support.document_sets import FIELDS, LabelledDocument, labelled_documents
from benchmarks.support.splits import rows, travel_split
from benchmarks.text_cache import DEFAULT_CACHE
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.values import same_value
from worker.documents.fields.extract import extract
from worker.training.retrain import retrain

LEARN_FROM = 100
Result = tuple[LabelledDocument, dict[str, FieldReading]]


def read_set(data: Path, name: str, splits: list[str], cache: Path) -> list[Result]:
    """The shipped tagger does not know `adbuy`, so it first learns from the first documents."""
    model = None
    if name == "adbuy":
        documents = list(labelled_documents(data, name, cache))
        started = time.process_time()
        model = retrain([document.example for document in documents[:LEARN_FROM]], FIELDS[name])
        print(f"\nRetraining took {time.process_time() - started:.0f} CPU seconds.")
        documents = [document for document in documents[LEARN_FROM:] if document.split in splits]
    else:
        documents = list(labelled_documents(data, name, cache, splits))
    started = time.process_time()
    results = [(d, extract(d.example.text, FIELDS[name], model)) for d in documents]
    seconds = (time.process_time() - started) / max(len(results), 1)
    print(f"\n{name}: {1000 * seconds:.0f} ms of CPU a document, after OCR")
    return results


def marks_of(name: str, result: Result) -> dict[str, bool]:
    """For each labelled field, whether it was read right."""
    document, readings = result
    answers = document.example.answers
    return {
        field.name: same_value(field.type, readings[field.name].value, answers[field.name])
        for field in FIELDS[name]
        if field.name in answers
    }


def print_shares(title: str, marks: list[dict[str, bool]]) -> None:
    values = [right for each in marks for right in each.values()]
    print(f"  {title}: {len(marks)} documents, {len(values)} values, {fmean(values):.1%} right;"
          f" {fmean(all(each.values()) for each in marks):.1%} wholly right")  # fmt: skip
    fields = dict.fromkeys(field for each in marks for field in each)
    shares = {field: fmean(each[field] for each in marks if field in each) for field in fields}
    print("    " + "  ".join(f"{field} {share:.1%}" for field, share in shares.items()))


def report(data: Path, name: str, results: list[Result]) -> None:
    groups: dict[str, list[dict[str, bool]]] = defaultdict(list)
    alarms: Counter[tuple[str, bool]] = Counter()
    table = rows(data / name / "labels.csv")
    # A travel receipt's vendor is new if no receipt before the held-out ones is from it.
    earlier = {row.get("vendor") for n, row in enumerate(table) if travel_split(n) != "test"}
    for document, readings in results:
        marks = marks_of(name, (document, readings))
        alarms.update(
            (reason, marks[field]) for field in marks for reason in readings[field].reasons
        )
        groups[document.split].append(marks)
        if name == "receipts-travel":
            unnamed = {field: right for field, right in marks.items() if field != "vendor"}
            groups[f"{document.split}, without vendor"].append(unnamed)
            if document.example.answers.get("vendor") not in earlier:
                groups[f"{document.split}, new vendors"].append(marks)
                groups[f"{document.split}, new vendors, without vendor"].append(unnamed)
    for title, group in sorted(groups.items()):
        print_shares(title, group)
    for reason in sorted({reason for reason, _ in alarms}):
        print(
            f"  {reason}: on {alarms[reason, True]} right and {alarms[reason, False]} wrong values"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--sets", nargs="+", choices=FIELDS, default=list(FIELDS))
    parser.add_argument("--splits", nargs="+", default=["test", "unseen"], help="or dev")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    arguments = parser.parse_args()
    for name in arguments.sets:
        results = read_set(arguments.data, name, arguments.splits, arguments.cache)
        report(arguments.data, name, results)


if __name__ == "__main__":
    main()
