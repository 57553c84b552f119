"""Accounts for people who sign in through the OpenID Connect provider.

Only the issuer and subject identify a person. Many providers let people choose their own name and
address, so those never lead to an account that exists.
"""

import re
from collections.abc import Mapping
from itertools import count
from typing import Any

from django.conf import settings
from django.db import transaction

from reviewapp.models import Project, User
from reviewapp.project.oidc import ROLES, Provider
from reviewapp.services.accounts import people
from reviewapp.services.common.errors import Refused

Claims = Mapping[str, Any]
LONGEST_NAME = 140  # leaves room for a number


def configured() -> Provider:
    if not settings.OIDC:
        raise Refused("Single sign-on is not set up here.")
    return settings.OIDC


@transaction.atomic
def account_for(claims: Claims) -> User:
    """The account of the person with these verified claims. Their first sign-in makes it."""
    identity, role = _identity(claims), _role(claims)
    if not (user := User.objects.filter(**identity).first()):
        user = User.objects.create_user(_free_name(claims), role=role, sso_role=role, **identity)
        user.projects.set(Project.objects.filter(slug__in=configured().projects, removal=None))
    if not user.is_active:
        raise Refused("Your account here is switched off. An admin can switch it on.")
    # A role that an admin chose stands until the person's groups give another than they last did.
    if role != user.sso_role and not people.is_last_local_admin(user):
        user.role = user.sso_role = role
        user.save(update_fields=["role", "sso_role"])
    return user


@transaction.atomic
def connect(user: User, claims: Claims) -> None:
    """Tie a signed-in account to the identity that its owner has just proved. Its role stays."""
    identity, role = _identity(claims), _role(claims)
    if other := User.objects.filter(**identity).exclude(pk=user.pk).first():
        raise Refused(
            f"That sign-in already belongs to the account {other}. "
            "An admin can disconnect it on the People page."
        )
    User.objects.filter(pk=user.pk).update(sso_role=role, **identity)
    if not user.is_admin:  # a password would still work after the provider has locked them out
        user.set_unusable_password()
        user.save(update_fields=["password"])


@transaction.atomic
def disconnect(user: User) -> None:
    User.objects.filter(pk=user.pk).update(sso_issuer="", sso_subject="", sso_role="")
    people.end_sessions(user)


def groups_in(claims: Claims) -> list[Any] | None:
    """None if the claim is missing. Its name may be a path, such as `realm_access.roles`."""
    name = configured().groups_claim
    found: Any = claims
    for key in [name] if name in claims else name.split("."):
        found = found.get(key) if isinstance(found, Mapping) else None
    return found if found is None or isinstance(found, list) else [found]


def name_in(claims: Claims) -> str:
    """The first of the person's names that makes a username, or nothing."""
    for claim in ("preferred_username", "email", "name"):
        if isinstance(given := claims.get(claim), str):
            name = re.sub(r"[^\w.@+-]+", ".", User.normalize_username(given)).strip(".@+-")
            if name:
                return name[:LONGEST_NAME]
    return ""


def _identity(claims: Claims) -> dict[str, Any]:
    identity = {"sso_issuer": claims["iss"], "sso_subject": claims["sub"]}
    for part in identity.values():
        if not (isinstance(part, str) and part.isprintable() and 0 < len(part) <= 255):
            raise Refused("The provider did not say who you are in a form that can be stored.")
    return identity


def _role(claims: Claims) -> str:
    groups = groups_in(claims) or []
    roles = [role for group, role in configured().group_roles if group in groups]
    if not (role := min(roles, key=ROLES.index, default=configured().default_role)):
        raise Refused("You are in none of the groups that may use this app.")
    return role


def _free_name(claims: Claims) -> str:
    wanted = name_in(claims) or "user"
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())
