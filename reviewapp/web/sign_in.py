"""Signing in and out, with a password or through the OpenID Connect provider.

Browsers apply the content security policy's `form-action` to every redirect after a form, and a
provider may pass people on to any host. So no form here redirects to the provider.
"""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from reviewapp.services.accounts import identities, provider
from reviewapp.services.common.errors import Refused
from reviewapp.web.common.access import Request
from reviewapp.web.common.refusals import showing_refusal

# After this long the provider is asked again, and its lock-outs and changes of group take effect.
SESSION = timedelta(hours=12)


class SignIn(auth.LoginView):
    template_name = "sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(provider_name=provider_name(), **context)


def provider_name() -> str | None:
    return settings.OIDC.name if settings.OIDC else None


@login_not_required
@never_cache
def begin(request: Request) -> HttpResponse:
    if not settings.OIDC:
        return redirect("sign-in")
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    purpose = {"next": wanted if is_ours else "/"}
    with showing_refusal(request):
        ask_again = "other" in request.GET
        return redirect(provider.begin(request, _callback(request), purpose, ask_again=ask_again))
    return auth.redirect_to_login(purpose["next"])


def begin_connecting(request: Request) -> HttpResponse:
    """For the account page's form."""
    with showing_refusal(request):
        # Asking again keeps a colleague's open session at the provider from being connected.
        purpose = {"connect": request.user.pk}
        address = provider.begin(request, _callback(request), purpose, ask_again=True)
        response = render(request, "people/to_provider.html", {"address": address})
        response["Refresh"] = f"0; url={address}"
        return response
    return redirect("account")


@login_not_required
@never_cache
def finish(request: Request) -> HttpResponse:
    if not settings.OIDC:
        return redirect("sign-in")
    with showing_refusal(request):
        claims, purpose = provider.finish(request)
        if "next" in purpose:
            user = identities.account_for(claims)
            login(request, user, "reviewapp.web.common.sessions.Backend")
            request.session.set_expiry(SESSION)
            return redirect(purpose["next"])
        if purpose["connect"] != request.user.pk:
            raise Refused("You were signed out meanwhile, so nothing was connected.")
        identities.connect(request.user, claims)
        update_session_auth_hash(request, request.user)
        messages.success(request, f"You can now sign in with {provider_name()}.")
    return redirect("account" if request.user.is_authenticated else "sign-in")


def _callback(request: Request) -> str:
    if (public := settings.PUBLIC_URL).hostname:
        return f"{public.scheme}://{public.netloc}{reverse('sso-callback')}"
    return request.build_absolute_uri(reverse("sso-callback"))


urlpatterns = [
    path("sign-in", SignIn.as_view(), name="sign-in"),
    path("sign-in/sso", begin, name="sso"),
    path("sign-in/sso/callback", finish, name="sso-callback"),
    path("sign-out", auth.LogoutView.as_view(), name="sign-out"),
]
