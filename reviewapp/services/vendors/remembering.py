"""Keeping vendors' records and the confirmed documents in line with people's answers.

All of it follows from an item's answers as they stand, so the same call serves an answer, a
correction and an undo. Call it inside the transaction that changed them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

from django.db.models import QuerySet

from reviewapp.confidence import habits, matching, snapping
from reviewapp.confidence.likeness import Page
from reviewapp.models import ConfirmedDocument, DetailSource, Entry, Item, Vendor, VendorDetail
from reviewapp.schema.fields import FieldType, Value
from reviewapp.schema.readings import FieldReading, Word
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import fold, same_value
from reviewapp.schema.values.dates import order_shown_by
from reviewapp.services.common import bulk, prepared
from reviewapp.services.vendors import ibans, index, records
from reviewapp.services.vendors.records import Kind

NOT_KEPT = (FieldType.LABEL, FieldType.TABLE)
DETAIL_OF_ROLE: dict[str, Kind] = {
    FieldRole.ADDRESS: Kind.ADDRESS,
    FieldRole.TAX_ID: Kind.TAX_ID,
    FieldRole.CURRENCY: Kind.CURRENCY,
}

Wanted = dict[tuple[int | None, str, str], str]  # details' texts, by vendor id, kind and key


def remember(item: Item, entries: Sequence[Entry]) -> None:
    answered = [each for each in entries if each.answered and each.field.type not in NOT_KEPT]
    if item.closure or not answered:
        forget(item)
        return
    words = item.reading.content.text.words
    page = Page(words)
    answers = {entry.field.name: _answer(entry, words, page) for entry in answered}
    names = [
        (entry.field.name, text)
        for entry in answered
        if isinstance(entry.value, str) and snapping.is_name(entry.field.spec, entry.value)
        for text in filter(None, (entry.value, answers[entry.field.name].read))
    ]
    # A vendor that nobody checked is no example to match others by, so it is not listed.
    name = _vendor_name(entries)
    is_listed = names or not name
    terms = index.terms_of(item.project_id, page.fingerprint, names) if is_listed else []

    stored = next(iter(_document_of(item.pk)), None)
    document = stored or ConfirmedDocument(item=item)
    index.replace_terms(item.pk, document.terms, terms)
    document.vendor = _vendor_called(item, name)
    document.fingerprint, document.terms = _as_json(page.fingerprint), terms
    document.answers = {field_name: _as_json(answer) for field_name, answer in answers.items()}
    was_outdated, document.is_outdated = document.is_outdated, False
    bulk.insert([document], unique=["item_id"])
    wanted: Wanted = {
        (document.vendor_id, kind, key): text
        for kind, text in (_details(name, answered, answers, words) if document.vendor else ())
        if (key := records.key_of(kind, text))
    }
    gone = _remove_sources(document, wanted) if stored else []
    added = _add_sources(document, wanted)
    if not was_outdated:
        ibans.update_reasons(item, entries, gone + added)
    if added:
        records.save_with_search_text(added[0].vendor)
    records.tidy({detail.vendor for detail in gone})


def _as_json(flat: Any) -> dict[str, Any]:
    """`asdict` would copy each word, slowly."""
    return {each.name: getattr(flat, each.name) for each in fields(flat)}


def forget(item: Item) -> None:
    for document in _document_of(item.pk):
        gone = _remove_sources(document, {})
        index.replace_terms(item.pk, document.terms, [])
        document.delete()
        ibans.update_reasons(item, [], gone)
        records.tidy({detail.vendor for detail in gone})


@prepared.objects
def _document_of(item_id: int) -> QuerySet[ConfirmedDocument]:
    return ConfirmedDocument.objects.filter(item=item_id)


def _vendor_name(entries: Sequence[Entry]) -> str:
    return records.name_in({entry.field.name: entry.value for entry in entries})


def with_usual_name(
    item: Item, entries: Sequence[Entry], values: Mapping[str, Value]
) -> Mapping[str, Value]:
    """Answers in which another spelling of a vendor has become its name, and so is no error."""
    typed, shown = records.name_in(values), _vendor_name(entries)
    if not typed or fold(typed) == fold(shown):
        return values
    vendor = records.find(item.project, typed)
    if vendor is None or fold(vendor.name) == fold(typed):
        return values
    return {**values, FieldRole.VENDOR.value: vendor.name}


def _answer(entry: Entry, words: Sequence[Word], page: Page) -> matching.Answer:
    reading = entry.prediction.field_reading or FieldReading(None, 0)
    value, field_type = entry.value, FieldType(entry.field.type)
    is_text = field_type == FieldType.TEXT
    return matching.Answer(
        value,
        (reading.value or "") if is_text else "",
        bool(is_text and value and page.prints(value)),
        *habits.spots_of(field_type, reading, words, value),
    )


def _vendor_called(item: Item, name: str) -> Vendor | None:
    if not fold(name):
        return None
    if not (vendor := records.find(item.project, name)):
        bulk.insert([vendor := Vendor(project_id=item.project_id, name=name[:500])])
    return vendor


def _details(
    name: str,
    answered: Sequence[Entry],
    answers: Mapping[str, matching.Answer],
    words: Sequence[Word],
) -> Iterator[tuple[str, str]]:
    """The kind and the text of each detail that these answers confirm."""
    yield Kind.SPELLING, name
    for entry in answered:
        field, value, reading = entry.field, entry.value, entry.prediction.field_reading
        if not isinstance(value, str):
            continue
        if field.type == FieldType.IBAN:
            yield Kind.IBAN, value
        elif field.name in DETAIL_OF_ROLE:
            yield DETAIL_OF_ROLE[field.name], value
        elif field.name == FieldRole.VENDOR:
            read = answers[field.name].read
            if not same_value(FieldType.TEXT, read, name) and matching.holds(read, name):
                yield Kind.PRINTED, read
        elif field.type == FieldType.DATE and reading:
            printed = " ".join(words[position].text for position in reading.words)
            if order := order_shown_by(printed, value):
                yield Kind.DATE_ORDER, order


def _remove_sources(document: ConfirmedDocument, wanted: Wanted) -> list[VendorDetail]:
    """Remove the others, and take those that stay out of `wanted`. Returns what may have gone."""
    gone = []
    for source in document.sources.select_related("detail__vendor"):
        detail = source.detail
        if wanted.pop((detail.vendor_id, detail.kind, detail.key), None) is None:
            source.delete()
            gone.append(detail)
    return gone


def _add_sources(document: ConfirmedDocument, wanted: Wanted) -> list[VendorDetail]:
    """Returns the details that are new to its vendor."""
    if not (wanted and (vendor := document.vendor)):
        return []
    existing = _details_with(vendor.pk, {key for _, _, key in wanted})
    details = {(each.kind, each.key): each for each in existing}
    added, sources = [], []
    for each in existing:
        each.vendor = vendor
    for (_, kind, key), text in wanted.items():
        if (detail := details.get((kind, key))) is None:
            detail = records.create_detail(vendor, kind, text)
            added.append(detail)
        elif detail.is_removed:  # a person has now confirmed it anew
            vendor.details.filter(pk=detail.pk).update(is_removed=False)
            added.append(detail)
        sources.append(DetailSource(detail=detail, document=document))
    bulk.insert(sources)
    return added


@prepared.objects
def _details_with(vendor_id: int, keys: set[str]) -> QuerySet[VendorDetail]:
    return VendorDetail.objects.filter(vendor=vendor_id, key__in=keys)
