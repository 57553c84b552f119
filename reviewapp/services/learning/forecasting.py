"""What the gate would do with items like the latest, under saved or unsaved settings."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta

from django.db.models import Count, Exists, OuterRef
from django.utils import timezone

from reviewapp.confidence import curves
from reviewapp.confidence.certificate import Certificate
from reviewapp.confidence.probability import Model
from reviewapp.models import Calibration, Entry, Field, Item, Project, Review, State
from reviewapp.schema.reasons import OVERRIDES, Reason
from reviewapp.services.gate.audit_sampling import Lottery
from reviewapp.services.gate.deciding import Gate
from reviewapp.services.learning import certifying
from reviewapp.services.projects import live_versions

RECENT_ITEMS = 300
RECENT_REVIEWS = 500
PACE_OVER = timedelta(days=14)
ASSUMED_SECONDS_PER_VALUE = 4.0
PER_ITEMS = 1_000
FEWEST_ITEMS_OF_A_VENDOR = 5
FURTHEST_DAYS = 2 * 365

Recent = dict[Item, list[Entry]]


@dataclass(frozen=True)
class Holdup:
    """How often a field sends its item to a person, and the commonest reason."""

    field: Field
    share: float
    alone: float  # the share of items in which it is the only one
    reason: Reason | None


@dataclass(frozen=True)
class Forecast:
    certificate: Certificate
    items: int  # that it rests on
    passing: float  # the share of items that the gate lets through
    exact: float  # the share that are e-invoices with nothing to audit
    exact_passing: float  # the part of `passing` that they make up
    audit_chance: float
    values_checked: float  # for each item, audits included
    seconds_per_value: float | None  # None until reviews have been timed
    reviews_per_day: float
    holdups: list[Holdup]  # worst first
    worst_vendor: tuple[str, float] | None  # with the share of all items that it holds up

    @property
    def untouched(self) -> float:
        return self.passing - (self.passing - self.exact_passing) * self.audit_chance

    @property
    def error(self) -> curves.Interval:
        """The share of audits in which the gate would have left a wrong value unchecked."""
        wrong = self.certificate.wrong
        return curves.error_interval([1] * wrong + [0] * (self.certificate.audits - wrong))

    @property
    def wrong_items(self) -> float:
        return PER_ITEMS * self.error.error * (1 - self.audit_chance) * (1 - self.exact)

    @property
    def review_hours(self) -> float:
        seconds = self.seconds_per_value or ASSUMED_SECONDS_PER_VALUE
        return PER_ITEMS * self.values_checked * seconds / 3600

    @property
    def reviews_needed(self) -> int | None:
        """Until more items go untouched. Only the audits among reviews bring that nearer."""
        if (audits := self.certificate.audits_needed) is None or not self.audit_chance:
            return None
        audited = self.audit_chance * (1 - self.exact)
        return math.ceil(audits * (1 - self.untouched) / audited) if audited else None

    @property
    def expected_on(self) -> date | None:
        if self.reviews_needed is None or not self.reviews_per_day:
            return None
        days = self.reviews_needed / self.reviews_per_day
        return timezone.localdate() + timedelta(days=round(days)) if days < FURTHEST_DAYS else None


def current(project: Project) -> Forecast:
    fields = list(project.fields.switched_on())
    return _forecast(project, fields, live_versions.calibration_of(live_versions.live(project)))


def preview(project: Project, fields: Sequence[Field]) -> Forecast:
    """Under the settings now on `project` and on `fields`, which are all that are switched on."""
    calibration = live_versions.calibration_of(live_versions.live(project))
    certificate, _ = certifying.certificate_for(calibration.extractor, project, fields)
    calibration.certificate = asdict(certificate)
    return _forecast(project, fields, calibration)


def _forecast(project: Project, fields: Sequence[Field], calibration: Calibration) -> Forecast:
    gate, recent = Gate(project, fields, calibration), _recent(project, fields, calibration)
    certificate, chance, count = gate.certificate, Lottery(gate).chance, max(len(recent), 1)
    asked = _asked(gate, recent)
    passing = sum(not entries for entries in asked.values()) / count
    exact = [len(entries) for item, entries in asked.items() if item.is_exact]
    unaudited = sum(map(len, asked.values())) / count
    checked = unaudited + chance * (
        len(fields) * (1 - len(exact) / count) - (unaudited - sum(exact) / count)
    )
    if not certificate.budget:  # everything is asked, so look at what a first budget would ask
        gate.certificate = replace(certificate, budget=project.target_error)
        asked = _asked(gate, recent)
    seconds, pace = _timing(project)
    return Forecast(
        certificate=certificate,
        items=len(recent),
        passing=passing,
        exact=len(exact) / count,
        exact_passing=exact.count(0) / count,
        audit_chance=chance,
        values_checked=checked,
        seconds_per_value=seconds,
        reviews_per_day=pace,
        holdups=sorted(
            (_holdup(field, asked) for field in fields),
            key=lambda each: (-each.share, -each.alone, each.reason not in OVERRIDES),
        ),
        worst_vendor=_worst_vendor(asked),
    )


def _recent(project: Project, fields: Sequence[Field], calibration: Calibration) -> Recent:
    """The latest items as they were read, with today's probabilities and date order."""
    latest = project.items.filter(state__in=[State.REVIEW, State.DONE]).order_by("-received_at")
    items = {item.pk: item for item in latest.only("project", "vendor", "is_exact")[:RECENT_ITEMS]}
    by_id = {field.pk: field for field in fields}
    rows = Entry.objects.filter(
        item__in=items, field__in=by_id, prediction__extractor=calibration.extractor
    )
    entries = list(rows)
    probabilities = Model.from_json(calibration.probability).predict_many(
        [by_id[entry.field_id].name for entry in entries], [entry.features for entry in entries]
    )
    recent: Recent = defaultdict(list)
    for entry, probability in zip(entries, probabilities.tolist(), strict=True):
        entry.field = by_id[entry.field_id]
        entry.confidence = entry.confidence if entry.is_exact else probability
        if project.date_order and Reason.AMBIGUOUS_DATE in entry.reasons:
            entry.reasons.remove(Reason.AMBIGUOUS_DATE)
        recent[items[entry.item_id]].append(entry)
    return recent


def _asked(gate: Gate, recent: Recent) -> Recent:
    gate.decide_all(list(recent.items()))
    return {item: [each for each in entries if each.waiting] for item, entries in recent.items()}


def _holdup(field: Field, asked: Recent) -> Holdup:
    own = [(each, len(all_)) for all_ in asked.values() for each in all_ if each.field is field]
    reasons = Counter(_main_reason(entry) for entry, _ in own)
    count = max(len(asked), 1)
    alone = sum(among == 1 for _, among in own)
    return Holdup(
        field, len(own) / count, alone / count, max(reasons, key=reasons.__getitem__, default=None)
    )


def _main_reason(entry: Entry) -> Reason:
    overrides = [reason for reason in entry.reasons if reason in OVERRIDES]
    return Reason((overrides or entry.reasons[-1:])[0])


def _worst_vendor(asked: Recent) -> tuple[str, float] | None:
    held = Counter(item.vendor for item, entries in asked.items() if entries and item.vendor)
    for vendor, count in held.most_common(1):
        if count >= FEWEST_ITEMS_OF_A_VENDOR:
            return vendor, count / len(asked)
    return None


def _timing(project: Project) -> tuple[float | None, float]:
    """Seconds for each value, and reviews a day, over the latest reviews."""
    is_own = Exists(project.items.filter(pk=OuterRef("item")))  # a join would sort them all
    kinds = (Review.Kind.REVIEW, Review.Kind.AUDIT, Review.Kind.BLIND)
    own = Review.objects.filter(is_own, kind__in=kinds).order_by("-id")
    latest = Review.objects.filter(pk__in=list(own.values_list("pk", flat=True)[:RECENT_REVIEWS]))
    reviews = list(latest.annotate(values=Count("decisions")))
    timed = [each for each in reviews if each.seconds and each.kind != Review.Kind.BLIND]
    values = sum(each.values for each in timed)
    seconds = sum(each.seconds or 0 for each in timed) / values if values else None
    ages = [age for each in reviews if (age := timezone.now() - each.created_at) < PACE_OVER]
    days = max(max(ages, default=timedelta()) / timedelta(days=1), 1)
    return seconds, len(ages) / days
