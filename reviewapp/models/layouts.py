from django.db import models

from reviewapp.models.projects import Project


class Layout(models.Model):
    """A saved way to write a project's items: own columns, or an accounting system's format."""

    class Kind(models.TextChoices):
        DATEV = "datev", "DATEV booking batch"
        XERO = "xero", "Xero bills"
        QUICKBOOKS = "quickbooks", "QuickBooks Online bills"
        CUSTOM = "custom", "Own columns"

    project = models.ForeignKey(Project, models.CASCADE, related_name="layouts", db_index=False)
    name = models.CharField(max_length=60)
    kind = models.CharField(max_length=10, choices=Kind)
    options = models.JSONField()  # one of services.exporting.layouts.options, by kind
    revision = models.PositiveIntegerField(default=0)  # rises with each save, to catch stale tabs

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("project", "name", name="one_layout_per_name")]

    def __str__(self) -> str:
        return self.name
