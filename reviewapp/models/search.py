from django.db import models
from django.db.models import Q

from reviewapp.models.items import Item


class SearchRow(models.Model):
    """What one item is found and counted by (services.browsing).

    The database keeps a full-text index of the three `terms` columns. On SQLite, triggers do that,
    and a migration that remakes this table must create them again.
    """

    class Status(models.TextChoices):
        CHECKED = "checked", "Checked by a person"
        UNCHECKED = "unchecked", "Finished, not all checked"
        WAITING = "waiting", "Waiting for review"

    id = models.BigAutoField(primary_key=True)  # the item's day, then its id: the order of results
    item = models.OneToOneField(Item, models.CASCADE, related_name="search_row")
    is_outdated = models.BooleanField(default=False)  # the sweeper will write it again
    file_day = models.DateField(null=True)  # of its entry or message, else of its arrival

    status = models.CharField(max_length=10, choices=Status, blank=True)  # blank: not browsed
    labels = models.TextField(blank=True)  # field ids, with spaces between
    vendor = models.TextField(blank=True)
    amount = models.FloatField(null=True)
    folders = models.TextField(blank=True)  # of its sources, one on each line

    # Apart, so that an answer need not work through the page's words again.
    file_terms = models.TextField(blank=True)
    value_terms = models.TextField(blank=True)
    page_terms = models.TextField(null=True)  # None before reading, and during a blind audit

    class Meta:
        indexes = [models.Index("item", condition=Q(is_outdated=True), name="outdated_search_rows")]
