"""A project's mailbox: its settings, its state, and the messages that could not be used."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from reviewapp.models import Mailbox, Project
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.common import jobs
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake.mail import mailboxes
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.edits import SavesOnlyEdits
from reviewapp.web.common.secret_field import SecretField

LISTED = 50


class MailboxForm(SavesOnlyEdits, forms.ModelForm):
    host = forms.RegexField(
        r"^[\w.:-]+\Z",
        max_length=253,
        strip=True,
        label="IMAP server",
        help_text="Such as imap.gmail.com or outlook.office365.com",
        error_messages={"invalid": "Give only the server's name, such as imap.example.org."},
    )
    port = forms.IntegerField(min_value=1, max_value=65_535)
    password = SecretField("Password")
    client_secret = SecretField("Client secret")
    refresh_token = SecretField("Refresh token")

    class Meta:
        model = Mailbox
        fields = (
            "host", "port", "security", "username", "folder", "since", "sign_in", *mailboxes.OAUTH,
        )  # fmt: skip
        labels = {
            "security": "Encryption",
            "username": "User name",
            "since": "First day",
            "sign_in": "Sign in by",
            "token_url": "Token address",
            "client_id": "Client ID",
        }
        help_texts = {
            "username": "Usually the mailbox's address",
            "since": "Earlier mail is left alone. Leave empty to take all of it.",
            "token_url": "Microsoft 365: https://login.microsoftonline.com/TENANT/oauth2/v2.0/token",
            "scope": "Microsoft 365: https://outlook.office365.com/.default",
        }
        widgets = {"since": forms.DateInput({"type": "date"}, "%Y-%m-%d")}

    def __init__(self, project: Project, data: Any = None) -> None:
        mailbox = Mailbox.objects.filter(project=project).first() or Mailbox(project=project)
        super().__init__(data, instance=mailbox)
        for name in filter(lambda name: getattr(mailbox, name), mailboxes.SECRETS):
            self.fields[name].show_as_saved()  # type: ignore[attr-defined]

    def prepared(self) -> Mailbox:
        mailboxes.prepare(self.instance, self.cleaned_data)
        return self.instance


@allow(ADMINS)
@never_cache
@sensitive_post_parameters()
def page(request: Request, project: Project) -> HttpResponse:
    """Test and Save are sent by htmx, and only their outcome is shown, so what was typed stays."""
    if request.method != "POST":
        listed = Paginator(mailboxes.listed(project), LISTED).get_page(request.GET.get("page"))
        context = {
            "project": project,
            "mailbox": Mailbox.objects.filter(project=project).first(),
            "listed": listed,
            "taken": project.messages.aggregate(messages=Count("pk"), items=Sum("item_count")),
            "is_swept": jobs.has_worker(jobs.SWEEPING),
        }
        if request.htmx:
            return render(request, "mailbox/state.html", context)
        return render(request, "mailbox/page.html", context | {"form": MailboxForm(project)})
    form, outcome = MailboxForm(project, request.POST), ""
    try:
        if form.is_valid() and "test" in request.POST:
            count = mailboxes.count_messages(form.prepared())
            outcome = f"It works. The folder has {count:,} message{pluralize(count)}"
            outcome += " from the first day on." if form.instance.since else "."
        elif form.is_valid():
            mailboxes.save(form.prepared())
            messages.success(request, "Saved the mailbox.")
            return (
                HttpResponseClientRedirect(request.path) if request.htmx else redirect(request.path)
            )
    except Refused as problem:
        form.add_error(None, str(problem))
    return render(request, "mailbox/outcome.html", {"form": form, "outcome": outcome})


@allow(ADMINS)
@require_POST
def act(request: Request, project: Project) -> HttpResponse:
    listed = mailboxes.listed(project)
    if "remove" in request.POST:
        mailboxes.remove(project)
        messages.success(request, "Removed the mailbox and its password. Its items stay.")
    elif "check" in request.POST:
        mailboxes.check_now(project)
    elif "dismiss" in request.POST:
        mailboxes.dismiss(listed.filter(pk=_number(request.POST["dismiss"])))
    elif "dismiss_up_to" in request.POST:  # not those that have arrived since the page was drawn
        mailboxes.dismiss(listed.filter(pk__lte=_number(request.POST["dismiss_up_to"])))
    return redirect("mailbox", project.slug)


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 19 else 0


urlpatterns = [
    path("projects/<slug:slug>/mailbox", page, name="mailbox"),
    path("projects/<slug:slug>/mailbox/act", act, name="mailbox-act"),
]
