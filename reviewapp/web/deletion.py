from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from reviewapp.models import Item
from reviewapp.services import deletion
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.common.errors import Refused
from reviewapp.web.common.access import Request, allow


@allow(ADMINS)
def delete(request: Request, item: Item) -> HttpResponse:
    plan = deletion.plan_for(item)
    if request.method == "POST":
        try:
            deletion.delete(item.pk, request.user, despite=request.POST.get("warning", ""))
        except deletion.StillOwed:
            messages.error(request, "Nothing was deleted. Read the warning below first.")
        except Refused as problem:
            messages.error(request, str(problem))
        else:
            messages.success(request, f"Deleted item {item.pk}.")
            return redirect("overview", item.project.slug)
    context = {"project": item.project, "item": item, "plan": plan}
    return render(request, "settings/delete_item.html", context)


urlpatterns = [path("items/<int:item_id>/delete", delete, name="delete-item")]
