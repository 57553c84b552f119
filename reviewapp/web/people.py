"""Accounts: everyone's for admins, and one's own for anyone."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.password_validation import validate_password
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from reviewapp.models import Project, User
from reviewapp.services.accounts import identities, people, tokens
from reviewapp.services.accounts.access import ADMINS, EVERYONE
from reviewapp.services.common.errors import Refused
from reviewapp.web import sign_in
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.edits import SavesOnlyEdits
from reviewapp.web.common.refusals import showing_refusal


class PersonForm(SavesOnlyEdits, forms.ModelForm):
    new_password = forms.CharField(
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        label="Password",
        help_text="At least 8 characters. They can change it.",
    )
    projects = forms.ModelMultipleChoiceField(
        Project.objects.filter(removal=None),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="An admin has every project.",
    )
    field_order = ["username", "role", "new_password", "projects", "is_active"]

    class Meta:
        model = User
        fields = ["username", "role", "is_active"]
        labels = {"is_active": "May sign in"}
        help_texts = {
            "username": "Letters, digits and @ . + - _",
            "role": "Reviewers upload and review. Analysts read reports and export. "
            "Viewers browse. Submitters upload, and see only their own files.",
            "is_active": "Switching this off signs them out and revokes their tokens.",
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.pk:
            self.initial["projects"] = self.instance.projects.all()
            password = self.fields["new_password"]
            password.required, password.label = False, "New password"
            password.help_text = "Leave empty to keep the current one."
            if not self.instance.has_usable_password():
                password.help_text = "They have none. Leave empty to keep it so."
        else:
            del self.fields["is_active"]

    def clean_username(self) -> str:
        name = User.normalize_username(self.cleaned_data["username"])
        if User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("Someone already has this name.")
        return name

    def saved(self) -> bool:
        if not self.is_valid():
            return False
        try:
            typed = self.cleaned_data
            people.save(self.instance, typed["projects"], typed["new_password"])
        except Refused as problem:
            self.add_error(None, str(problem))
        return not self.errors


@allow(ADMINS)
def everyone(request: Request) -> HttpResponse:
    form = PersonForm(request.POST or None)
    if form.saved():
        messages.success(request, f"Added {form.instance}.")
        return redirect("people")
    users = User.objects.annotate(live_tokens=Count("tokens", filter=Q(tokens__revoked_at=None)))
    listed = users.prefetch_related("projects").order_by("-is_active", "username")
    context = {"people": listed, "form": form, "provider_name": sign_in.provider_name()}
    return render(request, "people/everyone.html", context)


@allow(ADMINS)
@never_cache
def person(request: Request, user_id: int) -> HttpResponse:
    # The form gets a copy, as it writes what was typed onto it even when that is refused.
    owner, edited = (get_object_or_404(User, pk=user_id) for _ in range(2))
    if "disconnect" in request.POST:
        identities.disconnect(owner)
        messages.success(request, f"Disconnected {owner} from single sign-on.")
        return redirect(request.path)
    form = PersonForm(request.POST if "save" in request.POST else None, instance=edited)
    if form.saved():
        if edited == request.user:
            update_session_auth_hash(request, edited)
        messages.success(request, f"Saved {edited}.")
        return redirect("home" if edited == request.user and not edited.is_admin else "people")
    return _page_with_tokens(request, "people/person.html", form, owner)


@allow(EVERYONE)
@never_cache
def account(request: Request) -> HttpResponse:
    if "connect" in request.POST:
        return sign_in.begin_connecting(request)
    form = PasswordChangeForm(request.user, request.POST if "save" in request.POST else None)
    form.fields["old_password"].widget.attrs["autofocus"] = False
    form.fields["new_password1"].help_text = "At least 8 characters, and not a common password."
    form.fields["new_password2"].help_text = ""
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Changed your password. You are signed out everywhere else.")
        return redirect("account")
    return _page_with_tokens(request, "people/account.html", form, request.user)


def _page_with_tokens(
    request: Request, template: str, form: forms.BaseForm, owner: User
) -> HttpResponse:
    """Act on the token forms. A secret goes straight onto the page, never into a cookie."""
    secret = None
    if "create_token" in request.POST and owner.is_active:
        with showing_refusal(request):
            name, listed = request.POST.get("name", ""), request.POST["create_token"]
            secret = tokens.create_once(owner, name, int(listed) if listed.isdecimal() else 0)
        if not secret:
            return redirect(request.path)
    if (token_id := request.POST.get("revoke", "")).isdecimal():
        tokens.revoke(get_object_or_404(owner.tokens, pk=token_id))
        messages.success(request, "Revoked the token.")
        return redirect(request.path)
    listing = {"owner": owner, "secret": secret, "tokens": owner.tokens.order_by("-pk")}
    context = {"form": form, "provider_name": sign_in.provider_name()}
    return render(request, template, context | listing)


urlpatterns = [
    path("people", everyone, name="people"),
    path("people/<int:user_id>", person, name="person"),
    path("account", account, name="account"),
]
