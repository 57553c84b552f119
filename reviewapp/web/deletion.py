from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from reviewapp.models import Item
from reviewapp.services import deletion
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.common.errors import Refused
from reviewapp.web.access import Request, allow


@allow(ADMINS)
def delete(request: Request, item: Item) -> HttpResponse:
    if request.method == "POST":
        try:
            deletion.delete(item.pk)
        except Refused as problem:
            messages.error(request, str(problem))
        else:
            messages.success(request, f"Deleted item {item.pk}.")
            return redirect("overview", item.project.slug)
    context = {"project": item.project, "item": item, "copies": deletion.copies_of(item)}
    return render(request, "settings/delete_item.html", context)


urlpatterns = [path("items/<int:item_id>/delete", delete, name="delete-item")]
