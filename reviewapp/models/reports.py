from django.db import models
from django.utils import timezone

from reviewapp.models.accounts import User
from reviewapp.models.items import Item
from reviewapp.models.projects import Project, between


class Costs(models.Model):
    """What an admin says that work costs. Rows are only ever added.

    A change opens a new period, so earlier work keeps its price. Period 0 reaches back to the
    project's start. A later row for the same period corrects a mistake in it.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="costs")
    period = models.PositiveIntegerField(default=0)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    currency = models.CharField(max_length=3)
    hourly_rate = models.DecimalField(max_digits=12, decimal_places=2, validators=between(0, 1e9))
    error_cost = models.DecimalField(max_digits=12, decimal_places=2, validators=between(0, 1e9))
    # To key the `keyed` fields by hand. None where the admin gave no figure.
    seconds_per_item = models.FloatField(null=True, validators=between(0.1, 36_000))
    keyed = models.JSONField()  # the ids of the fields that people keyed before

    class Meta:
        ordering = ["id"]


class ItemFacts(models.Model):
    """What one item now adds to the tallies, so that a change can take exactly that back."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="facts")
    zone = models.CharField(max_length=64, db_index=True)  # the time zone of its days
    facts = models.JSONField()  # for each: its day, its period, and a reporting.item_facts.Fact


class Tally(models.Model):
    """The sum of one day's facts on one subject. Whole numbers, so that it stays exact."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tallies", db_index=False)
    topic = models.CharField(max_length=20)
    key = models.TextField()
    day = models.DateField()
    period = models.PositiveIntegerField()
    count = models.BigIntegerField()
    total = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "topic", "key", "day", "period", name="one_tally")
        ]
