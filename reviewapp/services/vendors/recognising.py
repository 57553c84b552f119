"""Matching a new document to a vendor, and its text fields to values that people confirmed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from reviewapp.confidence import likeness, matching, snapping
from reviewapp.confidence.likeness import Fingerprint, Page, plain
from reviewapp.confidence.matching import Answer, Known, Match, Neighbour
from reviewapp.models import ConfirmedDocument, Vendor
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.roles import FieldRole
from reviewapp.services.vendors import index, records, senders
from reviewapp.services.vendors.records import Kind, Scope

HABIT_DOCUMENTS = 6
MOST_FETCHED = 3  # vendors that the page names, beyond those of its neighbours
SAME_LAYOUT = 0.5  # the likeness at which, with no vendor to go by, a document's habits count


@dataclass(frozen=True, slots=True)
class Recognition:
    matches: dict[str, Match] = field(default_factory=dict)  # by field name, likely or not
    vendor: Vendor | None = None  # the one that the vendor field will name
    same_sender: list[Neighbour] = field(default_factory=list)  # the most alike first
    neighbours: list[Neighbour] = field(default_factory=list)
    tax_ids: set[str] = field(default_factory=set)  # the keys of the vendor's confirmed ones


class Recogniser:
    """One document against a project's confirmed ones. It writes nothing."""

    def __init__(
        self,
        scope: Scope,
        page: Page,
        readings: Mapping[FieldSpec, FieldReading],
        word_counts: Mapping[str, int],
        most_count: int,
        sender: str,
    ) -> None:
        self.sender = sender
        self.scope, self.page, self.readings, self.word_counts = scope, page, readings, word_counts
        self.rarities = {
            term: likeness.rarity(word_counts.get(term, 0), most_count)
            for term in page.fingerprint.terms
        }
        self.vendor_tax_ids: dict[int, set[str]] = defaultdict(set)

    def recognise(self) -> Recognition:
        texts = {s: r for s, r in self.readings.items() if snapping.holds_names(s)}
        value_terms = [
            index.value_term(spec.name, value)
            for spec, reading in texts.items()
            for value in _options(reading)[:2]
        ]
        ids = index.similar_items(self.scope, self.page.fingerprint, self.word_counts, value_terms)
        neighbours = self._neighbours(ConfirmedDocument.objects.filter(item__in=ids))
        matches, vendor = {}, None
        for spec, reading in texts.items():
            is_vendor = spec.name == FieldRole.VENDOR
            knowns = self._vendors(reading, neighbours) if is_vendor else _values(spec, neighbours)
            match = matching.best_match(spec.name, reading, self.page, knowns, not is_vendor)
            if match and reading.is_exact:
                # An exact name is another vendor's only if it is unknown, and the tax id is theirs.
                is_known = reading.value and records.find(self.scope.project, reading.value)
                match = match if match.known.has_tax_id and not is_known else None
            if match:
                matches[spec.name] = match
            if is_vendor:
                name = match.known.value if match and match.is_likely else reading.value
                vendor = records.find(self.scope.project, name) if name else None
        if vendor:
            own = [each for each in neighbours if each.vendor_id == vendor.pk]
            same = _most_alike_first(own + self._latest_of(vendor.pk, own))[: 2 * HABIT_DOCUMENTS]
        elif any(spec.name == FieldRole.VENDOR for spec in texts):
            same = []
        else:
            same = [each for each in neighbours if each.likeness >= SAME_LAYOUT]
        return Recognition(
            matches, vendor, same, neighbours, self.vendor_tax_ids[vendor.pk if vendor else 0]
        )

    def _neighbours(self, documents: QuerySet[ConfirmedDocument]) -> list[Neighbour]:
        rows = documents.values_list("item", "vendor", "fingerprint", "answers", "is_outdated")
        found = []
        for item_id, vendor_id, saved, answers, is_outdated in rows:
            if not is_outdated:
                theirs = Fingerprint(**saved)
                alike = likeness.likeness(self.page.fingerprint, theirs, self.rarities)
                given = {name: Answer(**answer) for name, answer in answers.items()}
                found.append(Neighbour(item_id, vendor_id, alike, theirs, given))
        return _most_alike_first(found)

    def _latest_of(self, vendor_id: int, found: Sequence[Neighbour]) -> list[Neighbour]:
        """These include documents on which people checked only some values."""
        documents = ConfirmedDocument.objects.filter(self.scope.allows("item"), vendor=vendor_id)
        others = documents.exclude(item__in=[each.item_id for each in found])
        return self._neighbours(others.order_by("-item_id")[:HABIT_DOCUMENTS])

    def _vendors(self, reading: FieldReading, neighbours: list[Neighbour]) -> list[Known]:
        """The neighbours' vendors, and the sender's, and those that the page names."""
        documents = defaultdict(list)
        for each in neighbours:
            if each.vendor_id and FieldRole.VENDOR in each.answers:
                documents[each.vendor_id].append(each)
        tax_id = next(
            (r.value for s, r in self.readings.items() if s.name == FieldRole.TAX_ID), None
        )
        owners = self._owners(reading, tax_id)
        # Ids and long names say most.
        telling = sorted(owners, key=lambda each: (each[0] == Kind.SPELLING, -len(each[1]), each))
        named = dict.fromkeys(min(owners[each]) for each in telling)
        missing = [each for each in named if each not in documents][:MOST_FETCHED]
        mailer, mailed = senders.vendor_of(self.scope, "" if reading.is_exact else self.sender)
        if mailer and mailer not in (*documents, *missing):
            missing.append(mailer)
        for vendor_id in missing:
            latest = self._latest_of(vendor_id, [])
            documents[vendor_id] = [each for each in latest if FieldRole.VENDOR in each.answers]

        knowns = self._records(documents)
        for (kind, key), vendor_ids in owners.items():
            printed_by = {n.vendor_id for n in neighbours if key in n.fingerprint.numbers}
            # An id that several vendors show, such as the buyer's own, names none of them.
            if len(vendor_ids | printed_by - {None}) == 1 and (
                known := knowns.get(min(vendor_ids))
            ):
                known.has_tax_id |= kind == Kind.TAX_ID
                known.has_iban |= kind == Kind.IBAN
        for vendor_id, known in knowns.items():
            known.mailed = mailed if vendor_id == mailer else 0
            if tax_id and (confirmed := self.vendor_tax_ids[vendor_id]):
                known.has_other_tax_id = records.key_of(Kind.TAX_ID, tax_id) not in confirmed
        return list(knowns.values())

    def _owners(self, reading: FieldReading, tax_id: str | None) -> dict[tuple[str, str], set[int]]:
        """The vendors of each confirmed detail that is on the page, by its kind and key."""
        ibans = [r.value for s, r in self.readings.items() if s.type == FieldType.IBAN and r.value]
        texts = {
            Kind.TAX_ID: [*self.page.possible_ids, *filter(None, [tax_id])],
            Kind.IBAN: [*self.page.ibans, *ibans],
            Kind.SPELLING: [
                *_options(reading),
                *(reading.value or "").split(),
                *self.page.possible_names,
            ],
        }
        wanted = {(kind, records.key_of(kind, text)) for kind in texts for text in texts[kind]}
        details = self.scope.details.filter(
            project=self.scope.project, key__in={key for _, key in wanted}
        )
        owners = defaultdict(set)
        for kind, key, vendor_id in details.values_list("kind", "key", "vendor"):
            if (kind, key) in wanted:
                owners[kind, key].add(vendor_id)
        return owners

    def _records(self, documents: Mapping[int, list[Neighbour]]) -> dict[int, Known]:
        details = self.scope.details.filter(
            Q(kind__in=[Kind.SPELLING, Kind.TAX_ID]), vendor__in=list(documents)
        )
        knowns: dict[int, Known] = {}
        columns = ("vendor", "vendor__name", "kind", "key", "text", "entered_by")
        for vendor_id, name, kind, key, text, admin in details.values_list(*columns):
            known = knowns.setdefault(vendor_id, Known(name, documents=documents[vendor_id]))
            known.is_entered |= admin is not None
            if kind == Kind.SPELLING:
                known.spellings.add(text)
            else:
                self.vendor_tax_ids[vendor_id].add(key)
        # A name that no person has checked is not yet one to give to other documents.
        return {pk: known for pk, known in knowns.items() if known.documents or known.is_entered}


def _values(spec: FieldSpec, neighbours: Iterable[Neighbour]) -> list[Known]:
    knowns: dict[str, Known] = {}
    for each in neighbours:
        value = answer.value if (answer := each.answers.get(spec.name)) else None
        if value and snapping.is_name(spec, value):
            knowns.setdefault(plain(value), Known(value)).documents.append(each)
    return list(knowns.values())


def _options(reading: FieldReading) -> list[str]:
    return list(filter(None, [reading.value, *(each.value for each in reading.alternatives)]))


def _most_alike_first(neighbours: Iterable[Neighbour]) -> list[Neighbour]:
    return sorted(neighbours, key=lambda each: (each.likeness, each.item_id), reverse=True)
