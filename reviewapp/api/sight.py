from typing import Any

from django.db.models import Prefetch
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from reviewapp.api.access import project_for, user_for
from reviewapp.api.shapes import ItemResult, Problem, SearchQuery
from reviewapp.models import Entry
from reviewapp.services.accounts.access import READERS
from reviewapp.services.browsing import by_sight, filters
from reviewapp.services.browsing.finding import Search
from reviewapp.services.exporting.results import result_of
from reviewapp.services.sight.ranking import MOST_FOUND

router = Router(tags=["items"])


class SightQuery(SearchQuery):
    looks: str = Field("", description="A description, such as `oscilloscope trace with ringing`.")
    like: str = Field("", description="Or the id of an image in this project.")
    limit: int = Field(48, ge=1, le=MOST_FOUND)


class Closest(Schema):
    items: list[ItemResult] = Field(description="Closest first.")
    note: str | None = Field(description="Why some images were not searched, if any were not.")


@router.get("/projects/{slug}/similar", response={200: Closest, 400: Problem, 503: Problem})
def similar(request: HttpRequest, slug: str, query: Query[SightQuery]) -> dict[str, Any]:
    """The images that best fit a description, or look most like another, among those that pass
    the filters. 503 if no search worker answers."""
    project, reader = project_for(request, slug, READERS), user_for(request, READERS)
    search = Search(project, filters.parse(project, request.GET))
    found = by_sight.ranked(search, by_sight.parse(request.GET))
    ids, entries = found.ids[: query.limit], Entry.objects.select_related("field")
    related = (Prefetch("entries", entries), "origins", "submitted_by")
    items = project.items.prefetch_related(*related).in_bulk(ids)
    listed = [result_of(items[pk], items[pk].entries.all(), reader) for pk in ids]
    return {"items": listed, "note": found.note or None}
