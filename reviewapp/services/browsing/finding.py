"""The items that pass some filters, at a cost that does not grow with their number.

A search first reads a sample of its matches: all of them if they are few. The sample gives the
counts, and shows how to cut the matches into ranges that are short enough to read whole.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import chain, islice, pairwise
from operator import and_, or_
from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils.datastructures import MultiValueDict

from reviewapp.models import Item, Project, SearchRow
from reviewapp.services.browsing import fulltext, terms, words
from reviewapp.services.browsing.filters import SearchFilters, parse
from reviewapp.services.browsing.fulltext import Query
from reviewapp.services.browsing.words import Condition
from reviewapp.services.common.queries import CHUNK

SAMPLE_SIZE = 2_000  # about the most rows that are read for the counts
LONGEST_RANGE = 20_000  # in matches
TERM_COLUMNS = ("file_terms", "value_terms", "page_terms")


class Match(NamedTuple):
    id: int  # the search row's: see terms.key_of
    status: str
    labels: str
    vendor: str
    amount: float | None
    folders: str


class Sample(NamedTuple):
    matches: list[Match]
    rate: int  # it holds one match in so many


class Search:
    """`browsed` leaves out items that have no values: unread, failed and rejected ones."""

    def __init__(self, project: Project, filters: SearchFilters, *, browsed: bool = True) -> None:
        self.project, self.filters, self.browsed = project, filters, browsed
        self.query = filters.as_query()

    def or_by_prefixes(self) -> "Search":
        """If no item has the whole words, the search for words that begin with them."""
        typed = self.filters.q
        if self.sample.matches or (starred := words.as_prefixes(typed)) == typed:
            return self
        if self.filters != SearchFilters(typed) and self._with(SearchFilters(typed)).sample.matches:
            return self
        wider = self._with(replace(self.filters, q=starred))
        return wider if wider.sample.matches else self

    def _with(self, filters: SearchFilters) -> "Search":
        return Search(self.project, filters, browsed=self.browsed)

    def _narrowed(self, *more: Condition, rate: int = 1) -> Query:
        assert self.query
        among: Condition = [(terms.sample(self.project.pk, rate, browsed=self.browsed),)]
        return replace(self.query, conditions=[among, *self.query.conditions, *more])

    @cached_property
    def sample(self) -> Sample:
        if not self.query:
            return Sample([], 1)
        sparsest = self._sample_at(terms.SAMPLE_RATES[-1])
        estimate = len(sparsest.matches) * sparsest.rate
        rates = [rate for rate in terms.SAMPLE_RATES[:-1] if estimate <= rate * SAMPLE_SIZE]
        return self._sample_at(rates[0]) if rates else sparsest

    def _sample_at(self, rate: int) -> Sample:
        found = fulltext.rows(self._narrowed(rate=rate), Match._fields)
        return Sample(list(map(Match._make, found)), rate)

    def count_with(self, term: str) -> int:
        """Exactly. Only for a term that the sample has shown to be rare."""
        return len(fulltext.rows(self._narrowed([(term,)])))

    def newest(self, count: int, before: int | None = None) -> list[int]:
        """The keys of so many matches, newest first."""
        top = (before or terms.LAST_KEY) - 1
        sampled = sorted((each.id for each in self.sample.matches if each.id <= top), reverse=True)
        if self.sample.rate == 1:
            return sampled[:count]
        assert self.query
        oldest, newest = self.query.keys or (terms.FIRST_KEY, top)
        # The bounds of the stored keys keep the first and the last range short.
        top = min(top, newest, SearchRow.objects.aggregate(last=Max("id"))["last"])
        cuts = [top + 1, *self._cuts(sampled, count), oldest]
        ranges = (self._keys_between(low, high - 1) for high, low in pairwise(cuts) if low < high)
        return list(islice(chain.from_iterable(ranges), count))

    def _keys_between(self, low: int, high: int) -> list[int]:
        months = terms.around_days(terms.day_in(low), terms.day_in(high))
        found = fulltext.rows(replace(self._narrowed(months), keys=(low, high)))
        return sorted((key for (key,) in found), reverse=True)

    def ids(self, after: int = 0, expected: int = LONGEST_RANGE) -> Iterator[list[int]]:
        """All matching items in order of id, a list at a time, the first of about `expected`."""
        every = (terms.item_in(match.id) for match in self.sample.matches)
        sampled = sorted(each for each in every if each > after)
        if self.sample.rate == 1:
            yield sampled
            return
        last = Item.objects.aggregate(last=Max("id"))["last"]
        for low, high in pairwise([after, *self._cuts(sampled, expected), last]):
            if low < high:
                query = self._narrowed(terms.around_ids(low + 1, high))
                found = fulltext.rows(replace(query, item_ids=(low + 1, high)))
                yield sorted(terms.item_in(key) for (key,) in found)

    def first_of(self, items: QuerySet[Item], after: int, count: int) -> list[int]:
        """The lowest ids above `after`, among those of these items that match."""
        found: list[int] = []
        for ids in self.ids(after, expected=count):
            for start in range(0, len(ids), CHUNK):
                found += _those_in(items, ids[start : start + CHUNK])
                if len(found) >= count:
                    return found[:count]
        return found

    def _cuts(self, sampled: Sequence[int], expected: int) -> Iterator[int]:
        """Each range is twice as long as the one before it, up to a limit."""
        at, step = 0, expected // self.sample.rate + 2
        while (at := at + step) < len(sampled):
            yield sampled[at]
            step = min(2 * step, LONGEST_RANGE // self.sample.rate)

    @cached_property
    def condition(self) -> Q:
        """For a query on items that has an order of its own, and stops after a few."""
        if self.sample.rate == 1:
            return Q(pk__in=next(self.ids()))
        # With so many matches, testing each item in turn soon finds some.
        query = self._narrowed()
        tests = [
            reduce(or_, (reduce(and_, map(_has_term, all_of)) for all_of in condition))
            for condition in query.conditions
            if condition
        ]
        tests += [Q(search_row__id__range=query.keys)] if query.keys else []
        tests += [Q(search_row__amount__range=query.amounts)] if query.amounts else []
        return reduce(and_, tests)

    def among(self, item_ids: Sequence[int]) -> list[int]:
        """Those of these items that match, in the same order."""
        items = Item.objects.filter(self.condition, pk__in=item_ids)
        found = set(items.values_list("pk", flat=True))
        return [each for each in item_ids if each in found]


def _those_in(items: QuerySet[Item], ids: Sequence[int]) -> list[int]:
    """By a subquery, or SQLite reads the whole project's index rather than look up the ids."""
    chosen = Item.objects.filter(Exists(items.filter(pk=OuterRef("pk"))), pk__in=ids)
    return sorted(chosen.values_list("pk", flat=True))


def condition_in(project: Project, parameters: MultiValueDict[str, str]) -> Q | None:
    """None if the parameters hold no filter. Raises Refused."""
    asked = parse(project, parameters)
    return Search(project, asked).condition if asked else None


def _has_term(term: str) -> Q:
    text = f" {term[:-1]}" if term.endswith("*") else f" {term} "
    return reduce(or_, (Q(**{f"search_row__{each}__contains": text}) for each in TERM_COLUMNS))
