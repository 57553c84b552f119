"""One item in any state: its values, its history, and correcting it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from reviewapp.models import Closure, Item, Review, State
from reviewapp.services.accounts import access
from reviewapp.services.accounts.access import FILE_READERS
from reviewapp.services.intake import origins
from reviewapp.services.review import apply_reviews, reviews, submit
from reviewapp.web import submissions
from reviewapp.web.common.access import Request, allow
from reviewapp.web.review import rows, screen

ACTS: dict[str, str] = {
    Review.Kind.REVIEW: "Reviewed",
    Review.Kind.AUDIT: "Audited",
    Review.Kind.BLIND: "Audited blind",
    Review.Kind.CORRECTION: "Corrected",
    Review.Kind.HISTORY: "Answers imported",
    Review.Kind.UNDO: "Undone",
    Review.Kind.ESCALATE: "Escalated",
}


@allow(FILE_READERS)
def item_page(request: Request, item: Item) -> HttpResponse:
    if request.user.is_submitter:
        return submissions.own_item(request, item)
    if request.user.is_viewer:  # following a link that a reviewer has passed on
        return redirect("view", item.pk)
    user, visible = request.user, access.items_of(request.user)
    last = reviews.standing(item.reviews.all()).last()
    context: dict[str, Any] = {
        "project": item.project,
        "item": item,
        "correcting": item.state == State.DONE and not item.closure,
        "history": [
            (_act(review), review)
            for review in item.reviews.select_related("user", "undone_by").prefetch_related(
                "decisions__field"
            )
        ],
        "undoable": last
        if last and last.user_id and (user.is_admin or last.user == user)
        else None,
        "origins": origins.first_three(item.pk),
        "parent": visible.filter(pk=item.parent_id).first() if item.parent_id else None,
        "parts": visible.filter(parent=item).order_by("id"),
        "other_projects": access.projects_of(user).exclude(pk=item.project_id),
        "is_held": item.is_held and item.holder != user,
    }
    if hasattr(item, "reading"):
        context |= screen.item_context(request, item)
        if not submit.is_open_audit(item):
            context["predictions"] = [
                (entry, rows.scores_of(entry), rows.reasons_shown(entry, item))
                for entry in apply_reviews.entries_of(item)
            ]
    response = render(request, "review/item.html", context)
    response["Cache-Control"] = "no-store"
    return response


def _act(review: Review) -> str:
    return Closure(review.note).label if review.kind == Review.Kind.CLOSE else ACTS[review.kind]
