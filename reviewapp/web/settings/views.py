"""A project's settings, and each webhook's log."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from reviewapp.models import Delivery, Project
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting.webhooks import deliveries
from reviewapp.services.intake import folders
from reviewapp.web.common.access import Request, allow
from reviewapp.web.settings import mailbox
from reviewapp.web.settings.forms import CARDS

LOG_ROWS = 50


@allow(ADMINS)
def page(request: Request, project: Project) -> HttpResponse:
    sent = request.POST.get("card", "")
    cards = {
        name: card(project, request.POST if name == sent else None) for name, card in CARDS.items()
    }
    if (card := cards.get(sent)) and card.is_valid():
        try:
            messages.success(request, card.save(request.user))
            return redirect("settings", project.slug)
        except Refused as problem:
            card.add_error(None, str(problem))
    by_status = {
        status: Count("deliveries", filter=Q(deliveries__status=status))
        for status in Delivery.Status.values
    }
    context = {
        "project": project,
        "cards": cards,
        "history": project.costs.select_related("user").reverse(),
        "webhooks": project.webhooks.annotate(**by_status).order_by("pk"),
        "quiet_seconds": folders.QUIET_SECONDS,
    }
    return render(request, "settings/page.html", context)


@allow(ADMINS)
@never_cache
def webhook(request: Request, project: Project, webhook_id: int) -> HttpResponse:
    chosen = get_object_or_404(project.webhooks, pk=webhook_id)
    if "remove" in request.POST:
        chosen.delete()
        messages.success(request, "Removed the webhook.")
        return redirect("settings", project.slug)
    if "again" in request.POST:
        messages.success(request, f"Sending {deliveries.send_again(chosen):,} again.")
        return redirect("webhook", project.slug, chosen.pk)
    log = Paginator(chosen.deliveries.select_related("event__item").order_by("-pk"), LOG_ROWS)
    context = {"project": project, "webhook": chosen, "log": log.get_page(request.GET.get("page"))}
    return render(request, "settings/webhook.html", context)


urlpatterns = [
    path("projects/<slug:slug>/settings", page, name="settings"),
    path("projects/<slug:slug>/settings/webhooks/<int:webhook_id>", webhook, name="webhook"),
    *mailbox.urlpatterns,
]
