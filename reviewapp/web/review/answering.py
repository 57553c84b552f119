"""The review screen: the next item, its answers, and what the page asks while it is open."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from reviewapp.models import Item, Project, Reading, State
from reviewapp.services.accounts.access import REVIEWERS
from reviewapp.services.common.errors import Conflict, Refused
from reviewapp.services.review import (
    apply_reviews,
    confirmations,
    holds,
    parse_answers,
    recoding,
    submit,
    table_checks,
)
from reviewapp.services.vendors import records
from reviewapp.web.common.access import Request, allow
from reviewapp.web.review import forms, rows, screen


@allow(REVIEWERS)
def review(request: Request, project: Project) -> HttpResponse:
    if chosen := forms.number_in(request.GET, "item"):
        return screen.show_chosen(request, project, chosen)
    held = holds.held_by(request.user, project)
    if len(held) <= 2 and not request.GET:  # more than an item and the next would be a grid's
        for item_id in held:
            if holds.take(request.user, [item_id]):
                return screen.show(request, project, item_id)
    return screen.show_next(request, project)


@allow(REVIEWERS)
@require_POST
@screen.refusals_as_json
def answer(request: Request, item: Item) -> HttpResponse:
    form = forms.cleaned(forms.AnswerForm(request.POST))
    confirmed = confirmations.Confirmed(request.POST.getlist("iban_checked"), form.pop("twin_seen"))
    typed, kept = forms.typed_values(request.POST, item), request.POST.getlist("kept")
    sent = submit.Submission(typed, confirmed=confirmed, kept=kept, **form)
    try:
        submit.save(item.pk, request.user, sent)
    except confirmations.NeedsConfirmation as unconfirmed:
        twin = rows.twin_context(unconfirmed.twin, request.user)
        return screen.refuse(
            unconfirmed,
            twin=render_to_string("review/twin.html", twin) if twin else None,
            ibans={
                iban.field: render_to_string("review/iban.html", {"iban": iban})
                for iban in unconfirmed.ibans
            },
        )
    except submit.Rerouted as change:
        if item.state != State.REVIEW:
            raise Conflict("This item was accepted automatically while you were away.") from change
        submit.hold_again(item, request.user, sent)
        return screen.refuse(change, again=True)
    if "correcting" not in request.POST:
        return screen.show_next(request, item.project, notice=f"Saved {item.name}.")
    messages.success(request, "The correction is saved.")
    return HttpResponseClientRefresh()


@allow(REVIEWERS)
@require_POST
def ahead(request: Request, project: Project) -> HttpResponse:
    return screen.show_next(request, project)


@allow(REVIEWERS)
@require_POST
@screen.refusals_as_json
def check(request: Request, item: Item) -> HttpResponse:
    """How typed values would be stored, or why they cannot be. A vendor brings its choices."""
    entries = apply_reviews.entries_of(item)
    values = parse_answers.parse(item, entries, forms.typed_values(request.POST, item))
    vendor = "" if submit.is_blind(item) else records.name_in(values)
    usual = recoding.usual_choices(item, entries, vendor) if vendor else {}
    return JsonResponse({"values": values} | ({"choices": usual} if usual else {}))


@allow(REVIEWERS)
@require_POST
@screen.refusals_as_json
def check_tables(request: Request, item: Item) -> HttpResponse:
    """Whether the tables on the screen can be read and add up."""
    typed = forms.typed_values(request.POST, item)
    verdicts = table_checks.check_typed(item, apply_reviews.entries_of(item), typed)
    return JsonResponse({"tables": {name: asdict(each) for name, each in verdicts.items()}})


@allow(REVIEWERS)
@require_POST
@screen.refusals_as_json
def renew(request: Request, project: Project) -> HttpResponse:
    sent, released = (forms.numbers_in(request.POST, name) for name in ("item", "release"))
    ids = list(project.items.filter(pk__in=sent).values_list("pk", flat=True))
    if not ids and not released:
        raise Refused("Name the items to hold.")
    holds.release(request.user, set(released).difference(ids))
    if holds.take(request.user, ids) < len(ids):
        raise Conflict("This was taken over or finished while you were away.")
    return JsonResponse({})


@allow(REVIEWERS)
def words(request: Request, item: Item, number: int) -> HttpResponse:
    printed = get_object_or_404(Reading, item=item).words
    on_page = [{"text": text, "box": box} for text, page, box, *_ in printed if page == number]
    return JsonResponse({"words": on_page})
