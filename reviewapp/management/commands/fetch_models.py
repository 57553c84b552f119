from contextlib import suppress
from typing import Any

from django.core.management.base import CommandError

from reviewapp.management.base import AppCommand
from reviewapp.services.common.engine import load_engine


class Command(AppCommand):
    help = "Download the image model, unless it is already here."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with suppress(KeyboardInterrupt):
                load_engine().fetch_models()
        except OSError as error:
            raise CommandError(
                f"The image model could not be fetched; documents work without it. {error}"
            ) from error
