from collections.abc import Iterable
from typing import Any

from django.db import models


class TracksChanges(models.Model):
    """A row that can save just the columns that were changed since it was read."""

    class Meta:
        abstract = True

    def __init__(self, *args: Any, **values: Any) -> None:
        super().__init__(*args, **values)
        self._stored = self._columns()

    def save(self, **options: Any) -> None:
        super().save(**options)
        self._stored = self._stored | self._columns(options.get("update_fields"))

    def refresh_from_db(
        self, using: Any = None, fields: Any = None, from_queryset: Any = None
    ) -> None:
        super().refresh_from_db(using, fields, from_queryset)
        self._stored = self._stored | self._columns(fields)

    def save_changes(self) -> None:
        """The other columns keep whatever another process has written to them meanwhile."""
        self.save(update_fields=list(self.take_changes()))

    def take_changes(self) -> dict[str, Any]:
        """The changed columns, for the caller to save. They count as saved from here on."""
        stored, self._stored = self._stored, self._columns()
        return {name: now for name, now in self._stored.items() if now != stored.get(name, ...)}

    def _columns(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        """The values in memory. A deferred column has none."""
        meta, loaded = self._meta, vars(self)
        fields: Iterable[Any] = meta.fields if names is None else map(meta.get_field, names)
        columns = (each.attname for each in fields if each.concrete)
        return {name: loaded[name] for name in columns if name in loaded}
