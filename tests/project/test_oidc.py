import pytest

from reviewapp.project import oidc


@pytest.fixture
def read(monkeypatch):
    def with_variables(**changes):
        for name, value in ({"ISSUER": "https://login.test", "CLIENT_ID": "app"} | changes).items():
            monkeypatch.setenv(f"REVIEWAPP_OIDC_{name}", value)
        return oidc.from_variables()

    return with_variables


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ISSUER", ""),
        ("ISSUER", "login.test"),
        ("ISSUER", "http://login.test"),
        ("CLIENT_ID", ""),
        ("DEFAULT_ROLE", "admin"),
        ("ROLES", "it=admin"),
        ("ROLES", "it:admin,ap"),
        ("ROLES", "ap:reveiwer,it:admin"),
    ],
)
def test_a_mistyped_variable_is_named(read, name, value):
    with pytest.raises(SystemExit, match=f"^REVIEWAPP_OIDC_{name} must be"):
        read(**{name: value})


def test_a_groups_name_may_hold_commas_colons_and_spaces(read):
    found = read(ROLES="cn=admin,dc=lab:viewer, urn:lab:admin:reviewer,Domain Admins : admin,")
    assert found.group_roles == [
        ("cn=admin,dc=lab", "viewer"),
        ("urn:lab:admin", "reviewer"),
        ("Domain Admins", "admin"),
    ]


def test_the_secret_is_not_printed_with_the_settings(read):
    assert "hidden" not in repr(read(CLIENT_SECRET="hidden"))
