"""How many table rows are read right from the page alone, and what that costs.

python -m benchmarks.tables DATA [--split dev|test] [--only lines|statements|layouts] [--cache DIR]
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.support.splits import outside_split, rows
from benchmarks.tables import other_layouts
from benchmarks.tables.scores import RowScore, any_text, one_holds_the_other, same_text
from benchmarks.text_cache import DEFAULT_CACHE, cached_text
from reviewapp.schema.arithmetic import check_table
from reviewapp.schema.builtin import DOCUMENT_FIELDS, STATEMENT_FIELDS
from reviewapp.schema.fields import FieldSpec, Row, rows_of
from reviewapp.schema.readings import DocumentText, FieldReading
from reviewapp.schema.tables import LINES, TAX_LINES, TRANSACTIONS
from reviewapp.schema.values import same_row, same_value
from worker.documents.fields.extract import extract
from worker.documents.tables.read import read_tables
from worker.documents.tokens.tokens import tokenize
from worker.synthetic.files import sample_file
from worker.text.read import read_text

BILL_FIELDS = [*DOCUMENT_FIELDS.values(), LINES, TAX_LINES]
SURE = 0.85
STATEMENTS_PER_LAYOUT, TIMED = 3, 8


def measure_lines(data: Path, name: str, split: str, cache: Path) -> None:
    labelled: dict[str, list[Row]] = defaultdict(list)
    for row in rows(data / name / "lines.csv"):
        if outside_split(row["file"]) == split:
            labelled[row["file"]].append(dict(row))
    scores = [RowScore(same) for same in (same_text, one_holds_the_other, any_text)]
    tables: Counter[tuple[bool, bool]] = Counter()
    for file, wanted in labelled.items():
        reading = extract(cached_text(data / name / file, cache), BILL_FIELDS)["lines"]
        is_right = [score.add(rows_of(reading.predicted), wanted) for score in scores][1]
        tables[reading.model_confidence >= SURE and not reading.reasons, is_right] += 1
        if not is_right:
            print(f"  {file}: {len(reading.rows)} rows read, {len(wanted)} labelled, not all right")
    same, holds, amounts = (f"{score.f1:.3f}" for score in scores)
    print(
        f"{name}: {len(labelled)} files, {scores[0].labelled} rows. F1 with the same description "
        f"{same}, with one holding the other {holds}, of amounts alone {amounts}. Whole tables "
        f"right: {tables[True, True] + tables[False, True]}; among the sure ones, "
        f"{tables[True, True]} of {tables[True, True] + tables[True, False]}."
    )


def measure_statements(data: Path, cache: Path) -> None:
    """Their transactions are not labelled, so the count and the balance are the check."""
    for row in rows(data / "statements" / "labels.csv"):
        text = cached_text(data / "statements" / row["file"], cache)
        read = {name: each.predicted for name, each in extract(text, STATEMENT_FIELDS).items()}
        check = check_table(TRANSACTIONS, read["transactions"], row)
        wrong = [name for name in row if name != "file" and read[name] != row[name]]
        count = len(rows_of(read["transactions"]))
        print(f"{row['file']}: {count} transactions. {check.sentence} Wrong fields: {wrong}")


def measure_layouts() -> None:
    for name, layout in other_layouts.LAYOUTS.items():
        counts: Counter[str] = Counter()
        for seed in range(STATEMENTS_PER_LAYOUT):
            data, answers = other_layouts.make_statement(layout, seed)
            readings = extract(read_text(data, previews=False)[0], STATEMENT_FIELDS)
            table, wanted = readings["transactions"], rows_of(answers["transactions"])
            counts["rows"] += len(wanted)
            counts["rows right"] += sum(map(same_row, rows_of(table.predicted), wanted))
            for spec in STATEMENT_FIELDS:
                if not same_value(spec.type, readings[spec.name].predicted, answers[spec.name]):
                    is_sure = readings[spec.name].model_confidence >= SURE
                    counts[f"wrong {spec.name}" + " (sure)" * is_sure] += 1
        print(f"{name}: {dict(counts)}")


def measure_time(project: str, fields: list[FieldSpec]) -> None:
    """On PDFs with a text layer, where the rest of scoring is quickest."""
    scoring = tables = 0.0
    for seed in range(TIMED):
        data = sample_file(project, seed)[1]
        started = time.process_time()
        text, _ = read_text(data)
        readings = extract(text, [spec for spec in fields if not spec.columns])
        scoring += time.process_time() - started
        tables += _time_tables(text, fields, readings)
    print(f"{project}: tables add {tables / TIMED * 1000:.0f} ms, or {tables / scoring:.1%}.")


def _time_tables(
    text: DocumentText, fields: list[FieldSpec], readings: dict[str, FieldReading]
) -> float:
    tokens, tagged = tokenize(text), {name: each.value for name, each in readings.items()}
    started = time.process_time()
    read_tables(text, tokens, fields, tagged, readings=readings)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--only", choices=("lines", "statements", "layouts"))
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    arguments = parser.parse_args()
    if arguments.only in (None, "lines"):
        for name in ("invoices", "invoices-fr", "receipts-wild"):
            measure_lines(arguments.data, name, arguments.split, arguments.cache)
    if arguments.only in (None, "statements"):
        measure_statements(arguments.data, arguments.cache)
    if arguments.only in (None, "layouts"):
        measure_layouts()
    if arguments.only is None:
        measure_time("invoices", BILL_FIELDS)
        measure_time("statements", list(STATEMENT_FIELDS))


if __name__ == "__main__":
    main()
