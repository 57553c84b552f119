"""Skip, reject, escalate, move, split and undo."""

import time

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from reviewapp.models import Closure, Item, Project, State
from reviewapp.services.accounts import access
from reviewapp.services.accounts.access import REVIEWERS
from reviewapp.services.review import holds, reviews, splitting, triage
from reviewapp.web.access import Request, allow
from reviewapp.web.refusals import showing_refusal
from reviewapp.web.review import forms, screen


@allow(REVIEWERS)
@require_POST
def skip(request: Request, item: Item) -> HttpResponse:
    request.session["skipped"] = screen.skipped(request) | {str(item.pk): time.time()}
    notice = f"Skipped {item.name}. It will come back."
    return screen.show_next(request, item.project, notice=notice)


@allow(REVIEWERS)
@require_POST
@screen.refusals_as_json
def reject(request: Request, item: Item) -> HttpResponse:
    sent = forms.cleaned(forms.RejectForm(request.POST))
    closure = Closure(sent.pop("closure"))
    reviews.close(item.pk, request.user, closure, **sent)
    return _go_on(request, item, f"{closure.label}: {item.name}.")


@allow(REVIEWERS)
@require_POST
@screen.refusals_as_json
def escalate(request: Request, item: Item) -> HttpResponse:
    sent = forms.cleaned(forms.EscalateForm(request.POST))
    triage.escalate(item.pk, request.user, typed=forms.typed_values(request.POST, item), **sent)
    return _go_on(request, item, f"Escalated {item.name}.")


@allow(REVIEWERS)
@require_POST
@screen.refusals_as_json
def move(request: Request, item: Item) -> HttpResponse:
    sent = forms.cleaned(forms.MoveForm(request.POST))
    target = get_object_or_404(access.projects_of(request.user), slug=sent.pop("to"))
    triage.move(item.pk, request.user, target, **sent)
    return _go_on(request, item, f"Moved {item.name} to {target}.")


def _go_on(request: Request, item: Item, notice: str) -> HttpResponse:
    if "correcting" in request.POST:
        return HttpResponseClientRefresh()
    return screen.show_next(request, item.project, notice=notice)


@allow(REVIEWERS)
@screen.refusals_as_json
def split(request: Request, item: Item) -> HttpResponse:
    if not hasattr(item, "reading"):
        raise Http404
    waits = item.state == State.REVIEW
    back = reverse("review", args=[item.project.slug]) if waits else reverse("item", args=[item.pk])
    if request.method != "POST":
        if item.closure:
            return redirect("item", item.pk)
        holds.take(request.user, [item.pk])
        context = {"project": item.project, "item": item, "back": back, "waits": waits}
        return render(request, "review/split.html", context)
    sent = forms.cleaned(forms.SplitForm(request.POST))
    try:
        parts = splitting.parts_of(item, *map(sent.pop, ("starts", "boxes", "drop_rest")))
    except splitting.TextLeftOut as doubt:
        return screen.refuse(doubt, left_out=True)
    triage.split(item.pk, request.user, parts, **sent)
    if not waits:
        messages.success(request, f"Split into {len(parts)} parts, which are being read.")
    return HttpResponseClientRedirect(back)


@allow(REVIEWERS)
@require_POST
@screen.refusals_as_json
def undo_last(request: Request, project: Project) -> HttpResponse:
    review, *_ = undone = triage.undo_last(project, request.user)
    item = Item.objects.get(pk=review.item_id)
    if triage.is_from_grid(review):
        messages.success(request, f"Undone for {len(undone)} images.")
        label = review.decisions.get().field_id
        return HttpResponseClientRedirect(f"{reverse('grid', args=[project.slug])}?label={label}")
    if item.state != State.REVIEW:
        messages.success(request, "Undone.")
        return HttpResponseClientRedirect(reverse("item", args=[item.pk]))
    if "in_grid" in request.POST:
        return HttpResponseClientRedirect(
            f"{reverse('review', args=[project.slug])}?item={item.pk}"
        )
    # The answers come back unsaved, so that one slip does not mean typing them all again.
    restored = dict(review.decisions.values_list("field__name", "value"))
    notice = f"Undone. {item.name} is open again."
    return screen.show_chosen(request, project, item.pk, notice=notice, restored=restored)


@allow(REVIEWERS)
@require_POST
def undo_on_item(request: Request, item: Item) -> HttpResponse:
    allowed = item.reviews.exclude(user=None)
    if not request.user.is_admin:
        allowed = allowed.filter(user=request.user)
    review = get_object_or_404(allowed, pk=forms.number_in(request.POST, "review"))
    with showing_refusal(request):
        triage.undo(review, request.user)
        messages.success(request, "Undone.")
    return redirect("item", item.pk)
