"""Reading the REVIEWAPP_OIDC_* variables (docs/single-sign-on.md)."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from reviewapp.project import variables as env

# Someone in several groups gets the first of their roles in this list.
ROLES = ("admin", "reviewer", "analyst", "viewer", "submitter")
# A group's name may itself hold commas and colons, as LDAP names and URNs do.
GROUP_AND_ROLE = re.compile(rf"\s*(.+?)\s*:\s*({'|'.join(ROLES)})\s*(?:,|$)")
LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str
    scopes: str
    groups_claim: str
    group_roles: list[tuple[str, str]]
    default_role: str | None  # None keeps out those who are in none of the groups
    projects: list[str]


def from_variables() -> Provider | None:
    issuer = env.url("OIDC_ISSUER", ("https", "http"), "https://login.example.org/realms/staff")
    if not issuer:
        if env.text("OIDC_CLIENT_ID"):
            env.refuse("OIDC_ISSUER", "set as well as REVIEWAPP_OIDC_CLIENT_ID")
        return None
    address = urlsplit(issuer)
    if not address.hostname or (address.scheme != "https" and address.hostname not in LOOPBACK):
        env.refuse("OIDC_ISSUER", "an https address")
    if not env.text("OIDC_CLIENT_ID").strip():
        env.refuse("OIDC_CLIENT_ID", "set as well as REVIEWAPP_OIDC_ISSUER")
    scopes = env.text("OIDC_SCOPES", "profile email").replace(",", " ").split()
    default_role = env.choice("OIDC_DEFAULT_ROLE", "viewer", (*ROLES[1:], "none"))
    return Provider(
        issuer=issuer.removesuffix("/.well-known/openid-configuration"),
        client_id=env.text("OIDC_CLIENT_ID").strip(),
        client_secret=env.text("OIDC_CLIENT_SECRET").strip(),
        name=env.text("OIDC_NAME", "your organisation’s account"),
        scopes=" ".join(dict.fromkeys(["openid", *scopes])),
        groups_claim=env.text("OIDC_GROUPS_CLAIM", "groups").strip(),
        group_roles=env.parsed(
            "OIDC_ROLES", "", _group_roles, "groups and roles such as it:admin,payables:reviewer"
        ),
        default_role=None if default_role == "none" else default_role,
        projects=env.listed(env.text("OIDC_PROJECTS")),
    )


def _group_roles(text: str) -> list[tuple[str, str]]:
    pairs = GROUP_AND_ROLE.findall(text)
    # A mistyped role makes its pair read as the start of the next group's name.
    if GROUP_AND_ROLE.sub("", text) or any(re.search(r":\s*\w+\s*,", group) for group, _ in pairs):
        raise ValueError(text)
    return pairs
