from django.db import models
from django.db.models import Q

from reviewapp.models.items import Reading
from reviewapp.models.projects import Field, Project


class TaughtLabel(models.Model):
    """What tags the images that were read before a label was added (services.new_labels)."""

    field = models.OneToOneField(Field, models.CASCADE, primary_key=True, related_name="taught")
    weights = models.BinaryField()  # float32, from Engine.train_label
    answers = models.PositiveIntegerField()  # that it was trained on
    tagged_through = models.BigIntegerField(null=True)  # an item's id; None once all are tagged
    position = models.BigIntegerField()  # of the last event seen, for items that finish later


class ImageText(models.Model):
    """The text in an image, which is read only for search. The row comes first, as the task."""

    reading = models.OneToOneField(
        Reading, models.CASCADE, primary_key=True, related_name="image_text"
    )
    project = models.ForeignKey(Project, models.CASCADE, related_name="image_texts")
    is_done = models.BooleanField(default=False)
    text = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    claimed_until = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index("project", "reading", condition=Q(is_done=False), name="unread")]
