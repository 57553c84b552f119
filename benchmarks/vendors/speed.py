"""Times a match among many made-up vendors, each with one confirmed invoice.

The invoices share a buyer, their captions and a footer, and draw their other words from a
vocabulary with a few common words and many rare ones. Their rows are written directly, as the
services would write them, since answering so many would take an hour.
"""

import random
import statistics
import string
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from itertools import accumulate

import psutil
from django.db import connection, transaction

from reviewapp.confidence.likeness import Page, plain
from reviewapp.confidence.matching import Answer
from reviewapp.models import (
    ConfirmedDocument,
    Count,
    DetailSource,
    DocumentTerm,
    Item,
    Project,
    State,
    Vendor,
    VendorDetail,
)
from reviewapp.schema.builtin import INVOICE_FIELDS
from reviewapp.schema.fields import Kind
from reviewapp.schema.readings import FieldReading, Word
from reviewapp.schema.values import fold
from reviewapp.services.gate import confirmed_counts, suggestions
from reviewapp.services.gate.weighing import Document
from reviewapp.services.operations import table_dump
from reviewapp.services.projects import definitions
from reviewapp.services.vendors import index, records

TRIALS, CHUNK = 200, 1_000
_letters = random.Random(0)
VOCABULARY = ["".join(_letters.choices(string.ascii_lowercase, k=7)) for _ in range(30_000)]
SHARES = list(accumulate(1 / (rank + 10) for rank in range(len(VOCABULARY))))
SHARED = [
    "Invoice to Kestrel Labs, Quarry Lane, Hamburg, your VAT number DE811222333",
    "Description Quantity Price Amount Subtotal Tax Total",
]


def invoice(vendor: int, serial: int) -> tuple[str, str, list[Word]]:
    """Its vendor's name and tax id, and its words."""
    own, goods = random.Random(vendor), random.Random(f"{vendor} {serial}")
    name = " ".join([*own.choices(VOCABULARY, cum_weights=SHARES, k=2), own.choice(VOCABULARY)])
    tax_id = f"DE{100_000_000 + vendor}"
    address = " ".join(own.choices(VOCABULARY, cum_weights=SHARES, k=5))
    lines = [f"{name} Ltd", address, f"Phone 040 {own.randrange(10**6, 10**7)}", *SHARED]
    lines += [" ".join(goods.choices(VOCABULARY, cum_weights=SHARES, k=8)) for _ in range(5)]
    lines += [f"Please pay within thirty days. VAT number {tax_id}"]
    words = [
        Word(text, 0, (x / 12, y / 20, (x + 1) / 12, (y + 1) / 20), y, 0.95)
        for y, line in enumerate(lines)
        for x, text in enumerate(line.split())
    ]
    return name, tax_id, words


@transaction.atomic
def fill(project: Project, numbers: range, counts: Counter[str]) -> None:
    invoices = [invoice(number, 0) for number in numbers]
    items = Item.objects.bulk_create(Item(project=project, state=State.DONE) for _ in invoices)
    vendors = Vendor.objects.bulk_create(
        Vendor(project=project, name=name, search_text=f"{plain(name)}\n{plain(tax_id)}")
        for name, tax_id, _ in invoices
    )
    documents, details = [], []
    for item, vendor, (name, tax_id, words) in zip(items, vendors, invoices, strict=True):
        fingerprint = Page(words).fingerprint
        counts.update(fingerprint.terms)
        answers = {each.name: asdict(Answer("1.00", spot="total")) for each in INVOICE_FIELDS}
        answers["vendor"] = asdict(Answer(name, f"{name} Ltd", True))
        terms = index.terms_of(
            project.pk, fingerprint, [("vendor", name), ("vendor", f"{name} Ltd")]
        )
        saved = {"fingerprint": asdict(fingerprint), "answers": answers, "terms": terms}
        documents.append(ConfirmedDocument(item=item, vendor=vendor, **saved))
        for kind, text in ((VendorDetail.Kind.SPELLING, name), (VendorDetail.Kind.TAX_ID, tax_id)):
            key = records.key_of(kind, text)
            details.append(
                VendorDetail(project=project, vendor=vendor, kind=kind, key=key, text=text)
            )
    ConfirmedDocument.objects.bulk_create(documents)
    DetailSource.objects.bulk_create(
        DetailSource(detail=detail, document=documents[at // 2])
        for at, detail in enumerate(VendorDetail.objects.bulk_create(details))
    )
    listed = sorted([term, each.item_id] for each in documents for term in each.terms)
    table_dump.insert(DocumentTerm, ["term", "item_id"], listed)


def cpu_seconds(others: Iterable[psutil.Process]) -> float:
    return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in others)


def run(vendors: int) -> None:
    project = Project.objects.filter(slug="many-vendors").first()
    if not project:
        project = definitions.create("many-vendors", Kind.DOCUMENTS, INVOICE_FIELDS)
        counts: Counter[str] = Counter()
        for start in range(0, vendors, CHUNK):
            fill(project, range(start, min(vendors, start + CHUNK)), counts)
        rows = ([project.pk, confirmed_counts.WORDS, word, word, n] for word, n in counts.items())
        with transaction.atomic():
            table_dump.insert(Count, ["project_id", "topic", "key", "text", "count"], rows)
    servers = []
    if connection.vendor == "postgresql":  # on this machine, so that its CPU time can be read
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
            servers = [psutil.Process(cursor.execute("SELECT pg_backend_pid()").fetchone()[0])]
    memory = psutil.Process().memory_info().rss
    for title, first in (("Returning vendors", 0), ("New vendors", vendors)):
        numbers = random.Random(1).sample(range(first, first + vendors), TRIALS)
        trials, right, times = [invoice(number, 1) for number in numbers], 0, []
        began = cpu_seconds(servers)
        for name, _, words in trials:
            started = time.perf_counter()
            right += fold(match(project, f"{name} Ltd", words, vendors)) == fold(
                f"{name} Ltd" if first else name
            )
            times.append(time.perf_counter() - started)
        cpu = (cpu_seconds(servers) - began) / TRIALS
        clock = f"median {1000 * statistics.median(times):.1f} ms by the clock"
        print(f"{title}: {1000 * cpu:.1f} ms of CPU each, {clock}, {right} of {TRIALS} right")
    print(f"Memory grew by {(psutil.Process().memory_info().rss - memory) / 2**20:.0f} MB")
    field, began = project.fields.get(name="vendor"), cpu_seconds(servers)
    for word in VOCABULARY[:20]:
        suggestions.for_typed(field, word[:3])
    print(f"Names offered while typing: {1000 * (cpu_seconds(servers) - began) / 20:.1f} ms of CPU")


def match(project: Project, read: str, words: list[Word], freq_max: int) -> str:
    """All that assessing looks up for a document, and the weighing of each of its fields."""
    readings = dict.fromkeys(INVOICE_FIELDS, FieldReading(None, 0.9))
    readings[INVOICE_FIELDS[0]] = FieldReading(read, 0.9, [0, 1, 2, 3], [0.9] * 4)
    document = Document(records.Scope(project), readings, words, freq_max, sender="")
    values = {spec.name: document.weigh(spec)[0].value for spec in readings}
    return records.name_in(values)
