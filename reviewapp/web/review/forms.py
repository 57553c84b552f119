"""What the review pages send."""

from typing import Any

from django import forms
from django.http import QueryDict

from reviewapp.models import Closure
from reviewapp.schema.reasons import Reason
from reviewapp.services.errors import Refused
from reviewapp.services.queue import Order, Selection

REJECTIONS = (Closure.UNREADABLE, Closure.WRONG_KIND, Closure.DUPLICATE)


class SelectionForm(forms.Form):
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


def selection_in(query: QueryDict) -> Selection:
    """The valid part of a link's filters."""
    if not query.keys() & SelectionForm.base_fields.keys():
        return Selection()
    form = SelectionForm(query)
    form.is_valid()
    return Selection(**form.cleaned_data)


def number_in(query: QueryDict, name: str) -> int:
    text = query.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 19 else 0


def cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        name, problems = next(iter(form.errors.items()))
        raise Refused(f"{name.capitalize()}: {problems[0]}")
    return form.cleaned_data
