"""Keeping each item's search row up to date, in the transaction that changes the item."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Replace
from django.utils import timezone

from reviewapp.models import Entry, Field, ImageText, Item, SearchRow, State
from reviewapp.schema.fields import FieldType, rows_of
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values.amounts import CANONICAL_NUMBER
from reviewapp.schema.values.dates import date_readings
from reviewapp.services.browsing import listing, terms, words
from reviewapp.services.common import bulk, prepared
from reviewapp.services.common.queries import listed

MOST_CHARACTERS = 80_000  # in each column of terms. PostgreSQL takes a megabyte from all three.
DEEPEST_FOLDER = 8
CHUNK = 25  # small, because a reviewer's submit waits for the write lock
COLUMNS = [field.attname for field in SearchRow._meta.fields]
VALUES = f"""
    SELECT item_id, field_id, answered, CAST(value AS text) FROM {Entry._meta.db_table}
    WHERE item_id IN ({{ids}}) ORDER BY item_id, field_id
"""
# The field that gives a document its place among amounts or dates: one of these, else the first.
MAIN_FIELDS = {
    FieldType.AMOUNT: (FieldRole.TOTAL, FieldRole.CLOSING_BALANCE),
    FieldType.DATE: (FieldRole.DATE, FieldRole.PERIOD_TO),
}


class StoredValue(NamedTuple):
    """What the index needs of an entry. It is several times as quick to load."""

    field: Field
    value: Any
    answered: bool


Indexed = Entry | StoredValue


def update(item: Item, entries: Sequence[Indexed]) -> None:
    update_all([(item, entries)])


def update_all(items: Sequence[tuple[Item, Sequence[Indexed]]], *, reread: bool = False) -> None:
    """Call inside a transaction. `reread` says that words, sources or origins have changed."""
    stored = (dict(zip(COLUMNS, row, strict=True)) for row in _rows([item.pk for item, _ in items]))
    before = {row["item_id"]: row for row in stored}
    rows = [SearchRow(**before.get(item.pk) or {"item_id": item.pk}) for item, _ in items]
    without_page = []
    for row, (item, entries) in zip(rows, items, strict=True):
        if reread or item.pk not in before or row.is_outdated:
            row.is_outdated, row.page_terms = False, None
            _describe_file(row, item)
        # Not even a search may show what the model read in a blind audit.
        is_hidden = listing.is_open_blind_audit(item)
        if is_hidden or not entries:
            row.page_terms = None
        elif row.page_terms is None:
            without_page.append((row, item))
        is_shown = bool(entries) and not item.closure
        row.status = _status(item, entries) if is_shown else ""
        _describe_values(row, item, entries if is_shown and not is_hidden else [])
    _describe_pages(without_page)
    changes = {}
    for row in rows:
        if old := before.get(row.item_id):
            now = vars(row)
            changes[row.item_id] = {name: now[name] for name in old if now[name] != old[name]}
        else:
            row.save(force_insert=True)
    bulk.update(SearchRow, changes, key="item_id")


@prepared.rows
def _rows(item_ids: list[int]) -> QuerySet[SearchRow, Any]:
    return SearchRow.objects.filter(item__pk__in=item_ids).values_list(*COLUMNS)


def refresh(item_ids: Iterable[int]) -> None:
    """Index these items afresh, as they are stored now. Call inside a transaction."""
    update_all(_stored(item_ids, "project", "origins", "other_sources"), reread=True)


def update_values(item_ids: Collection[int]) -> None:
    """The same, where only values have changed."""
    if item_ids:
        update_all(_stored(item_ids))


def _stored(item_ids: Iterable[int], *related: str) -> list[tuple[Item, list[Indexed]]]:
    items = Item.objects.filter(pk__in=listed(item_ids), deleted_at=None).prefetch_related(*related)
    fields = Field.objects.filter(project__in={item.project_id for item in items}).in_bulk()
    entries: dict[int, list[Indexed]] = defaultdict(list)
    stored = bulk.select(VALUES, (item.pk for item in items))
    values = bulk.parse_all(row[-1] for row in stored)
    for (item, field, answered, _), value in zip(stored, values, strict=True):
        entries[item].append(StoredValue(fields[field], value, bool(answered)))
    return [(each, entries[each.pk]) for each in items]


def mark_unchecked(item_ids: Collection[int]) -> None:
    """These waiting items have finished with no answer, and with the values that they had."""
    old, new = SearchRow.Status.WAITING, SearchRow.Status.UNCHECKED
    swap = (Value(f" {terms.status(status)} ") for status in (old, new))
    rows = SearchRow.objects.filter(item__in=listed(item_ids))
    rows.update(status=new, value_terms=Replace("value_terms", *swap))


def _describe_pages(rows: Sequence[tuple[SearchRow, Item]]) -> None:
    images = [item.pk for _, item in rows if not item.project.has_documents]
    texts = (
        dict(ImageText.objects.filter(pk__in=images).values_list("pk", "text")) if images else {}
    )
    for row, item in rows:
        page = texts.get(item.pk) or " ".join(word[0] for word in item.reading.words)
        row.page_terms = _joined(words.terms_in([page]))


def _describe_file(row: SearchRow, item: Item) -> None:
    origins = list(item.origins.all())
    sources = [item.source, *(other.source for other in item.other_sources.all())]
    days = [timezone.localdate(origin.date) for origin in origins if origin.date]
    row.file_day = days[0] if days else timezone.localdate(item.received_at)
    folders = dict.fromkeys(folder for source in sources for folder in _folders_above(source))
    row.folders = "\n".join(folders)
    texts = [text for each in origins for text in (each.title, each.author)]
    texts += [each.external_id for each in origins if each.external_id.isdecimal()]
    found = [words.number_term(item.pk), terms.id_block(item.pk)]
    found += terms.samples(item.project_id, item.pk, browsed=False)
    found += [terms.source(path) for path in (*folders, *sources) if path]
    found += [*map(words.day_term, days), *words.terms_in([item.name, *sources, *texts])]
    row.file_terms = _joined(found)


def _folders_above(source: str) -> list[str]:
    """For "a/b/c.png": "a/" and "a/b/"."""
    return list(accumulate(f"{name}/" for name in source.split("/")[:-1][:DEEPEST_FOLDER]))


def _status(item: Item, entries: Sequence[Indexed]) -> str:
    if item.state != State.DONE:
        return SearchRow.Status.WAITING
    is_checked = all(each.answered for each in entries if each.field.need == Field.Need.REQUIRED)
    return SearchRow.Status.CHECKED if is_checked else SearchRow.Status.UNCHECKED


def main_field(fields: Iterable[Field], of_type: FieldType) -> Field | None:
    def rank(field: Field) -> tuple[bool, int, int]:
        return field.name not in MAIN_FIELDS[of_type], field.position, field.pk

    return min((field for field in fields if field.type == of_type), key=rank, default=None)


def _describe_values(row: SearchRow, item: Item, entries: Sequence[Indexed]) -> None:
    values = {each.field.name: each.value for each in entries if isinstance(each.value, str)}
    fields = [entry.field for entry in entries]
    labels = [entry.field for entry in entries if entry.value is True]
    main = (main_field(fields, of_type) for of_type in MAIN_FIELDS)
    amount, printed_day = (values.get(field.name, "") if field else "" for field in main)
    day = next(iter(date_readings(printed_day)), row.file_day) if printed_day else row.file_day
    assert day
    row.id = terms.key_of(day, item.pk)
    row.labels = " ".join(map(str, sorted(field.pk for field in labels)))
    row.vendor = values.get(FieldRole.VENDOR, "")
    row.amount = float(amount) if CANONICAL_NUMBER.fullmatch(amount) else None

    found = [words.day_term(day), words.month_term(day.year, day.month)]
    if row.status:
        found += [terms.status(row.status), *terms.samples(item.project_id, item.pk, browsed=True)]
    found += [terms.label(field.pk) for field in labels]
    found += [terms.vendor(row.vendor)] if row.vendor else []
    found += terms.amount(row.amount) if row.amount is not None else []
    cells = (cell for each in entries for cells in rows_of(each.value) for cell in cells.values())
    texts = [*(field.title for field in labels), *values.values(), *cells]
    row.value_terms = _joined([*found, *words.terms_in(filter(None, texts))])


def _joined(found: Iterable[str]) -> str:
    """With a space at each end too, so that " term " finds a whole term."""
    return f" {' '.join(dict.fromkeys(found))} "[:MOST_CHARACTERS].rpartition(" ")[0] + " "


def remove(item: Item) -> None:
    SearchRow.objects.filter(item=item).delete()


def mark_outdated(items: QuerySet[Item]) -> None:
    SearchRow.objects.filter(item__in=items).update(is_outdated=True)


def is_behind() -> bool:
    return SearchRow.objects.filter(is_outdated=True).exists()


def rewrite_outdated(seconds: float = 5) -> None:
    """Newest first, for about so long."""
    deadline = time.monotonic() + seconds
    outdated = SearchRow.objects.filter(is_outdated=True).order_by("-item_id")
    while time.monotonic() < deadline and is_behind():
        with transaction.atomic():
            refresh(list(outdated.values_list("item_id", flat=True)[:CHUNK]))
        time.sleep(0.005)  # lets a reviewer's submit take the write lock
