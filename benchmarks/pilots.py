"""Run the real `pilot` and `score` commands on public data, and judge what they wrote.

python -m benchmarks.pilots DATA {travel,sroie,adbuy,elog,score-sroie,score-elog}
    [--target-error SHARE] [--cached-text FOLDER]
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.support import splits
from reviewapp.schema.builtin import ELOG_LABELS, RECEIPT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.labels import Labelled, read_labelled_folder
from reviewapp.schema.values import fold, same_value

ADBUY_FIELDS = [
    FieldSpec("contract_number", FieldType.TEXT),
    FieldSpec("advertiser", FieldType.TEXT),
    FieldSpec("gross_amount", FieldType.AMOUNT),
    FieldSpec("flight_from", FieldType.DATE),
    FieldSpec("flight_to", FieldType.DATE),
]
Results = dict[str, dict]


def run(*arguments: object, capture: bool = False) -> str:
    command = [sys.executable, "-m", "reviewapp", *map(str, arguments)]
    return subprocess.run(
        command, stdout=subprocess.PIPE if capture else None, text=True, check=True
    ).stdout


def by_file(lines: str) -> Results:
    return {result["file"]: result["fields"] for result in map(json.loads, lines.splitlines())}


def pilot(project: str, folder: Path, scratch: Path, *options: object) -> Results:
    run("pilot", "--project", project, folder, "--out", scratch / "results.jsonl", *options)
    return by_file((scratch / "results.jsonl").read_text())


def held_out(source: Path, names: set[str], scratch: Path) -> Path:
    """A labelled folder of only these files, in the order of the source's rows."""
    (folder := scratch / "held-out").mkdir()
    header, *lines = (source / "labels.csv").read_text().splitlines()
    kept = [line for line in lines if line.split(",")[0] in names]
    (folder / "labels.csv").write_text("\n".join([header, *kept]))
    for name in names:
        (folder / name).symlink_to((source / name).resolve())
    return folder


def print_accuracy(
    title: str, fields: list[FieldSpec], rows: list[Labelled], results: Results
) -> None:
    right = [
        same_value(spec.type, results[row.name][spec.name]["value"], row.answers[spec.name])
        for row in rows
        for spec in fields
        if spec.name in row.answers
    ]
    print(f"{title}: {sum(right) / len(right):.1%} of {len(right)} values right")


def adbuy(data: Path, scratch: Path, target: str) -> None:
    fields = [f"--field={spec.name}:{spec.type}" for spec in ADBUY_FIELDS]
    run("project", "create", "adbuy", *fields)
    results = pilot("adbuy", data / "adbuy", scratch, "--date-order=mdy", target)
    later = read_labelled_folder(data / "adbuy", ADBUY_FIELDS).rows[100:]
    print_accuracy("After the first 100", ADBUY_FIELDS, later, results)
    unstudied = [row for row in later if splits.outside_split(row.name) == "test"]
    print_accuracy("Of those, the test split", ADBUY_FIELDS, unstudied, results)


def travel(data: Path, scratch: Path, target: str) -> None:
    source = data / "receipts-travel"
    rows = enumerate(splits.rows(source / "labels.csv"))
    names = {row["file"] for position, row in rows if splits.travel_split(position) == "test"}
    folder = held_out(source, names, scratch)
    results = pilot("receipts", folder, scratch, target)
    print_whole_and_returning(read_labelled_folder(folder, RECEIPT_FIELDS).rows, results)


def print_whole_and_returning(rows: list[Labelled], results: Results) -> None:
    types, seen = {spec.name: spec.type for spec in RECEIPT_FIELDS}, set()
    whole, returning = [], []
    for row in rows:
        right = {
            name: same_value(types[name], results[row.name][name]["value"], answer)
            for name, answer in row.answers.items()
        }
        whole.append(all(right.values()))
        if vendor := fold(str(row.answers.get("vendor") or "")):
            returning += [right["vendor"]] * (vendor in seen)
            seen.add(vendor)
    print(f"Wholly right: {sum(whole)} of {len(whole)}")
    print(f"Returning vendors right: {sum(returning)} of {len(returning)}")


def sroie(data: Path, scratch: Path, target: str) -> None:
    source = data / "receipts-sroie"
    names = _sroie_files(source, "test") | _sroie_files(source, "unseen")
    run("project", "create", "sroie", "--field", "vendor:text", "date:date", "total:amount")
    pilot("sroie", held_out(source, names, scratch), scratch, "--date-order=dmy", target)


def elog(data: Path, scratch: Path, target: str) -> None:
    source = data / "elog"
    rows = splits.rows(source / "sources.csv")
    names = {row["file"] for row in rows if splits.elog_split(row["repo"]) == "test"}
    pilot("elog", held_out(source, names, scratch), scratch, target)


def _sroie_files(folder: Path, split: str) -> set[str]:
    rows = splits.rows(folder / "labels.csv")
    return {row["file"] for row in rows if splits.sroie_split(row) == split}


def score_sroie(data: Path, scratch: Path) -> None:
    folder = data / "receipts-sroie"
    results = by_file(run("score", "--project=receipts", folder, capture=True))
    rows = read_labelled_folder(folder, RECEIPT_FIELDS).rows
    print(f"{len(results)} files scored")
    for split in ("test", "unseen"):
        names = _sroie_files(folder, split)
        print_accuracy(split, list(RECEIPT_FIELDS), [r for r in rows if r.name in names], results)


def score_elog(data: Path, scratch: Path) -> None:
    folder = data / "elog"
    print_macro_f1(folder, by_file(run("score", "--project=elog", folder, capture=True)))


def print_macro_f1(folder: Path, results: Results) -> None:
    repositories = {row["file"]: row["repo"] for row in splits.rows(folder / "sources.csv")}
    rows = read_labelled_folder(folder, ELOG_LABELS).rows
    test = [row for row in rows if splits.elog_split(repositories[row.name]) == "test"]
    scores = []
    for label in (spec.name for spec in ELOG_LABELS):
        pairs = Counter((results[row.name][label]["value"], row.answers[label]) for row in test)
        hits = 2 * pairs[True, True]
        scores.append(hits / (hits + pairs[True, False] + pairs[False, True]))
    print(f"{len(results)} files scored; macro F1 on test: {sum(scores) / len(scores):.3f}")


PILOTS = {"travel": travel, "sroie": sroie, "adbuy": adbuy, "elog": elog}
SCORINGS = {"score-sroie": score_sroie, "score-elog": score_elog}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", choices=[*PILOTS, *SCORINGS])
    parser.add_argument("--target-error", type=float, default=0.05)
    parser.add_argument("--cached-text", metavar="FOLDER", help="as benchmarks.text_cache fills it")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ.update(REVIEWAPP_DATA_DIR=scratch, REVIEWAPP_ADMIN_PASSWORD=os.urandom(8).hex())
        if cache := arguments.cached_text:
            os.environ.update(
                REVIEWAPP_ENGINE="benchmarks.support.cached_engine", BENCHMARK_CACHE=cache
            )
        if arguments.run in PILOTS:
            target = f"--target-error={arguments.target_error}"
            PILOTS[arguments.run](arguments.data, Path(scratch), target)
        else:
            SCORINGS[arguments.run](arguments.data, Path(scratch))


if __name__ == "__main__":
    main()
