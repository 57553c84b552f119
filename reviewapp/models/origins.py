from django.db import models

from reviewapp.models.items import Item


class Origin(models.Model):
    """A message or logbook entry that an item's file was attached to. There can be several."""

    class Kind(models.TextChoices):
        MAIL = "mail"
        LOGBOOK = "logbook"

    item = models.ForeignKey(Item, models.CASCADE, related_name="origins")
    kind = models.CharField(max_length=10, choices=Kind)
    external_id = models.CharField(max_length=500, blank=True)  # the entry's or message's own id
    url = models.URLField(max_length=2000, blank=True)
    date = models.DateTimeField(null=True)
    author = models.CharField(max_length=500, blank=True)  # for mail, the sender
    title = models.CharField(max_length=500, blank=True)  # for mail, the subject

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index("author", "item", name="by_author"),
            models.Index("date", "item", name="by_origin_date"),
        ]
