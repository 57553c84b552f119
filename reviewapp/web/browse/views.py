"""Finding items, and looking at one. Nothing here changes anything."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import cache_control

from reviewapp.models import Item, Project, Reading
from reviewapp.schema.fields import FieldType
from reviewapp.services.accounts.access import ANALYSTS, FILE_READERS, READERS, REVIEWERS
from reviewapp.services.browsing import (
    by_sight,
    counting,
    filters,
    index,
    listing,
    tag_errors,
    terms,
)
from reviewapp.services.browsing.finding import Search
from reviewapp.services.browsing.thumbnails import thumbnail_of
from reviewapp.services.common.errors import Refused
from reviewapp.services.sight.searching import Found
from reviewapp.web.browse import links
from reviewapp.web.common.access import Request, allow

PAGE = 48


@allow(READERS)
def page(request: Request, project: Project) -> HttpResponse:
    parameters = request.GET.copy()
    if parameters.get("looks"):  # typed over the results of "More like this"
        parameters.pop("like", None)
    address = links.Address(parameters)
    context: dict[str, Any] = {
        "project": project,
        "typed": address.parameters,
        "kept": address.others("q", "looks", "amount_from", "amount_to", "date_from", "date_to"),
        "amount_field": index.main_field(project.fields.all(), FieldType.AMOUNT),
    }
    try:
        asked, sight = filters.parse(project, parameters), by_sight.parse(parameters)
        search = Search(project, asked).or_by_prefixes()
        found = by_sight.ranked(search, sight) if sight else None
    except Refused as problem:
        context["problem"] = problem
        return render(request, "browse/page.html", context, status=problem.status)
    fields = listing.columns_of(project) if project.has_documents else filters.labels_of(project)
    item_ids, more = _one_page(search, found, request, address)
    errors = {} if project.has_documents else tag_errors.by_label(project)
    context |= {"fields": fields, "listed": listing.of(item_ids, fields), "errors": errors}
    context |= {"more": more, "is_later_page": "before" in request.GET}
    if request.htmx:
        return render(request, "browse/results.html", context)
    counts = counting.of(search, [] if project.has_documents else fields)
    context |= {
        "total": counts.total,
        "dates": (asked.date_from, asked.date_to),
        "choices": links.choices(address, asked, counts, errors),
        "in_use": list(links.in_use(address, asked)),
        "is_narrowed": bool(asked or sight),
        "sight": sight,
        "found": found,
        "without_sight": address.with_(looks=None, like=None),
        "by_prefixes": search.filters.q if search.filters.q != asked.q else "",
        "may_export": request.user.role in ANALYSTS and not sight,
        "exported": [
            (name, search.filters.q if name == "q" else value)
            for name, value in address.filters_only
        ],
        "is_behind": index.is_behind(),
    }
    return render(request, "browse/page.html", context)


def _one_page(
    search: Search, found: Found | None, request: Request, address: links.Address
) -> tuple[list[int], str]:
    """The items' ids in order, and the address of the next page, if there is one."""
    before = request.GET.get("before", "")
    is_key = before.isascii() and before.isdecimal() and len(before) <= len(str(terms.LAST_KEY))
    if found:  # `before` is then the number of results on earlier pages
        start = int(before) if is_key else 0
        end = start + PAGE
        return found.ids[start:end], address.with_(before=end) if found.ids[end:] else ""
    keys = search.newest(PAGE + 1, int(before) if is_key else None)
    more = address.with_(before=keys[PAGE - 1]) if keys[PAGE:] else ""
    return [terms.item_in(key) for key in keys[:PAGE]], more


@allow(READERS)
@cache_control(no_store=True)
def view(request: Request, item: Item) -> HttpResponse:
    project = item.project
    (listed,) = listing.of([item.pk], list(project.fields.all()))
    context = {
        "project": project,
        "listed": listed,
        "item": item,
        "pages": Reading.objects.filter(item=item).values_list("previews", flat=True).first(),
        "errors": {} if project.has_documents else tag_errors.by_label(project),
        "may_correct": request.user.role in REVIEWERS,
    }
    return render(request, "browse/detail.html" if request.htmx else "browse/item.html", context)


@allow(FILE_READERS)
@cache_control(private=True, max_age=24 * 60 * 60)
def thumbnail(request: Request, item: Item) -> HttpResponse:
    if not (data := thumbnail_of(item)):
        raise Http404
    return HttpResponse(data, content_type="image/jpeg")


urlpatterns = [
    path("projects/<slug:slug>/browse", page, name="browse"),
    path("items/<int:item_id>/view", view, name="view"),
    path("items/<int:item_id>/thumbnail", thumbnail, name="thumbnail"),
]
