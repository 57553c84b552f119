"""Sample files with their true values.

python -m worker.synthetic.files fixtures/samples
"""

import argparse
import csv
from pathlib import Path

from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.schema.fields import FieldSpec, Value, rows_of
from worker.synthetic.documents import make_document
from worker.synthetic.drawing import as_image, as_pdf, as_png
from worker.synthetic.logbook import logbook_image
from worker.synthetic.statements.layouts import make_statement

SAMPLE_SEEDS = {
    "receipts": (3, 45, 48, 55),
    "invoices": (18, 11, 4, 54),
    "elog": (0, 1, 2, 3),
    "statements": (0, 1, 2, 4),
}


def sample_file(project_slug: str, seed: int) -> tuple[str, bytes, dict[str, Value]]:
    """A name, the bytes and the true values. A field with no clear answer is left out."""
    if project_slug == "statements":
        return f"statement-{seed}.pdf", *make_statement(seed)
    names = [field.name for field in BUILTIN_PROJECTS[project_slug][2]]
    if project_slug == "elog":
        image, labels = logbook_image(seed)
        return f"entry-{seed}.png", as_png(image), {name: name in labels for name in names}
    document = make_document(project_slug, seed)
    values = {name: document.answers[name] for name in names if name in document.answers}
    if project_slug == "receipts":
        return f"receipt-{seed}.png", as_png(as_image(document.sheet)), values
    amounts = [values.get("total"), *(row["amount"] for row in document.lines)]
    signs = {str(amount).startswith("-") for amount in amounts}
    if document.lines and len(signs) == 1:  # a credit note may print no minus signs
        values["lines"] = document.lines
    return f"invoice-{seed}.pdf", as_pdf(document.sheet), values


def write_labelled_folder(project_slug: str, seeds: tuple[int, ...], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    fields = BUILTIN_PROJECTS[project_slug][2]
    names = [field.name for field in fields if not field.columns]
    answers = {}
    for seed in seeds:
        file, data, answers[file] = sample_file(project_slug, seed)
        (folder / file).write_bytes(data)
    rows: list[list[Value]] = [["file", *(["labels"] if project_slug == "elog" else names)]]
    for file, values in answers.items():
        if project_slug == "elog":
            rows.append([file, "|".join(name for name in names if values[name])])
        else:
            rows.append([file, *((values[n] or "-") if n in values else "" for n in names)])
    _write_csv(folder / "labels.csv", rows)
    for field in fields:
        if field.columns and any(field.name in values for values in answers.values()):
            _write_csv(folder / f"{field.name}.csv", _table_rows(field, answers))


def _table_rows(field: FieldSpec, answers: dict[str, dict[str, Value]]) -> list[list[Value]]:
    rows: list[list[Value]] = [["file", *(column.name for column in field.columns)]]
    for file, values in answers.items():
        rows += [[file, *row.values()] for row in rows_of(values.get(field.name))]
    return rows


def _write_csv(path: Path, rows: list[list[Value]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as output:
        csv.writer(output, lineterminator="\n").writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for slug, seeds in SAMPLE_SEEDS.items():
        write_labelled_folder(slug, seeds, folder / slug)


if __name__ == "__main__":
    main()
