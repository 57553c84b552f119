"""The grid: one label across a screenful of images."""

import secrets
from collections import Counter

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.defaultfilters import pluralize

from reviewapp.models import Project
from reviewapp.services.accounts.access import REVIEWERS
from reviewapp.services.review import grid, queue
from reviewapp.web.common.access import Request, allow
from reviewapp.web.review import forms, screen


@allow(REVIEWERS)
@screen.refusals_as_json
def grid_page(request: Request, project: Project) -> HttpResponse:
    if project.has_documents:
        raise Http404
    result, wanted = None, forms.number_in(request.GET, "label")
    notice, images = "", forms.numbers_in(request.GET, "items")
    if request.method == "POST":
        sent = forms.cleaned(forms.GridForm(request.POST))
        answered = get_object_or_404(project.fields, pk=sent.pop("label"))
        result, wanted, images = grid.save(answered, request.user, **sent), answered.pk, []
        notice = f"Saved {answered} for {len(result.saved)} image{pluralize(result.saved)}."
    labels = {label.pk: label for label in project.fields.switched_on()}
    work = Counter(each for each in grid.waiting_soon(project, request.user) if each in labels)
    label = labels.get(wanted)
    entries = grid.take(label, request.user, images) if label else []
    if not entries and work and (request.method == "POST" or not label):
        label = labels[work.most_common(1)[0][0]]
        entries = grid.take(label, request.user)
    reviewed = [entry.item_id for entry in entries if entry.item.revision]
    context = {
        "project": project,
        "labels": [(each, each.pk in work) for each in labels.values()],
        "label": label,
        "entries": entries,
        "audits": queue.audits(project).count(),
        "key": secrets.token_hex(16),
        "notice": notice,
        "result": result,
        "restored": grid.undone_ticks(label, request.user, reviewed) if label else {},
    }
    response = render(request, f"review/grid{'_tiles' if request.htmx else ''}.html", context)
    response["Cache-Control"] = "no-store"
    return response
