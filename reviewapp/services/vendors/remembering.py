"""Keeping vendors' records and the confirmed documents in line with people's answers.

All of it follows from an item's answers as they stand, so the same call serves an answer, a
correction and an undo. Call it inside the transaction that changed them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

from reviewapp.confidence import habits, matching, snapping
from reviewapp.confidence.likeness import Page
from reviewapp.models import ConfirmedDocument, DetailSource, Entry, Item, Vendor, VendorDetail
from reviewapp.schema.fields import FieldType, Value
from reviewapp.schema.readings import FieldReading, Word
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import fold, same_value
from reviewapp.schema.values.dates import order_shown_by
from reviewapp.services.vendors import ibans, index, records
from reviewapp.services.vendors.records import Kind

NOT_KEPT = (FieldType.LABEL, FieldType.TABLE)
DETAIL_OF_ROLE: dict[str, Kind] = {
    FieldRole.ADDRESS: Kind.ADDRESS,
    FieldRole.TAX_ID: Kind.TAX_ID,
    FieldRole.CURRENCY: Kind.CURRENCY,
}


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

    document = ConfirmedDocument.objects.filter(item=item).first() or ConfirmedDocument(item=item)
    index.replace_terms(item.pk, document.terms, terms)
    document.vendor = _vendor_called(item, name)
    document.fingerprint, document.terms = asdict(page.fingerprint), terms
    document.answers = {field_name: asdict(answer) for field_name, answer in answers.items()}
    was_outdated, document.is_outdated = document.is_outdated, False
    document.save()
    shown = list(_details(name, answered, answers, words)) if document.vendor else []
    changed = _replace_sources(document, shown)
    if not was_outdated:
        ibans.update_reasons(item, entries, changed)
    records.tidy({detail.vendor for detail in changed})


def forget(item: Item) -> None:
    if document := ConfirmedDocument.objects.filter(item=item).first():
        changed = _replace_sources(document, [])
        index.replace_terms(item.pk, document.terms, [])
        document.delete()
        ibans.update_reasons(item, [], changed)
        records.tidy({detail.vendor for detail in changed})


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
    found = records.find(item.project, name)
    return found or Vendor.objects.create(project_id=item.project_id, name=name[:500])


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


def _replace_sources(
    document: ConfirmedDocument, shown: list[tuple[str, str]]
) -> list[VendorDetail]:
    """Make it a source of these details alone. Returns those that may have come or gone."""
    wanted = {(document.vendor_id, kind, records.key_of(kind, text)): text for kind, text in shown}
    changed = []
    for source in document.sources.select_related("detail__vendor"):
        detail = source.detail
        if wanted.pop((detail.vendor_id, detail.kind, detail.key), None) is None:
            source.delete()
            changed.append(detail)
    if not (wanted and (vendor := document.vendor)):
        return changed
    existing = vendor.details.filter(key__in=[key for _, _, key in wanted], is_removed=False)
    details = {(vendor.pk, each.kind, each.key): each for each in existing}
    for (_, kind, key), text in wanted.items():
        if key and (vendor.pk, kind, key) not in details:
            details[vendor.pk, kind, key] = detail = records.add_detail(vendor, kind, text)
            if detail.is_removed:  # a person has now confirmed it anew
                vendor.details.filter(pk=detail.pk).update(is_removed=False)
            changed.append(detail)
    DetailSource.objects.bulk_create(
        DetailSource(detail=details[each], document=document) for each in wanted if each in details
    )
    return changed
