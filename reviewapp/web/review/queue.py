"""The queue: what waits, and a search over every item."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import redirect, render

from reviewapp.models import Entry, Field, Item, Project, State
from reviewapp.schema.reasons import OVERRIDES, Reason
from reviewapp.services.accounts import access
from reviewapp.services.accounts.access import REVIEWERS
from reviewapp.services.common.queries import listed
from reviewapp.services.review import queue, submit
from reviewapp.web.common.access import Request, allow
from reviewapp.web.review import forms, rows

PAGE = 30
VIEWS = {
    "": "Waiting",
    "escalated": "Escalated",
    "done": "Finished",
    "failed": "Failed",
    "all": "All",
}
RUNS: dict[str, list[queue.Run]] = {
    "escalated": [queue.escalated],
    "done": [queue.finished],
    "failed": [queue.failed],
    "all": [queue.every_item],
}
REASON_NAMES = {
    Reason.SUM_MISMATCH: "Sums differ",
    Reason.TABLE_MISMATCH: "Rows do not add up",
    Reason.BAD_IBAN: "Invalid IBAN",
    Reason.FIRST_IBAN: "First IBAN",
    Reason.CHANGED_IBAN: "Changed IBAN",
    Reason.UNPROVEN_IBAN: "Unproven IBAN",
    Reason.MATCHED_TAX_ID: "Matched tax ID",
    Reason.MATCHED_IBAN: "Matched IBAN",
    Reason.PAID_MARK: "Marked as paid",
    Reason.UNCERTIFIED: "Too few answers yet",
    Reason.SNAPPED: "Matched spelling",
}


def name_of(reason: Reason) -> str:
    return REASON_NAMES.get(reason) or reason.replace("_", " ").capitalize()


@allow(REVIEWERS)
def queue_page(request: Request, project: Project) -> HttpResponse:
    projects = list(access.projects_of(request.user))
    filters = forms.filters_in(request.GET)
    in_use = {name: value for name, value in asdict(filters).items() if value not in ("", None)}
    view = request.GET["view"] if request.GET.get("view") in VIEWS else ""
    chosen = next((each for each in projects if each.slug == request.GET.get("project")), project)
    if chosen != project:
        in_use.pop("field", None)
        return redirect(f"/projects/{chosen.slug}/queue?{urlencode(in_use | {'view': view})}")
    page = min(max(forms.number_in(request.GET, "page"), 1), 10**6)
    runs = RUNS.get(view) or [queue.audits, *queue.ordinary(filters.order)]
    items = queue.slice_of(project, runs, filters.condition(project), (page - 1) * PAGE, PAGE + 1)
    fields = list(project.fields.all())
    context = {
        "fields": fields,
        "project": project,
        "projects": projects,
        "figures": queue.figures(project),
        "filters": filters,
        "query": urlencode(in_use),
        "view": view,
        "views": VIEWS,
        "orders": queue.Order.choices,
        "reasons": sorted((name_of(reason), reason) for reason in Reason),
        "lines": _lines(items[:PAGE], fields),
        "page": page,
        "has_more": len(items) > PAGE,
    }
    return render(request, "review/queue.html", context)


def _lines(items: Sequence[Item], fields: Sequence[Field]) -> list[dict[str, Any]]:
    waiting = defaultdict(list)
    asked = Entry.objects.filter(item__in=listed(item.pk for item in items), waiting=True)
    titles = {field.pk: field.title for field in fields}
    for entry in asked.only("item_id", "field_id", "reasons"):
        waiting[entry.item_id].append(entry)
    return [
        {
            "item": item,
            "is_audit": submit.is_open_audit(item),
            "vendor": "" if submit.is_blind(item) else item.vendor,
            "due_on": None if submit.is_blind(item) else item.due_on,
            "confidence": rows.percent(None if item.is_audit else item.confidence),
            "fields": [titles[entry.field_id] for entry in waiting[item.pk]],
            "reasons": dict.fromkeys(
                name_of(reason)
                for entry in waiting[item.pk]
                for reason in rows.reasons_shown(entry, item)
                if reason in OVERRIDES
            ),
            "waits": item.state == State.REVIEW,
        }
        for item in items
    ]
