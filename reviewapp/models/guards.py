"""Known errors, and what they have taken out of automation.

These belong to the project and not to one model, and no undo removes a withdrawal or a hold. So
nothing but new answers can bring back a budget that was contradicted.
"""

from django.db import models
from django.utils import timezone

from reviewapp.models.items import Item
from reviewapp.models.projects import Field, Project


class PassedError(models.Model):
    """A required value that passed the gate, and that an audit or a correction showed wrong."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="passed_errors", db_index=False)
    field = models.ForeignKey(Field, models.CASCADE, related_name="passed_errors")
    probability = models.FloatField()
    was_absent = models.BooleanField()
    was_exact = models.BooleanField(default=False)  # so it counts only against its vendor

    class Meta:
        constraints = [models.UniqueConstraint("item", "field", name="one_error_per_value")]


class VendorHold(models.Model):
    """People check this field on every document of this item's vendor, until it is right again."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    field = models.ForeignKey(Field, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)


class Withdrawal(models.Model):
    """The project's budget was taken back. Only audits drawn after `since` can earn another."""

    class Cause(models.TextChoices):
        AUDITS = "audits", "audits found more wrong items than the target allows"
        CORRECTIONS = "corrections", "people corrected too many items that had passed unchecked"
        DRIFT = "drift", "recent files were clearly harder than those before"

    project = models.ForeignKey(Project, models.CASCADE, related_name="withdrawals")
    cause = models.CharField(max_length=12, choices=Cause)
    created_at = models.DateTimeField(default=timezone.now)
    since = models.DateTimeField()
