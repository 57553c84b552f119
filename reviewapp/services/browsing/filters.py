"""What a person or a program asks for. Pages, the API and exports take the same parameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from datetime import date
from typing import TypeVar

from django.utils.datastructures import MultiValueDict

from reviewapp.models import Field, Project, SearchRow
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import FieldType
from reviewapp.schema.values import clean_text
from reviewapp.schema.values.amounts import parse_amount
from reviewapp.schema.values.dates import parse_date
from reviewapp.services.browsing import terms, words
from reviewapp.services.browsing.fulltext import Query
from reviewapp.services.common.errors import Refused

LONGEST_SEARCH = 200
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class SearchFilters:
    """Each is named as its parameter is. An item must pass them all."""

    q: str = ""
    label: Sequence[Field] = ()
    vendor: str = ""
    source: str = ""  # a whole source, or a folder of them
    status: str = ""
    amount_from: float | None = None
    amount_to: float | None = None
    date_from: date | None = None
    date_to: date | None = None

    def __bool__(self) -> bool:
        return self != SearchFilters()

    def as_query(self) -> Query | None:
        """None if nothing can match."""
        conditions = words.conditions_for(self.q)
        if self.q and not conditions:
            return None
        conditions += [[(terms.label(field.pk),)] for field in self.label]
        if self.vendor:
            conditions.append([(terms.vendor(self.vendor),)])
        if self.source:
            conditions.append([(terms.source(self.source + end),) for end in ("", "/")])
        if self.status:
            conditions.append([(terms.status(self.status),)])
        keys = amounts = None
        if self.date_from or self.date_to:
            first, last = self.date_from or date.min, self.date_to or date.max
            keys = terms.key_of(first, 0), terms.key_of(last, terms.IDS_IN_A_DAY - 1)
            conditions.append(terms.around_days(first, last))
        if self.amount_from is not None or self.amount_to is not None:
            least = -terms.LARGEST_AMOUNT if self.amount_from is None else self.amount_from
            amounts = least, terms.LARGEST_AMOUNT if self.amount_to is None else self.amount_to
            conditions.append(terms.around_amounts(*amounts))
        return Query(conditions, keys=keys, amounts=amounts)


PARAMETERS = [field.name for field in fields(SearchFilters)]


def parse(project: Project, parameters: MultiValueDict[str, str]) -> SearchFilters:
    """Raises Refused, with a sentence about the first parameter that cannot be used."""
    typed = {name: clean_text(parameters.get(name) or "") for name in PARAMETERS}
    if len(typed["q"]) > LONGEST_SEARCH:
        raise Refused(f"A search can have at most {LONGEST_SEARCH} characters.")
    if typed["status"] and typed["status"] not in SearchRow.Status:
        raise Refused(f"The status is one of {', '.join(SearchRow.Status.values)}.")

    def range_of(name: str, read: Callable[[str], T]) -> tuple[T | None, T | None]:
        try:
            ends = [typed[f"{name}_{end}"] for end in ("from", "to")]
            low, high = (read(text) if text else None for text in ends)
        except InvalidValue as problem:
            raise Refused(str(problem)) from problem
        if low is not None and high is not None and low > high:  # type: ignore[operator]
            raise Refused(f"The range of {name}s ends before it begins.")
        return low, high

    return SearchFilters(
        typed["q"],
        _labels(project, parameters.getlist("label")),
        typed["vendor"],
        typed["source"],
        typed["status"],
        *range_of("amount", lambda text: float(parse_amount(text))),
        *range_of("date", parse_date),
    )


def labels_of(project: Project) -> list[Field]:
    return list(project.fields.filter(type=FieldType.LABEL))


def _labels(project: Project, names: Sequence[str]) -> tuple[Field, ...]:
    if not (names := [clean_text(name) for name in names if name]):
        return ()
    labels = labels_of(project)
    known = {text.casefold(): field for field in labels for text in (field.title, field.name)}
    known |= {field.name: field for field in labels}
    chosen = []
    for name in names:
        if not (field := known.get(name) or known.get(name.casefold())):
            listed = ", ".join(field.name for field in labels) or "none"
            raise Refused(f"There is no label “{name[:60]}”. This project has: {listed}.")
        chosen.append(field)
    return tuple(dict.fromkeys(chosen))
