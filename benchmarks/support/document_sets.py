"""The labelled document sets, as words and canonical answers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.support.splits import Row, outside_split, rows, sroie_split, travel_split
from benchmarks.text_cache import cached_text
from reviewapp.schema.builtin import INVOICE_FIELDS, RECEIPT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import AnsweredDocument
from reviewapp.schema.values import canonical
from reviewapp.schema.values.dates import date_order_of

ABSENT = "-"
FIELDS = {
    "receipts-travel": RECEIPT_FIELDS,
    "receipts-sroie": RECEIPT_FIELDS,
    "receipts-wild": RECEIPT_FIELDS,
    "invoices": INVOICE_FIELDS,
    "invoices-fr": INVOICE_FIELDS,
    "adbuy": (
        FieldSpec("contract_number", FieldType.TEXT),
        FieldSpec("advertiser", FieldType.TEXT),
        FieldSpec("gross_amount", FieldType.AMOUNT),
        FieldSpec("flight_from", FieldType.DATE),
        FieldSpec("flight_to", FieldType.DATE),
    ),
}


@dataclass(frozen=True, slots=True)
class LabelledDocument:
    file: str
    split: str
    example: AnsweredDocument


def labelled_documents(
    data: Path, name: str, cache: Path, splits: Collection[str] | None = None
) -> Iterator[LabelledDocument]:
    """In the order of labels.csv. An answer of None means "not on the document"."""
    table = rows(data / name / "labels.csv")
    order = date_order_of(row.get("date", "") for row in table)
    for position, row in enumerate(table):
        split = _split(name, position, row)
        if splits is None or split in splits:
            answers = {
                field.name: None if cell == ABSENT else canonical(field.type, cell, order)
                for field in FIELDS[name]
                if (cell := row.get(field.name))
            }
            text = cached_text(data / name / row["file"], cache)
            yield LabelledDocument(row["file"], split, AnsweredDocument(text, answers))


def _split(name: str, position: int, row: Row) -> str:
    if name == "receipts-travel":
        return travel_split(position)
    return sroie_split(row) if name == "receipts-sroie" else outside_split(row["file"])
