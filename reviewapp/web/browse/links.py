"""The links that add a filter to the address, or take one off."""

import calendar
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from django.http import QueryDict

from reviewapp.models import SearchRow
from reviewapp.services.browsing.counting import AMOUNT_BANDS, Count, Counts
from reviewapp.services.browsing.filters import PARAMETERS, SearchFilters
from reviewapp.services.browsing.tag_errors import TagError

CENT = Decimal("0.01")


@dataclass(frozen=True, slots=True)
class Link:
    title: str
    address: str
    count: Count | None = None
    is_on: bool = False
    error: TagError | None = None


class Address:
    """The page's parameters, without the empty ones and without its place in the results."""

    def __init__(self, parameters: QueryDict) -> None:
        self.parameters = QueryDict(mutable=True)
        for name, values in parameters.lists():
            if name != "before" and any(values):
                self.parameters.setlist(name, list(filter(None, values)))

    def with_(self, **changes: object) -> str:
        """None takes a parameter off."""
        changed = self.parameters.copy()
        for name, value in changes.items():
            values = value if isinstance(value, list) else [value]
            changed.setlist(name, [str(each) for each in values if each is not None])
        return "?" + changed.urlencode(safe="/")

    def others(self, *shown: str) -> list[tuple[str, str]]:
        """For a form's hidden inputs."""
        lists = self.parameters.lists()
        return [(name, each) for name, values in lists if name not in shown for each in values]

    @property
    def filters_only(self) -> list[tuple[str, str]]:
        return [(name, value) for name, value in self.others() if name in PARAMETERS]


def choices(
    address: Address, filters: SearchFilters, counts: Counts, errors: Mapping[int, TagError]
) -> dict[str, list[Link]]:
    def toggle(name: str, value: str, title: str, count: Count) -> Link:
        is_on = bool(getattr(filters, name))  # every match has the chosen one
        return Link(title, address.with_(**{name: None if is_on else value}), count, is_on)

    labels = []
    for field, count in counts.labels.items():
        after = [each.name for each in dict.fromkeys([*filters.label, field])]
        if is_on := field in filters.label:
            after.remove(field.name)
        error = errors.get(field.pk)
        labels.append(Link(field.title, address.with_(label=after), count, is_on, error))
    return {
        "labels": labels,
        "vendors": [toggle("vendor", name, name, count) for name, count in counts.vendors.items()],
        "dates": list(_dates(address, filters, counts)),
        "amounts": list(_amounts(address, filters, counts)),
        "sources": [
            Link(path.split("/")[-2] or "/", address.with_(source=path), count)
            for path, count in counts.folders.items()
        ],
        "statuses": [
            toggle("status", value, title, counts.statuses[value])
            for value, title in SearchRow.Status.choices
            if value in counts.statuses
        ],
    }


def _dates(address: Address, filters: SearchFilters, counts: Counts) -> Iterator[Link]:
    """Years, or the months of the only year. A range that is already set is only narrowed."""
    periods = [
        (str(year), date(year, 1, 1), date(year, 12, 31), count)
        for year, count in counts.years.items()
    ]
    if len(periods) == 1:
        periods = [
            (f"{day:%B %Y}", day, day.replace(day=calendar.monthrange(day.year, day.month)[1]), n)
            for day, n in counts.months.items()
        ]
    for title, first, last, count in reversed(periods):
        first, last = max(first, filters.date_from or first), min(last, filters.date_to or last)
        yield Link(title, address.with_(date_from=first, date_to=last), count)


def _amounts(address: Address, filters: SearchFilters, counts: Counts) -> Iterator[Link]:
    for band, count in counts.amounts.items():
        start, end = (None, *AMOUNT_BANDS, None)[band : band + 2]
        if start is None:
            title = "Negative"
        else:
            title = f"{start:,} to {end:,}" if end else f"{start:,} and more"
        lows = [each for each in (start, filters.amount_from) if each is not None]
        highs = [
            each
            for each in (None if end is None else end - CENT, filters.amount_to)
            if each is not None
        ]
        least, most = max(lows, default=None), min(highs, default=None)
        yield Link(title, address.with_(amount_from=_figure(least), amount_to=_figure(most)), count)


def _figure(amount: float | Decimal | None) -> str | None:
    """Never with three decimals, which could be read as thousands."""
    return None if amount is None else f"{amount:.4f}".removesuffix("00").removesuffix(".00")


def in_use(address: Address, filters: SearchFilters) -> Iterator[Link]:
    """Each of these takes its filter off."""
    for field in filters.label:
        rest = [each.name for each in filters.label if each != field]
        yield Link(field.title, address.with_(label=rest))
    status = filters.status and SearchRow.Status(filters.status).label
    for name, title in (("vendor", filters.vendor), ("source", filters.source), ("status", status)):
        if title:
            yield Link(title, address.with_(**{name: None}))
    for name in ("amount", "date"):
        ends = {end: address.parameters.get(f"{name}_{end}") for end in ("from", "to")}
        if title := " ".join(f"{end} {typed}" for end, typed in ends.items() if typed):
            off = {f"{name}_{end}": None for end in ends}
            yield Link(f"{name.capitalize()} {title}", address.with_(**off))
