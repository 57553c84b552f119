"""Tokens and roles, for every API route."""

from collections.abc import Sequence
from typing import cast

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from reviewapp.models import Item, Project, Role, User
from reviewapp.services.accounts import access, tokens


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return tokens.owner_of(token)


def user_for(request: HttpRequest, roles: Sequence[Role]) -> User:
    user = cast(User, request.auth)  # type: ignore[attr-defined]
    if user.role not in roles:
        raise HttpError(403, f"The role {user.role} may not do this.")
    return user


def project_for(request: HttpRequest, slug: str, roles: Sequence[Role]) -> Project:
    if project := access.find_project(user_for(request, roles), slug):
        return project
    raise HttpError(404, "There is no such project, or you are not a member of it.")


def item_for(request: HttpRequest, item_id: int, roles: Sequence[Role]) -> Item:
    if item := access.find_item(user_for(request, roles), item_id):
        return item
    raise HttpError(404, "There is no such item in your projects.")
