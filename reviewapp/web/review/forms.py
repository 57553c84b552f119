"""What the review pages send."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import TypeAdapter, ValidationError

from reviewapp.models import Closure, Item
from reviewapp.schema.fields import Row, Value
from reviewapp.schema.reasons import Reason
from reviewapp.services.common.errors import InvalidAnswers, Refused
from reviewapp.services.review import holds, table_checks
from reviewapp.services.review.grid import Answer
from reviewapp.services.review.queue import Filters, Order

PREFIX = "value."
MOST_IDS = 200
ROWS = TypeAdapter(list[Row])
REJECTIONS = (Closure.UNREADABLE, Closure.WRONG_KIND, Closure.DUPLICATE)


class FiltersForm(forms.Form):
    order = forms.ChoiceField(choices=Order.choices, required=False)
    search = forms.CharField(required=False, max_length=200)
    field = forms.CharField(required=False, max_length=60)
    reason = forms.ChoiceField(choices=[(each, each) for each in Reason], required=False)
    below = forms.FloatField(required=False, min_value=0, max_value=100)


class ScreenForm(forms.Form):
    """What every action says about the screen that it was taken on."""

    revision = forms.IntegerField(min_value=0, max_value=2**31)
    seconds = forms.FloatField(required=False, min_value=0)


class AnswerForm(ScreenForm):
    key = forms.CharField(max_length=64)
    stamp = forms.CharField(max_length=64)
    twin_seen = forms.IntegerField(required=False)


class RejectForm(ScreenForm):
    closure = forms.ChoiceField(choices=[(each, each.label) for each in REJECTIONS])


class EscalateForm(ScreenForm):
    note = forms.CharField(max_length=2000)


class MoveForm(ScreenForm):
    to = forms.SlugField()


class SplitForm(ScreenForm):
    starts = forms.RegexField(r"^\d{1,4}( \d{1,4})*$", required=False)
    boxes = forms.RegexField(r"^(\d{1,4}( \d(\.\d+)?){4};)+$", required=False)  # page and edges
    drop_rest = forms.BooleanField(required=False)

    def clean_starts(self) -> set[int]:
        return set(map(int, self.cleaned_data["starts"].split()))

    def clean_boxes(self) -> dict[int, list[tuple[float, ...]]]:
        boxes = defaultdict(list)
        for page, *edges in map(str.split, self.cleaned_data["boxes"].split(";")[:-1]):
            boxes[int(page)].append(tuple(map(float, edges)))
        return boxes


class GridForm(forms.Form):
    label = forms.IntegerField()
    key = forms.SlugField(max_length=32)
    seconds = forms.FloatField(required=False, min_value=0)
    answers = forms.RegexField(r"^(\d{1,18} \d{1,9} (yes|no);){1,100}$")  # item, revision, answer

    def clean_answers(self) -> list[Answer]:
        sent = map(str.split, self.cleaned_data["answers"].split(";")[:-1])
        return [Answer(int(item), int(revision), said == "yes") for item, revision, said in sent]


def typed_values(query: QueryDict, item: Item) -> dict[str, Value]:
    """A label sends "no", and then "yes" as well if it is ticked."""
    sent = {
        name.removeprefix(PREFIX): str(query[name]).strip()
        for name in query
        if name.startswith(PREFIX)
    }
    if item.project.has_documents:
        tables = table_checks.table_names(item.project_id)
        return sent | {name: _rows_in(name, sent[name]) for (name,) in tables if name in sent}
    return {name: text == "yes" for name, text in sent.items()}


def _rows_in(name: str, text: str) -> Value:
    """A table sends its rows as JSON. With none it is empty, or "-", like any other field."""
    try:
        return text if text in ("", "-") else ROWS.validate_json(text)
    except ValidationError as problem:
        raise InvalidAnswers({name: "A table takes a list of rows of text."}) from problem


def filters_in(query: QueryDict) -> Filters:
    """The valid part of a link's filters."""
    return _valid_filters(
        **{name: str(query[name]) for name in FiltersForm.base_fields if name in query}
    )


@lru_cache(maxsize=32)  # every answer repeats them, and a form is slow to make
def _valid_filters(**sent: Any) -> Filters:
    form = FiltersForm(sent)
    form.is_valid()
    return Filters(**form.cleaned_data)


def tab_in(query: QueryDict) -> holds.Tab:
    own = numbers_in(query, "own") if "own" in query else None
    return holds.Tab(own, numbers_in(query, "release"), number_in(query, "keep") or None)


def numbers_in(query: QueryDict, name: str) -> list[int]:
    """From a repeated parameter, or one that lists them with commas."""
    texts = ",".join(query.getlist(name)).split(",")[:MOST_IDS]
    return [int(text) for text in texts if text.isdecimal() and len(text) < 19]


def number_in(query: QueryDict, name: str) -> int:
    return (numbers_in(query, name) or [0])[-1]


def cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        name, problems = next(iter(form.errors.items()))
        raise Refused(f"{name.capitalize()}: {problems[0]}")
    return form.cleaned_data
