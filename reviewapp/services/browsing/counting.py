"""How many of a search's matches each further filter would leave."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, TypeVar

from reviewapp.models import Field
from reviewapp.schema.values import fold
from reviewapp.services.browsing import terms
from reviewapp.services.browsing.finding import Search

AMOUNT_BANDS = (0, 10, 100, 1_000, 10_000)  # where each begins; the first is of negative amounts
MOST_LISTED = 12
RARE = 8  # with fewer in the sample, a label is counted exactly, so that none is overlooked
T = TypeVar("T")


class Count(NamedTuple):
    number: int
    is_exact: bool


@dataclass(frozen=True, slots=True)
class Counts:
    total: Count
    labels: dict[Field, Count]
    statuses: dict[str, Count]
    vendors: dict[str, Count]
    folders: dict[str, Count]  # directly inside the chosen one
    months: dict[date, Count]  # by their first days
    years: dict[int, Count]
    amounts: dict[int, Count]  # by how many of AMOUNT_BANDS the amount reaches


def of(search: Search, labels: Sequence[Field]) -> Counts:
    matches, rate = search.sample
    keys, statuses, tagged, vendors, amounts, folders = (
        zip(*matches, strict=True) if matches else [()] * 6
    )

    def scaled(counts: Mapping[T, int]) -> dict[T, Count]:
        return {name: _scaled(count, rate) for name, count in counts.items()}

    def counted(sampled: int, term: str) -> Count:
        is_rare = rate > 1 and sampled < RARE
        return Count(search.count_with(term), True) if is_rare else _scaled(sampled, rate)

    by_label = _each_part(Counter(tagged), " ")
    months, years = Counter[date](), Counter[int]()
    for day, count in sorted(Counter(key // terms.IDS_IN_A_DAY for key in keys).items()):
        month = date.fromordinal(day).replace(day=1)
        months[month] += count
        years[month.year] += count
    bands = Counter(bisect_right(AMOUNT_BANDS, each) for each in amounts if each is not None)
    return Counts(
        total=_scaled(len(matches), rate),
        labels={each: counted(by_label[str(each.pk)], terms.label(each.pk)) for each in labels},
        statuses=scaled(Counter(statuses)),
        vendors=scaled(_most_common_vendors(Counter(vendors))),
        folders=scaled(_folders_in(search.filters.source, _each_part(Counter(folders), "\n"))),
        months=scaled(months),
        years=scaled(years),
        amounts=scaled(dict(sorted(bands.items()))),
    )


def _scaled(sampled: int, rate: int) -> Count:
    """An estimate keeps two digits."""
    number = sampled * rate
    return Count(number if rate == 1 else round(number, 2 - len(str(number))), rate == 1)


def _each_part(joined: Counter[str], separator: str) -> Counter[str]:
    parts = Counter[str]()
    for text, count in joined.items():
        for part in text.split(separator):
            parts[part] += count
    return parts


def _most_common_vendors(spellings: Counter[str]) -> dict[str, int]:
    """Spellings that differ only in case and punctuation count as the most common of them."""
    usual: dict[str, str] = {}
    vendors = Counter[str]()
    for name, count in spellings.most_common():
        if name:
            vendors[usual.setdefault(fold(name), name)] += count
    return dict(vendors.most_common(MOST_LISTED))


def _folders_in(chosen: str, folders: Counter[str]) -> dict[str, int]:
    above = chosen and chosen.removesuffix("/") + "/"
    inside = {
        path: count
        for path, count in folders.items()
        if path.startswith(above) and path.count("/") == above.count("/") + 1
    }
    return dict(sorted(Counter(inside).most_common(MOST_LISTED)))
