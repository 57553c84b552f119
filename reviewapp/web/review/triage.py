"""Skip, reject, escalate, move, split and undo."""

import time
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from reviewapp.models import Closure, Item, Project, Review, State
from reviewapp.services.accounts import access
from reviewapp.services.accounts.access import REVIEWERS
from reviewapp.services.review import grid, holds, reviews, splitting, triage, undo
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.refusals import showing_refusal
from reviewapp.web.review import forms, screen

MOST_PASSED_OVER = 200


@allow(REVIEWERS)
@require_POST
def skip(request: Request, item: Item) -> HttpResponse:
    request.session["skipped"] = screen.skipped(request) | {str(item.pk): time.time()}
    holds.release(request.user, [item.pk])
    notice = f"Skipped {item.name}. It will come back."
    return screen.show_next(request, item.project, notice=notice)


@allow(REVIEWERS)
@require_POST
@screen.refusals_as_json
def reject(request: Request, item: Item) -> HttpResponse:
    sent = forms.cleaned(forms.RejectForm(request.POST))
    closure = Closure(sent.pop("closure"))
    if not request.htmx:  # a file that could not be read has no review screen, only a plain form
        with showing_refusal(request):
            reviews.close(item.pk, request.user, closure, **sent)
        return redirect("item", item.pk)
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
    filters, item_page = request.GET.dict(), reverse("item", args=[item.pk])
    if request.method != "POST":
        if item.closure:
            return redirect("item", item.pk)
        holds.take(request.user, [item.pk])
        back = _review_url(item.project, filters | {"item": item.pk}) if waits else item_page
        context = {"project": item.project, "item": item, "back": back, "waits": waits}
        return render(request, "review/split.html", context)
    sent = forms.cleaned(forms.SplitForm(request.POST))
    try:
        parts = splitting.parts_of(item, *map(sent.pop, ("starts", "boxes", "drop_rest")))
    except splitting.TextLeftOut as problem:
        return screen.refuse(problem, left_out=True)
    triage.split(item.pk, request.user, parts, **sent)
    if not waits:
        messages.success(request, f"Split into {len(parts)} parts, which are being read.")
    return HttpResponseClientRedirect(_review_url(item.project, filters) if waits else item_page)


def _review_url(project: Project, query: dict[str, Any]) -> str:
    return reverse("review", args=[project.slug], query=query)


@allow(REVIEWERS)
@require_POST
@screen.refusals_as_json
def undo_last(request: Request, project: Project) -> HttpResponse:
    try:
        undone, blocked = undo.undo_last(
            project, request.user, request.session.get("cannot_undo", [])
        )
    except undo.CannotUndo as refusal:
        _pass_over(request, refusal.review_ids)
        raise
    if grid.key_of(undone[0]):
        return _back_to_grid(request, project, undone, blocked)
    item = Item.objects.get(pk=undone[0].item_id)
    if item.state != State.REVIEW:
        messages.success(request, "Undone.")
        return HttpResponseClientRedirect(reverse("item", args=[item.pk]))
    if "in_grid" in request.POST:
        return HttpResponseClientRedirect(_review_url(project, {"item": item.pk}))
    notice = f"Undone. {item.name} is open again."
    return screen.show_chosen(request, project, item.pk, notice=notice)


def _pass_over(request: Request, review_ids: list[int]) -> None:
    """Remember reviews that cannot be undone, so that the next undo reaches earlier ones."""
    request.session["cannot_undo"] = (request.session.get("cannot_undo", []) + review_ids)[
        -MOST_PASSED_OVER:
    ]


def _back_to_grid(
    request: Request, project: Project, undone: list[Review], blocked: list[Review]
) -> HttpResponse:
    ids = sorted({review.item_id for review in undone})
    notice = f"Undone for {len(ids)} image{pluralize(ids)}."
    if blocked:
        _pass_over(request, [review.pk for review in blocked])
        notice += f" Not for {len(blocked)} more, which someone has opened or answered since."
    messages.success(request, notice)
    query = {"label": undone[0].decisions.get().field_id, "items": ",".join(map(str, ids))}
    return HttpResponseClientRedirect(reverse("grid", args=[project.slug], query=query))


@allow(REVIEWERS)
@require_POST
def undo_on_item(request: Request, item: Item) -> HttpResponse:
    allowed = item.reviews.exclude(user=None)
    if not request.user.is_admin:
        allowed = allowed.filter(user=request.user)
    review = get_object_or_404(allowed, pk=forms.number_in(request.POST, "review"))
    with showing_refusal(request):
        undo.undo(review, request.user)
        messages.success(request, "Undone.")
    return redirect("item", item.pk)
