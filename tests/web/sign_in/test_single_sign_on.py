import json
import socket
from datetime import timedelta
from urllib.parse import urljoin

import pytest
import requests
from django.test import Client

from reviewapp.models import User
from reviewapp.services.accounts import provider
from tests.factories import PASSWORD, make_user

pytestmark = pytest.mark.usefixtures("configure")
ANN = {"sub": "1001", "preferred_username": "ann", "email": "ann@lab.test"}


def at_provider(address, claims):
    """Sign in there, and return the address that it sends the browser back to."""
    with requests.Session() as browser:
        form = browser.get(address).url
        sent = browser.post(form, {"claims": json.dumps(claims)}, allow_redirects=False)
        return browser.get(urljoin(form, sent.headers["Location"]), allow_redirects=False).next.url


def sign_in(claims, client=None, query=""):
    """The page on which the sign-in ends."""
    client = client or Client()
    return client.get(at_provider(client.get(f"/sign-in/sso{query}").url, claims), follow=True)


def connect(client, claims):
    address = client.post("/account", {"connect": ""})["Refresh"].removeprefix("0; url=")
    assert "prompt=login" in address
    return client.get(at_provider(address, claims), follow=True)


def who(response):
    return response.wsgi_request.user.username


def has_password(name):
    return Client().post("/sign-in", {"username": name, "password": PASSWORD}).status_code == 302


@pytest.mark.parametrize("variables", [{}, {"CLIENT_ID": "public", "CLIENT_SECRET": ""}])
def test_the_first_sign_in_makes_a_viewer_of_no_project(receipts, configure, issuer, variables):
    configure(**variables)
    page = sign_in(ANN | {"groups": ["admin"]})
    ann = User.objects.get()
    assert (who(page), ann.role, ann.sso_issuer, ann.sso_subject) == (
        "ann",
        "viewer",
        issuer,
        "1001",
    )
    assert "No projects yet" in page.text and not ann.has_usable_password()
    assert page.client.session.get_expiry_age() <= timedelta(hours=12).total_seconds()
    assert who(sign_in(ANN | {"preferred_username": "renamed"})) == "ann"


def test_a_matching_name_address_or_subject_takes_no_account_over(admin):
    User.objects.update(email="root@lab.test", sso_issuer="https://old.test", sso_subject="7")
    claims = {"preferred_username": "Admin", "email": "root@lab.test", "email_verified": True}
    assert who(sign_in(claims | {"sub": "7"})) == "Admin-2"
    assert who(sign_in(claims | {"sub": "8"})) == "Admin-3"
    assert list(User.objects.filter(role="admin")) == [admin] and has_password("admin")


def test_any_name_makes_a_valid_username():
    for number, (claims, name) in enumerate(
        [
            ({"preferred_username": "the model"}, "the.model"),
            ({"preferred_username": "<>", "email": "jo@lab.test"}, "jo@lab.test"),
            ({"name": "=Zoë \0 Müller"}, "Zoë.Müller"),
            ({"preferred_username": "x" * 999}, "x" * 140),
            ({"preferred_username": 5}, "user"),
        ]
    ):
        assert who(sign_in(claims | {"sub": str(number)})) == name


def test_roles_follow_groups_and_an_admins_choice_stands_between(receipts, elog, configure):
    configure(ROLES="cn=ap,dc=lab:reviewer, it:admin", PROJECTS="elog,gone")

    def role_with(*groups):
        return sign_in(ANN | {"groups": groups}).wsgi_request.user.role

    assert role_with("cn=ap,dc=lab", "it") == "admin"
    assert list(User.objects.get().projects.all()) == [elog]
    assert role_with("cn=ap,dc=lab") == "reviewer"
    User.objects.update(role="analyst")
    assert role_with("cn=ap,dc=lab", "choir") == "analyst"
    assert role_with("items") == "viewer"


def test_people_in_no_group_can_be_kept_out(configure):
    configure(ROLES="ops:viewer", DEFAULT_ROLE="none", GROUPS_CLAIM="realm_access.roles")
    assert "none of the groups" in sign_in(ANN).text and not User.objects.exists()
    assert who(sign_in(ANN | {"realm_access": {"roles": ["ops"]}})) == "ann"
    assert who(sign_in(ANN | {"realm_access": {"roles": "shops"}})) == ""


def test_someone_who_is_switched_off_stays_out(site):
    session = sign_in(ANN).client
    ann = User.objects.get(username="ann")
    site.post(f"/people/{ann.pk}", {"save": "", "username": "ann", "role": "viewer"})
    assert session.get("/account").status_code == 302
    page = sign_in(ANN)
    assert "switched off" in page.text and not who(page) and User.objects.count() == 2


def test_a_sign_in_counts_once_and_only_in_the_browser_that_began_it():
    first, second = Client(), Client()
    back = at_provider(first.get("/sign-in/sso").url, ANN)
    other = at_provider(second.get("/sign-in/sso").url, ANN)
    assert "another browser" in second.get(back, follow=True).text
    swapped = back.split("&state=")[0] + "&state=" + other.split("&state=")[1]
    assert "did not confirm" in second.get(swapped, follow=True).text
    assert not User.objects.exists()
    assert who(first.get(back, follow=True)) == "ann"
    first.post("/sign-out")
    assert not who(first.get(back, follow=True))


def test_it_returns_only_to_a_page_of_this_app():
    for wanted, reached in ("/account", "/account"), ("//far.test/", "/"), ("sign-out", "/"):
        client = Client()
        back = at_provider(client.get("/sign-in/sso", {"next": wanted}).url, ANN)
        assert client.get(back).url == reached


def test_failures_are_explained_and_the_local_admin_gets_in(admin, configure, caplog):
    assert "cancelled" in sign_in(None).text
    assert "answers" in provider.check()
    configure(CLIENT_SECRET="mistyped")
    assert "did not confirm" in sign_in(ANN).text
    assert "invalid_client" in caplog.text and "mistyped" not in caplog.text
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        configure(ISSUER=f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "cannot be reached" in Client().get("/sign-in/sso", follow=True).text
    assert has_password("admin")


def test_one_admin_with_a_password_always_remains(admin, site, configure):
    configure(ROLES="it:admin")
    other = sign_in(ANN | {"groups": ["it"]}).client
    form = {"save": "", "username": "admin", "role": "admin"}
    assert "only admin with a password" in other.post(f"/people/{admin.pk}", form).text
    connect(site, {"sub": "1", "groups": ["it"]})
    assert sign_in({"sub": "1"}).wsgi_request.user.is_admin and has_password("admin")


def test_connecting_an_account_that_exists(site, client):
    client.force_login(make_user("old"))
    sign_in(ANN)
    assert "already belongs to the account ann" in connect(client, ANN).text
    site.post(f"/people/{User.objects.get(username='ann').pk}", {"disconnect": ""})
    assert who(connect(client, ANN)) == "old"
    user = sign_in(ANN).wsgi_request.user
    assert (user.username, user.role, has_password("old")) == ("old", "reviewer", False)


def test_in_a_browser_under_the_content_security_policy(page, live_server):
    def type_at_provider(claims):
        page.fill("[name=claims]", json.dumps(claims))
        page.keyboard.press("Enter")

    make_user("old")
    page.goto(f"{live_server.url}/account")
    page.get_by_text("Use a password instead").click()
    page.get_by_label("Username").fill("old")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Connect").click()
    type_at_provider(ANN)
    page.get_by_text("You can now sign in with the lab’s login").wait_for()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("link", name="Sign in with the lab’s login").click()
    page.get_by_role("link", name="old", exact=True).wait_for()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("link", name="sign in as someone else").click()
    type_at_provider({"sub": "2", "preferred_username": "bo"})
    page.get_by_role("link", name="bo", exact=True).wait_for()
