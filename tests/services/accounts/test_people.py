import re

import pytest
from django.test import Client

from reviewapp.models import Token, User
from reviewapp.services.accounts import tokens
from tests.factories import PASSWORD, make_user


def signs_in(name, password):
    return Client().post("/sign-in", {"username": name, "password": password}).status_code == 302


def status_with(secret):
    headers = {"Authorization": f"Bearer {secret}"}
    return Client().get("/api/projects/bills/items", headers=headers).status_code


def test_an_admin_adds_a_person_to_a_project(bills, site):
    form = {"username": "ann", "role": "analyst", "new_password": PASSWORD, "projects": [bills.pk]}
    assert "too common" in site.post("/people", form | {"new_password": "password"}).text
    site.post("/people", form)
    assert signs_in("ann", PASSWORD) and list(bills.members.all()) == [
        User.objects.get(role="analyst")
    ]
    assert "already has this name" in site.post("/people", form | {"username": "ANN"}).text


@pytest.mark.parametrize("change", [{"role": "reviewer", "is_active": "on"}, {"role": "admin"}])
def test_the_last_admin_cannot_step_down(admin, site, change):
    form = {"save": "", "username": "admin"} | change
    assert "only admin" in site.post(f"/people/{admin.pk}", form).text
    assert User.objects.filter(role="admin", is_active=True).count() == 1
    make_user("second", "admin")
    site.post(f"/people/{admin.pk}", form)
    assert User.objects.get(role="admin", is_active=True).username == "second"


def test_switching_someone_off_ends_their_session_and_tokens(bills, reviewer, site, client):
    secret = tokens.create(reviewer)
    client.force_login(reviewer)
    site.post(f"/people/{reviewer.pk}", {"save": "", "username": "reviewer", "role": "reviewer"})
    assert (client.get("/").status_code, status_with(secret)) == (302, 401)
    assert not signs_in("reviewer", PASSWORD)


def test_leaving_a_project_takes_effect_at_once(bills, reviewer, site):
    secret = tokens.create(reviewer)
    assert status_with(secret) == 200
    site.post("/projects/bills/settings", {"card": "members"})
    assert status_with(secret) == 404


def test_a_token_is_shown_once_kept_hashed_and_revoked_only_by_its_owner(
    bills, reviewer, admin, client
):
    client.force_login(reviewer)
    [secret] = re.findall(
        r"rva_[\w-]+", client.post("/account", {"create_token": "", "name": "ERP"}).text
    )
    assert secret not in client.get("/account").text + str(list(Token.objects.values()))
    assert status_with(secret) == 200
    others = tokens.create(admin)
    assert client.post("/account", {"revoke": admin.tokens.get().pk}).status_code == 404
    client.post("/account", {"revoke": reviewer.tokens.get().pk})
    assert (status_with(secret), status_with(others)) == (401, 200)


def test_changing_a_password_needs_the_old_one(reviewer, client):
    client.force_login(reviewer)
    form = {"save": "", "new_password1": "another long one", "new_password2": "another long one"}
    client.post("/account", form | {"old_password": "a guess"})
    assert not signs_in("reviewer", "another long one")
    client.post("/account", form | {"old_password": PASSWORD})
    assert signs_in("reviewer", "another long one") and client.get("/").status_code == 200


def test_costs_are_saved_from_the_page_and_bad_ones_are_named(bills, site):
    form = {"card": "costs", "currency": "€", "hourly_rate": "30", "error_cost": "2.50"}
    form |= {"seconds_per_item": "45", "keyed": [bills.fields.first().pk]}
    assert "not a currency" in site.post("/projects/bills/settings", form | {"currency": "EU"}).text
    site.post("/projects/bills/settings", form)
    assert (bills.costs.get().currency, bills.costs.get().keyed) == ("EUR", form["keyed"])


def test_switching_someone_on_again_revives_no_session(reviewer, site, client):
    client.force_login(reviewer)
    form = {"save": "", "username": "reviewer", "role": "reviewer"}
    site.post(f"/people/{reviewer.pk}", form)
    site.post(f"/people/{reviewer.pk}", form | {"is_active": "on"})
    assert (client.get("/").status_code, site.get("/").status_code) == (302, 200)
    assert signs_in("reviewer", PASSWORD)


def test_a_new_password_from_an_admin_ends_a_lockout(reviewer, site):
    for _ in range(10):
        signs_in("reviewer", "a guess")
    assert not signs_in("reviewer", PASSWORD)
    form = {"save": "", "username": "reviewer", "role": "reviewer", "is_active": "on"}
    site.post(f"/people/{reviewer.pk}", form | {"new_password": "another long one"})
    assert signs_in("reviewer", "another long one")


def test_reloading_creates_no_second_token(admin, site):
    def press_create():
        [value] = re.findall(r'name="create_token" value="(\d+)"', site.get("/account").text)
        return [site.post("/account", {"create_token": value}, follow=True).text for _ in range(2)]

    for count in (1, 2):
        created, reloaded = press_create()
        assert "rva_" in created and "No further token" in reloaded
        assert admin.tokens.count() == count
