from django.db import models
from django.utils import timezone

from reviewapp.models.projects import Project


class Logbook(models.Model):
    """An electronic logbook whose attachments a project takes in. It is only ever read."""

    class Kind(models.TextChoices):
        OLOG = "olog", "Phoebus Olog"
        ELOG = "elog", "PSI ELOG folder"
        TABLE = "table", "Folder with a table of entries"

    class Encoding(models.TextChoices):
        UTF_8 = "utf-8", "UTF-8"
        LATIN_1 = "cp1252", "Latin-1"  # browsers send Windows-1252 when asked for Latin-1

    project = models.ForeignKey(Project, models.CASCADE, related_name="logbooks")
    kind = models.CharField(max_length=10, choices=Kind)
    location = models.CharField(max_length=1000)  # an address or a folder
    link = models.CharField(max_length=1000, blank=True)  # to an entry, with {id} for its id
    since = models.DateField(null=True, blank=True)

    # Olog only.
    names = models.CharField(max_length=1000, blank=True)  # of its logbooks, with commas between
    username = models.CharField(max_length=200, blank=True)
    password = models.TextField(blank=True)  # encrypted by services.common.stored_secrets

    # ELOG only.
    encoding = models.CharField(max_length=10, choices=Encoding, default=Encoding.UTF_8)
    author_attribute = models.CharField(max_length=100, default="Author")
    title_attribute = models.CharField(max_length=100, default="Subject")

    is_paused = models.BooleanField(default=False)
    cursor = models.JSONField(default=dict)  # how far the listing has come, in the reader's terms
    listed_at = models.DateTimeField(null=True)  # when a listing last reached the end
    error = models.TextField(blank=True)  # why the last pull stopped
    resting_until = models.DateTimeField(null=True)
    claim = models.CharField(max_length=32, blank=True)
    claimed_until = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]


class LogbookAttachment(models.Model):
    """An attachment that has been listed. Once it is taken, only its two hashes are kept."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        TAKEN = "taken"
        RETRYING = "retrying"
        FAILED = "failed"
        SKIPPED = "skipped"  # neither a picture nor a PDF

    logbook = models.ForeignKey(Logbook, models.CASCADE, related_name="attachments", db_index=False)
    key = models.CharField(max_length=32)  # a hash of which attachment of which entry it is
    digest = models.CharField(max_length=32)  # a hash of its details, to notice an edit
    details = models.JSONField(null=True)  # a logbooks.attachments.Attachment
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    turn = models.FloatField(default=0)  # as Item.turn: 0 for new entries, random for a backlog
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    problem = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("logbook", "key", name="listed_once")]
        indexes = [models.Index("logbook", "status", "turn", "id", name="attachments_by_turn")]
