"""Drawing the review screen, and answering the actions that are taken on it."""

import secrets
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from reviewapp.models import Item, Project, Review
from reviewapp.services.accounts import access
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import origins
from reviewapp.services.projects import status
from reviewapp.services.review import apply_reviews, holds, queue, reviews, submit, triage, undo
from reviewapp.web.common.access import Request
from reviewapp.web.review import forms, rows

SKIP_SECONDS = 10 * 60


def refusals_as_json(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """The screen stays as it is after a refusal, so nothing that was typed is lost."""

    @wraps(view)
    def answering(request: Request, **found: Any) -> HttpResponse:
        try:
            return view(request, **found)
        except Refused as refusal:
            return refuse(refusal, problems=getattr(refusal, "problems", {}))

    return answering


def refuse(refusal: Refused, **more: Any) -> HttpResponse:
    return JsonResponse({"detail": str(refusal), **more}, status=refusal.status)


def skipped(request: Request) -> dict[str, float]:
    """When this person skipped each item that has not yet come back."""
    times = request.session.get("skipped", {})
    return {item_id: when for item_id, when in times.items() if when > time.time() - SKIP_SECONDS}


def show_next(request: Request, project: Project, **context: Any) -> HttpResponse:
    """The next item. With `keep`, it is to follow that one, and is not shown yet."""
    filters, turn = forms.filters_in(request.GET), forms.number_in(request.POST, "turn")
    times = skipped(request)
    passed = [int(item_id) for item_id in sorted(times, key=times.__getitem__)]
    tab = forms.tab_in(request.POST)
    if item_id := queue.take_next(project, request.user, filters, tab, turn, passed):
        return show(request, project, item_id, turn=turn + 1, **{} if tab.keep else context)
    if tab.keep:
        return HttpResponse(status=204)
    context |= {
        "counts": status.count_states(project),
        "escalated": queue.escalated(project).filter(escalated_by=request.user).count(),
        "narrowed": filters.narrows,
    }
    return _render(request, project, context)


def show_chosen(request: Request, project: Project, item_id: int, **context: Any) -> HttpResponse:
    """This item if it can be held, and otherwise the next."""
    if project.items.filter(pk=item_id).exists() and holds.take(request.user, [item_id]):
        return show(request, project, item_id, **context)
    notice = f"Item {item_id} is finished, or someone else has it open. This is the next one."
    return show_next(request, project, notice=notice, missed=item_id)


def show(request: Request, project: Project, item_id: int, **context: Any) -> HttpResponse:
    """An item that is already held. It is read only now, when rerouting can no longer change it."""
    item = queue.held_item(project, item_id)
    return _render(request, project, context | item_context(request, item))


def item_context(request: Request, item: Item) -> dict[str, Any]:
    entries = apply_reviews.entries_of(item)
    context = {
        "item": item,
        "rows": rows.rows_of(item, entries),
        "is_blind": submit.is_blind(item),
        "is_audit": submit.is_open_audit(item),
        "stamp": submit.stamp_of(item, entries),
        "origins": origins.first_three(item.pk),
        "escalations": triage.open_escalations(item),
        "key": secrets.token_hex(16),
        "draft_base": _draft_base(item),
        "sizes": " ".join(f"{page['width']}x{page['height']}" for page in item.reading.previews),
    }
    if item.twin_id and not (item.twin_dismissed or submit.is_blind(item)):
        context |= rows.twin_context(item.twin, request.user)
    if undone := undo.just_undone(item, request.user):
        # What was entered comes back unsaved, so that one slip does not mean typing it all again.
        answers = dict(undone.decisions.values_list("field__name", "value"))
        context["restored"] = answers | undone.typed_rows
        if undone.kind == Review.Kind.ESCALATE:
            context["restored_note"] = undone.note.partition("\n")[0]
    return context


def _draft_base(item: Item) -> str:
    """Unsaved typing is put back only while this is unchanged, or it could undo later answers."""
    if not item.revision:
        return f"{item.state} 0"
    last_answer = reviews.standing(item.reviews.exclude(decisions=None)).last()
    return f"{item.state} {last_answer.pk if last_answer else 0}"


def _render(request: Request, project: Project, context: dict[str, Any]) -> HttpResponse:
    template = "review/item_view.html" if request.htmx else "review/page.html"
    if not request.htmx:
        context["other_projects"] = access.projects_of(request.user).exclude(pk=project.pk)
    response = render(request, template, {"project": project} | context)
    response["Cache-Control"] = "no-store"
    return response
