"""E-invoices: values and rows against their labels, and how often a sound one is held up.

python -m benchmarks.einvoices DATA [--split dev|test] [--cache FOLDER]
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.support.splits import outside_split, rows
from benchmarks.text_cache import DEFAULT_CACHE, cached_text
from reviewapp.schema.builtin import INVOICE_FIELDS
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import FieldType, Row, rows_of
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.reasons import OVERRIDES
from reviewapp.schema.tables import LINES
from reviewapp.schema.values import canonical, same_row, same_value
from worker import engine
from worker.einvoices.read import inside, read_document

FIELDS = (*(spec for spec in INVOICE_FIELDS if spec.type != FieldType.TABLE), LINES)


def content_of(path: Path, cache: Path) -> Content:
    if path.suffix == ".xml":
        return read_document(path.read_bytes(), previews=False)
    text = cached_text(path, cache)
    return Content(text, einvoice=inside(path.read_bytes(), text.words))


def labelled_lines(folder: Path) -> dict[str, list[Row]]:
    lines = defaultdict(list)
    for row in rows(folder / "lines.csv"):
        cells = {c.name: canonical(c.type, row[c.name], None, ".") for c in LINES.columns}
        lines[row["file"]].append(
            {name: str(cell) if cell else None for name, cell in cells.items()}
        )
    return lines


def measure(folder: Path, split: str, cache: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    lines = labelled_lines(folder)
    for labels in rows(folder / "labels.csv"):
        file = labels["file"]
        if outside_split(file) != split:
            continue
        content = content_of(folder / file, cache)
        if content.einvoice is None:
            counts["files with no usable XML"] += 1
            continue
        raw = engine.predict(content, FIELDS, None)
        readings = {name: each for name, each in raw.items() if isinstance(each, FieldReading)}
        exact = {name: each for name, each in readings.items() if each.is_exact}
        counts.update({"files": 1, "files wholly exact": len(exact) == len(readings)})
        for spec in FIELDS:
            if labels.get(spec.name) and spec.name in exact:
                read, wanted = exact[spec.name].value, canonical(spec.type, labels[spec.name])
                counts["values"] += 1
                if not same_value(spec.type, read, wanted):
                    counts["values wrong"] += 1
                    print(f"  {file} {spec.name}: {read}, labelled {wanted}")
        if lines[file] and "lines" in exact:
            found = rows_of(exact["lines"].predicted)
            right = sum(map(same_row, found, lines[file]))
            counts.update({"rows": len(lines[file]), "rows read": len(found), "rows right": right})
            if not right == len(found) == len(lines[file]):
                print(f"  {file} lines: {right} right of {len(lines[file])}; {len(found)} read")
        for reason in OVERRIDES:
            if held := [name for name, each in exact.items() if reason in each.reasons]:
                counts[f"files with {reason}"] += 1
                print(f"  {file} {reason}: {', '.join(held)}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    arguments = parser.parse_args()
    for name in ("einvoices", "invoices"):
        print(name)
        started = time.process_time()
        counts = measure(arguments.data / name, arguments.split, arguments.cache)
        print(f"  {dict(counts)}; {time.process_time() - started:.1f} CPU seconds")


if __name__ == "__main__":
    main()
