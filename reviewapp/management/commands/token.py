from typing import Any

from django.core.management.base import CommandError, CommandParser

from reviewapp.management.base import AppCommand
from reviewapp.models import User
from reviewapp.services.accounts import tokens


class Command(AppCommand):
    help = "Print a new API token, which acts with its user's role and projects."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["create"])
        parser.add_argument("username")
        parser.add_argument("--name", default="", help="what the token is for")

    def handle(self, *args: Any, username: str, name: str, **options: Any) -> None:
        if not (user := User.objects.filter(username=username, is_active=True).first()):
            raise CommandError(f"There is no active user “{username}”.")
        self.stdout.write(tokens.create(user, name))
