from typing import Any

from django.core.management.base import CommandError, CommandParser

from reviewapp.management.base import AppCommand
from reviewapp.models import Role, User
from reviewapp.services.accounts import people
from reviewapp.services.operations import setup


class Command(AppCommand):
    help = "Give someone a new random password, print it, and let them try to sign in again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", default=setup.FIRST_ADMIN)

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        active = User.objects.filter(is_active=True)
        if not (user := active.filter(username=username).first()):
            admins = ", ".join(active.filter(role=Role.ADMIN).values_list("username", flat=True))
            raise CommandError(f"There is no active user “{username}”. The admins are: {admins}.")
        self.stdout.write(people.reset_password(user))
