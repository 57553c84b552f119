"""Fill a scratch database with items and their search rows, in bulk.

One item of each kind goes through the real services. The others copy its row by SQL, and get
search rows with terms of their own. Only the items that a timed page shows are given entries.
"""

import random
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from importlib import import_module
from itertools import accumulate, product
from typing import Any

from django.db import connection, transaction
from django.db.models import Max

from reviewapp.models import Entry, Item, Prediction, Project, SearchRow
from reviewapp.services.browsing import terms, words
from reviewapp.services.operations import table_dump
from tests import factories

FIRST_DAY, DAYS = date(2017, 1, 1), 3_650
VOCABULARY, TEXTS, VENDORS = 50_000, 10_007, 2_000
PAGE_WORDS, TITLE_WORDS = 100, 6
LABEL_SHARES = (0.55, 0.1, 0.45, 0.08, 0.05, 0.15, 0.04, 0.0005)
STATUSES = ["unchecked"] * 6 + ["waiting"] * 3 + ["checked"]
COLUMNS = table_dump.column_names(SearchRow)
QUICK_AND_UNSAFE = {
    "sqlite": "PRAGMA cache_size = -500000",
    "postgresql": """SET maintenance_work_mem = '2GB'; SET session_replication_role = replica;
        SET idle_in_transaction_session_timeout = 0""",
}
chance = random.Random(0)


def fill(images: int, documents: int) -> None:
    migration = import_module("reviewapp.migrations.0021_search_index")
    elog, receipts = (Project.objects.get(slug=slug) for slug in ("elog", "receipts"))
    values = {"vendor": "Shop 1", "date": "2024-03-15", "currency": "EUR", "total": "9.00"}
    image, document = (
        factories.make_image(elog, {"Plot": 0.99}),
        factories.make_document(receipts, **values),
    )
    with transaction.atomic(), connection.cursor() as cursor:
        is_sqlite = connection.vendor == "sqlite"
        cursor.execute(QUICK_AND_UNSAFE[connection.vendor])
        for statement in migration.DROP[connection.vendor]:
            cursor.execute(statement)
        table_dump.insert(SearchRow, COLUMNS, _rows(elog, _copy(image, images)))
        table_dump.insert(SearchRow, COLUMNS, _rows(receipts, _copy(document, documents)))
        for statement in migration.CREATE[connection.vendor]:
            cursor.execute(statement)
        rebuild = "INSERT INTO reviewapp_search (reviewapp_search) VALUES ('rebuild')"
        cursor.execute(rebuild if is_sqlite else "ANALYZE")
    connection.close()  # the next has the product's settings again


def _copy(item: Item, count: int) -> range:
    first = Item.objects.aggregate(last=Max("id"))["last"] + 1
    names = table_dump.column_names(Item)
    own = {"id": "n", "sha256": "''", "name": "'file-' || n || '.png'"}
    connection.cursor().execute(
        f"""WITH RECURSIVE numbers (n) AS (
            SELECT {first} UNION ALL SELECT n + 1 FROM numbers WHERE n < {first + count - 1}
        ) INSERT INTO reviewapp_item ({", ".join(names)})
        SELECT {", ".join(own.get(name, name) for name in names)}
        FROM numbers, reviewapp_item WHERE id = {item.pk}"""
    )
    return range(first, first + count)


def _zipf(size: int, count: int, lists: int) -> list[list[int]]:
    """The nth most common is 1/n as common as the first."""
    weights = list(accumulate(1 / rank for rank in range(1, size + 1)))
    return [chance.choices(range(1, size + 1), cum_weights=weights, k=count) for _ in range(lists)]


def _rows(project: Project, ids: range) -> Iterator[list[Any]]:
    is_image = not project.has_documents
    ranks = _zipf(VOCABULARY, TITLE_WORDS if is_image else PAGE_WORDS, TEXTS)
    texts = [" ".join(f"word{rank}" for rank in set(each)) for each in ranks]
    vendors = [
        (f"Shop {n}", f"{terms.vendor(f'Shop {n}')} shop {n}") for (n,) in _zipf(VENDORS, 1, TEXTS)
    ]
    folders = [f"{'logbook' if is_image else 'inbox'}{n}/" for n in range(5)]
    sources = {folder: terms.source(folder) for folder in folders}
    labels = list(zip(project.fields.all(), LABEL_SHARES, strict=False))
    label_terms = {each: f"{terms.label(each.pk)} {each.name.lower()}" for each, _ in labels}
    for at, pk in enumerate(ids):
        day = FIRST_DAY + timedelta(days=at * DAYS // len(ids) - chance.randrange(20))
        folder, status = chance.choice(folders), chance.choice(STATUSES)
        in_samples = terms.samples(project.pk, pk, browsed=True)
        of_file = [words.number_term(pk), terms.id_block(pk), sources[folder], f"file {pk} png"]
        of_file += [each.replace(":b", ":p") for each in in_samples]
        of_values = [
            words.day_term(day),
            words.month_term(day.year, day.month),
            terms.status(status),
        ]
        row: dict[str, Any] = {"labels": "", "vendor": "", "amount": None, "page_terms": " "}
        if is_image:
            tags = [field for field, share in labels if chance.random() < share]
            row["labels"] = " ".join(str(field.pk) for field in tags)
            of_values += [label_terms[field] for field in tags]
            of_file.append(chance.choice(texts))
        else:
            row["vendor"], of_vendor = chance.choice(vendors)
            row["amount"] = amount = round(chance.lognormvariate(4, 1.4), 2)
            figure = f"={amount:.2f} {amount:.2f}".rpartition(".")
            of_values += [of_vendor, *terms.amount(amount), figure[0], figure[2], "eur"]
            row["page_terms"] = f" total ref{pk // 2} {chance.choice(texts)} "
        row |= {
            "id": terms.key_of(day, pk),
            "item_id": pk,
            "is_outdated": False,
            "file_day": day,
            "status": status,
            "folders": folder,
            "file_terms": f" {' '.join(of_file)} ",
            "value_terms": f" {' '.join(of_values + in_samples)} ",
        }
        yield [row[name] for name in COLUMNS]


@transaction.atomic
def add_entries(item_ids: Iterable[str]) -> None:
    """Copies of those of the first two items."""
    bare = list(Item.objects.filter(pk__in=set(item_ids), entries=None))
    originals = Entry.objects.filter(item__lte=2).select_related("item", "prediction")
    predictions, entries = [], []
    for entry, item in product(originals, bare):
        if entry.item.project_id == item.project_id:
            predictions.append(_copy_of(entry.prediction, item=item))
            entries.append(_copy_of(entry, item=item, prediction=predictions[-1]))
    Prediction.objects.bulk_create(predictions)
    Entry.objects.bulk_create(entries)


def _copy_of(row: Any, **changes: Any) -> Any:
    columns = (each for each in row._meta.fields if each.name not in ("id", *changes))
    return type(row)(**{each.attname: getattr(row, each.attname) for each in columns}, **changes)
