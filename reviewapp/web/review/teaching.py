"""Teaching a new label on earlier images, a screenful at a time."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST

from reviewapp.models import Field, Project, TaughtLabel
from reviewapp.schema.fields import FieldType
from reviewapp.services.accounts.access import ADMINS, REVIEWERS
from reviewapp.services.common.errors import Refused
from reviewapp.services.new_labels import tagging, teaching
from reviewapp.services.sight.choosing import ROUND
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.refusals import showing_refusal
from reviewapp.web.review.forms import numbers_in


def _label(project: Project, label_id: int) -> Field:
    return get_object_or_404(project.fields.switched_on(), type=FieldType.LABEL, pk=label_id)


class TimeForm(forms.Form):
    seconds = forms.FloatField(required=False)


@allow(REVIEWERS)
@cache_control(no_store=True)
def page(request: Request, project: Project, label_id: int) -> HttpResponse:
    label = _label(project, label_id)
    if request.method == "POST":
        _save(request, label)
        return redirect(request.path)
    standing = teaching.standing(label)
    context: dict[str, Any] = {"project": project, "label": label, "standing": standing}
    context["taught"] = TaughtLabel.objects.filter(field=label).defer("weights").first()
    try:
        context["guesses"] = teaching.next_round(label, standing)
    except Refused as problem:
        context["problem"] = problem
    return render(request, "review/teaching.html", context)


def _save(request: Request, label: Field) -> None:
    shown, ticked, guessed = (
        numbers_in(request.POST, name)[:ROUND] for name in ("shown", "ticked", "guessed")
    )
    time = TimeForm(request.POST)
    seconds = time.cleaned_data["seconds"] if time.is_valid() else None
    saved = teaching.save(label, request.user, {pk: pk in ticked for pk in shown}, seconds)
    said = f"Saved {len(saved)} answer{pluralize(saved)}."
    if guessed:
        said += f" You changed {sum((pk in ticked) != (pk in guessed) for pk in saved)} of them."
    if left_out := len(shown) - len(saved):
        said += f" {left_out} more had been answered or opened in the meantime."
    messages.success(request, said)


@allow(ADMINS)
@require_POST
def tag(request: Request, project: Project, label_id: int) -> HttpResponse:
    label = _label(project, label_id)
    with showing_refusal(request):
        tagging.start(label)
        messages.success(request, f"The earlier images are being tagged with {label.title}.")
    return redirect("teach", project.slug, label.pk)
