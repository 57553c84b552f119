"""Accounts and membership. People are switched off rather than deleted, so history keeps names."""

import secrets
from collections.abc import Iterable

import axes.utils
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.models import Project, Role, User
from reviewapp.services.common.errors import Refused


@transaction.atomic
def save(user: User, projects: Iterable[Project], password: str = "") -> None:
    """Create or change an account. A new password signs the person out, and ends a lockout."""
    if is_last_local_admin(user) and not (user.is_admin and user.is_active):
        raise Refused("This is the only admin with a password. Make another one first.")
    # Also when switching on: earlier releases left the sessions of those who were switched off.
    is_switched = User.objects.filter(pk=user.pk, is_active=not user.is_active).exists()
    if is_switched:
        end_sessions(user)
    if password:
        user.set_password(password)
    if password or is_switched:
        axes.utils.reset(username=user.username)
    user.save()
    user.projects.set(projects)
    if not user.is_active:
        user.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())


def is_last_local_admin(user: User) -> bool:
    """One admin with a password must remain, to get in when the sign-on provider is down."""
    admins = User.objects.select_for_update().filter(role=Role.ADMIN, is_active=True)
    return [admin for admin in admins if admin.has_usable_password()] == [user]


def end_sessions(user: User) -> None:
    for session in list(Session.objects.filter(expire_date__gt=timezone.now())):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()


@transaction.atomic
def set_members(project: Project, members: Iterable[User]) -> None:
    """Admins and people who are switched off are not offered, so they stay as they are."""
    left = set(project.members.filter(pk__in=possible_members())) - set(members)
    project.members.remove(*left)
    project.members.add(*members)


@transaction.atomic
def reset_password(user: User) -> str:
    """A new random password. It signs the person out, and ends a lockout."""
    password = secrets.token_urlsafe(12)
    user.set_password(password)
    user.save(update_fields=["password"])
    axes.utils.reset(username=user.username)
    return password


def possible_members() -> QuerySet[User]:
    return User.objects.filter(is_active=True).exclude(role=Role.ADMIN).order_by("username")
