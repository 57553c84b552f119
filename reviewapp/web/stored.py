"""Stored files, for those who may see their item."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from django.urls import path
from django.views.decorators.cache import cache_control

from reviewapp.models import Item, Reading
from reviewapp.services.accounts.access import FILE_READERS
from reviewapp.services.common import storage
from reviewapp.web.common.access import Request, allow


@allow(FILE_READERS)
@cache_control(private=True, max_age=3600)
def page(request: Request, item: Item, number: int) -> FileResponse:
    previews = Reading.objects.filter(item=item).values_list("previews", flat=True).first() or []
    if number >= len(previews):
        raise Http404
    file = default_storage.open(storage.preview_name(item, number))
    return FileResponse(file, content_type=previews[number]["content_type"])


@allow(FILE_READERS)
def original(request: Request, item: Item) -> FileResponse:
    if not default_storage.exists(name := storage.original_name(item)):
        raise Http404
    # Always a download: an uploaded page must never run as one of ours.
    return FileResponse(
        default_storage.open(name),
        as_attachment=True,
        filename=item.name,
        content_type="application/octet-stream",
    )


urlpatterns = [
    path("items/<int:item_id>/pages/<int:number>", page, name="page"),
    path("items/<int:item_id>/file", original, name="original"),
]
