"""The labelled document sets, as words and canonical answers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.support.splits import outside_split, rows, sroie_split
from benchmarks.text_cache import cached_text
from reviewapp.schema.builtin import INVOICE_FIELDS, RECEIPT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import AnsweredDocument
from reviewapp.schema.values import canonical
from reviewapp.schema.values.dates import date_order_of

FIELDS = {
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
    """In the order of labels.csv."""
    table = rows(data / name / "labels.csv")
    order = date_order_of(row.get("date", "") for row in table)
    for row in table:
        split = sroie_split(row) if name == "receipts-sroie" else outside_split(row["file"])
        if splits is None or split in splits:
            answers = {
                field.name: canonical(field.type, row[field.name], order)
                for field in FIELDS[name]
                if row.get(field.name)
            }
            text = cached_text(data / name / row["file"], cache)
            yield LabelledDocument(row["file"], split, AnsweredDocument(text, answers))
