"""How files reach a project from other systems, and how its results go back to them."""

from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from reviewapp.models.accounts import User
from reviewapp.models.items import Event, Item
from reviewapp.models.layouts import Layout
from reviewapp.models.projects import Project


class OtherSource(models.Model):
    """A further place from which an item's bytes arrived, such as a second logbook entry."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="other_sources")
    source = models.CharField(max_length=1000, blank=True)
    source_url = models.URLField(max_length=2000, blank=True)

    class Meta:
        ordering = ["id"]


class WatchedFolder(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="watched_folder")
    path = models.CharField(max_length=1000)
    looked_at = models.DateTimeField(null=True)
    problems = models.JSONField(default=list)  # sentences, from the last look


class TakenFile(models.Model):
    """A version of a watched file that has been taken, so that deleting its item is final."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    stamp = models.CharField(max_length=32)  # a hash of its path, size and time of change

    class Meta:
        constraints = [models.UniqueConstraint("project", "stamp", name="taken_once")]


class LabelledUpload(models.Model):
    """A labelled folder or ZIP that was dropped on Overview, and what came of it."""

    class Use(models.TextChoices):
        PILOT = "pilot", "Pilot"
        HISTORY = "history", "Import as history"
        WORK = "work", "Import without labels"

    project = models.ForeignKey(Project, models.CASCADE, related_name="labelled_uploads")
    name = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now)
    use = models.CharField(max_length=10, choices=Use, blank=True)  # blank until an admin chooses
    date_order = models.CharField(max_length=3, blank=True)
    total = models.PositiveIntegerField(default=0)  # files
    done = models.PositiveIntegerField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    claimed_until = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    result = models.JSONField(default=dict)  # a pilot's summary, or an import's counts
    problems = models.JSONField(default=list)  # a sentence for each file that was left out
    error = models.TextField(blank=True)


class StagedFile(models.Model):
    """A file of a labelled upload. It is deleted once it has been used."""

    upload = models.ForeignKey(LabelledUpload, models.CASCADE, related_name="files", db_index=False)
    path = models.CharField(max_length=1000)
    answers = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint("upload", "path", name="one_file_per_path")]


class Batch(models.Model):
    """A numbered export that never changes, except that deleting an item blanks its rows."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    number = models.PositiveIntegerField()
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    position = models.BigIntegerField()  # corrections up to this event have been listed
    field_names = models.JSONField()
    further_columns = models.JSONField(default=list)  # about each item, after those of the fields
    layout = models.JSONField(null=True)  # the name, kind and options of the one it was closed for
    item_count = models.PositiveIntegerField()
    correction_count = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint("project", "number", name="one_batch_per_number")]

    @property
    def name(self) -> str:
        return f"{self.project.slug}-batch-{self.number}"

    @property
    def layout_at_closing(self) -> Layout | None:
        return self.layout and Layout(project=self.project, **self.layout)


class BatchRow(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="rows")
    item = models.ForeignKey(Item, models.CASCADE, related_name="batch_rows")
    is_correction = models.BooleanField()
    is_by_hand = models.BooleanField(default=False)  # a person enters it, so no import file has it
    record = models.JSONField(null=True)  # an exporting.records.Record; None once deleted

    class Meta:
        constraints = [
            models.UniqueConstraint("item", condition=Q(is_correction=False), name="paid_once")
        ]


class Webhook(models.Model):
    LONGEST_PAUSE = timedelta(hours=6)

    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=2000)
    secret = models.CharField(max_length=64)
    position = models.BigIntegerField()  # events up to this one have their deliveries
    paused_until = models.DateTimeField(null=True)  # as the receiver asked, with Retry-After
    gone_at = models.DateTimeField(null=True)  # it answered 410, and gets nothing more

    class Meta:
        ordering = ["id"]

    @property
    def is_paused(self) -> bool:
        now = timezone.now()  # a longer pause means that the clock has been set back
        return self.paused_until is not None and now < self.paused_until <= now + self.LONGEST_PAUSE


class Delivery(models.Model):
    """One message for one webhook. Its body is made when it is sent, so no text is kept here."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"  # given up, until an admin sends it again
        DROPPED = "dropped"  # its item was deleted first

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    event = models.ForeignKey(Event, models.CASCADE, related_name="deliveries")
    type = models.CharField(max_length=20)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    attempted_at = models.DateTimeField(null=True)
    answer = models.CharField(max_length=300, blank=True)  # what came of the last attempt

    class Meta:
        constraints = [models.UniqueConstraint("webhook", "event", name="one_delivery_per_event")]
        indexes = [models.Index("webhook", "status", "due_at", name="due_deliveries")]
