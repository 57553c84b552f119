"""The models, found by the name in the settings so that no service imports the worker."""

from importlib import import_module
from typing import cast

from django.conf import settings

from reviewapp.schema.engine import Engine


def load_engine() -> Engine:
    return cast(Engine, import_module(settings.ENGINE))
