"""Checking the next batch against a layout, and closing it with the items that are ready."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from django.db import transaction
from django.db.models import QuerySet

from reviewapp.models import Batch, Item, Layout, User, VendorDefault
from reviewapp.schema.roles import FieldRole
from reviewapp.services.common.errors import Conflict
from reviewapp.services.exporting import batches, records
from reviewapp.services.exporting.layouts import saving
from reviewapp.services.exporting.layouts.values import Gap, Values
from reviewapp.services.exporting.records import Record

BY_DEFAULT = "the vendor list"


@dataclass(frozen=True, slots=True)
class Lacking:
    id: int
    file: str
    vendor: str
    gaps: list[Gap]


@dataclass(frozen=True, slots=True)
class Check:
    ready: list[int] = field(default_factory=list)  # the oldest, as many as fit in a batch
    lacking: list[Lacking] = field(default_factory=list)
    totals: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))  # by currency


class Incomplete(Conflict):
    def __init__(self, layout: Layout, lacking: list[Lacking]) -> None:
        count = "1 item lacks" if len(lacking) == 1 else f"{len(lacking):,} items lack"
        super().__init__(
            f"No batch was closed: {count} something that “{layout}” needs. Mend them, hold them "
            "back for a later batch, or mark them to be entered by hand."
        )
        self.problems = {
            str(each.id): " ".join(gap.sentence for gap in each.gaps) for each in lacking
        }


def check(layout: Layout) -> Check:
    found, writer = Check(), saving.writer_of(layout)
    for record in _records(layout, batches.unbatched(layout.project)):
        values = Values(record)
        if gaps := writer.gaps(record):
            vendor = values.text(FieldRole.VENDOR)
            found.lacking.append(Lacking(record["id"], record["file"], vendor, gaps))
            continue
        found.ready.append(record["id"])
        if (total := values.amount(FieldRole.TOTAL)) is not None:
            found.totals[values.text(FieldRole.CURRENCY)] += total
        if len(found.ready) == batches.MOST_ITEMS:
            break
    return found


def close(
    layout: Layout, user: User, *, hold_back: bool = False, by_hand: Collection[int] = ()
) -> Batch:
    """Items that lack something stop it, unless they are held back or listed in `by_hand`."""
    project, by_hand = layout.project, set(by_hand)
    found = check(layout)  # outside the transaction, since it may read any number of items
    lacking = [each for each in found.lacking if each.id not in by_hand]
    if lacking and not (
        hold_back and (found.ready or by_hand or any(batches.corrections(project)))
    ):
        raise Incomplete(layout, lacking)
    ids = [*by_hand, *(each for each in found.ready if each not in by_hand)][: batches.MOST_ITEMS]
    writer = saving.writer_of(layout)
    with transaction.atomic():
        # An item may have changed since the check. If it now lacks something, it is held back.
        new = [
            record
            for record in _records(layout, batches.unbatched(project).filter(pk__in=ids))
            if record["id"] in by_hand or not writer.gaps(record)
        ]
        if missing := by_hand - {record["id"] for record in new}:
            raise Conflict(f"No batch was closed: item {min(missing)} is not waiting for one.")
        return batches.close_with(project, user, new, layout, by_hand)


def _records(layout: Layout, items: QuerySet[Item]) -> Iterator[Record]:
    """An item that is older than a choice field cannot be answered for it. It gets its vendor's
    default, or it could never be booked."""
    defaults: dict[str, Record] = defaultdict(dict)
    listed = VendorDefault.objects.filter(field__project=layout.project)
    for vendor, name, value in listed.values_list("vendor__name", "field__name", "value"):
        defaults[vendor][name] = {
            "value": value,
            "decided_by": BY_DEFAULT,
            "route": None,
            "confidence": None,
        }
    for record in records.of_items(layout.project, items, batches.FINAL):
        yield record | {"fields": defaults.get(record["vendor_name"], {}) | record["fields"]}
