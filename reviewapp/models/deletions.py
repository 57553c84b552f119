from django.db import models
from django.utils import timezone

from reviewapp.models.accounts import User
from reviewapp.models.items import Item
from reviewapp.models.projects import Project


class Deletion(models.Model):
    """Who deleted an item, and what other systems had not yet been told. It holds no text."""

    class Change(models.TextChoices):
        CORRECTED = "corrected"
        WITHDRAWN = "withdrawn"
        REOPENED = "reopened"

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="deletion")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # None: retention
    # Recognises the same bytes if they come again (services.intake.deleted_files).
    fingerprint = models.CharField(max_length=64, blank=True, db_index=True)
    # What had happened to the item since a batch last listed it.
    unlisted_change = models.CharField(max_length=10, choices=Change, blank=True)
    unsent_messages = models.PositiveIntegerField(default=0)


class ProjectRemoval(models.Model):
    """The project is hidden from everyone, and its data is being deleted."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="removal")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
