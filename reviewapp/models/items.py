import math
import random
from functools import cached_property

import numpy as np
from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from reviewapp.models.accounts import User
from reviewapp.models.projects import Project
from reviewapp.models.tracking import TracksChanges
from reviewapp.schema.engine import Content
from reviewapp.schema.readings import DocumentText, EInvoice, Word


class State(models.TextChoices):
    QUEUED = "queued"
    SCORING = "scoring"
    REVIEW = "review"
    DONE = "done"
    FAILED = "failed"
    DELETED = "deleted"  # only a tombstone is left, for the report's totals


class Closure(models.TextChoices):
    """Why a `done` item has no final values."""

    UNREADABLE = "unreadable", "Rejected as unreadable"
    WRONG_KIND = "wrong_kind", "Rejected as the wrong kind"
    DUPLICATE = "duplicate", "Rejected as a duplicate"
    SPLIT = "split", "Split into parts"
    MOVED = "moved", "Moved to another project"


UNTALLIED = ~Q(tallied_state=F("state"), tallied_revision=F("revision"))


def draw_lot() -> float:
    return random.random()


class Item(TracksChanges):
    project = models.ForeignKey(Project, models.CASCADE, related_name="items")
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)  # blank once the item is deleted
    source = models.CharField(max_length=1000, blank=True)  # a relative path, or the caller's id
    source_url = models.URLField(max_length=2000, blank=True)
    submitted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="parts")
    part = models.JSONField(null=True)  # the "pages" and "box" to cut out of the parent's file
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    closure = models.CharField(max_length=12, choices=Closure, blank=True)
    error = models.TextField(blank=True)
    pages = models.PositiveSmallIntegerField(default=0)
    received_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    deleted_at = models.DateTimeField(null=True)

    # Imported history: answers that came with the file, and are recorded once it is scored.
    is_history = models.BooleanField(default=False)
    known_answers = models.JSONField(null=True)

    # Scoring. Single uploads have turn 0; a bulk import's turns are random, so that whatever is
    # scored first is a fair sample of it.
    turn = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.CharField(max_length=32, blank=True)
    claimed_until = models.DateTimeField(null=True)

    # The audit. An item is drawn when its lot is below its chance; no chance means "not yet".
    lot = models.FloatField(default=draw_lot)
    audit_chance = models.FloatField(null=True)
    drawn_at = models.DateTimeField(null=True)
    is_audit = models.BooleanField(default=False)
    is_blind = models.BooleanField(default=False)
    # Values from an e-invoice's XML. If all required ones are, there is nothing to audit.
    has_exact_values = models.BooleanField(default=False)
    is_exact = models.BooleanField(default=False)

    # Review.
    calibration_number = models.PositiveIntegerField(default=0)
    revision = models.PositiveIntegerField(default=0)  # rises with each review, to catch stale ones
    confidence = models.FloatField(null=True)  # the lowest among the values that wait
    holder = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    held_until = models.DateTimeField(null=True)
    escalated_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    escalated_at = models.DateTimeField(null=True)

    # Copied from the current values, for ordering and finding duplicates.
    vendor = models.CharField(max_length=500, blank=True)
    due_on = models.DateField(null=True)
    number_key = models.CharField(max_length=32, blank=True)
    charge_key = models.CharField(max_length=32, blank=True)
    twin = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    twin_dismissed = models.BooleanField(default=False)  # a person said that it is not a copy

    # Where the item stood when the report last counted it.
    tallied_state = models.CharField(max_length=10, blank=True)
    tallied_revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "sha256", "project", condition=Q(sha256__gt=""), name="same_bytes_once"
            )
        ]
        indexes = [
            models.Index("sha256", "project", name="by_content"),
            models.Index("project", "state", "turn", "id", name="by_turn"),
            models.Index("project", "revision", name="by_revision"),
            models.Index("project", "state", "is_audit", "drawn_at", "turn", name="by_draw"),
            models.Index("project", "state", "is_audit", "confidence", name="by_confidence"),
            models.Index("project", "state", "is_audit", "due_on", name="by_due_date"),
            models.Index("project", "state", "escalated_at", name="by_escalation"),
            models.Index("project", "state", "calibration_number", "turn", name="by_version"),
            models.Index("project", "received_at", name="by_arrival"),
            models.Index("project", "state", "received_at", name="by_state_and_arrival"),
            models.Index("project", "state", "is_audit", "drawn_at", "received_at", name="by_wait"),
            models.Index("project", "vendor", "state", name="by_vendor"),
            models.Index("submitted_by", "project", name="by_submitter"),
            models.Index("number_key", name="by_number"),
            models.Index("charge_key", name="by_charge"),
            models.Index("id", condition=UNTALLIED, name="untallied"),
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def sender(self) -> str:
        """Of the first e-mail that brought it, if any did."""
        origin = self.origins.filter(kind="mail").first() if self.pk else None
        return origin.author if origin else ""

    @property
    def is_held(self) -> bool:
        """A hold that ends much too late was taken before the clock was set back."""
        now = timezone.now()
        return now < (self.held_until or now) <= now + 2 * settings.REVIEW_LEASE


class Reading(models.Model):
    """What was read off an item's pages, kept so that new models need not read the file again."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="reading")
    version = models.PositiveSmallIntegerField(default=1)  # of schema.shipped.CONTENT_VERSIONS
    previews = models.JSONField()  # for each page: content_type, width and height
    words = models.JSONField(default=list)  # for each: text, page, box, line and score
    page_sizes = models.JSONField(default=list)
    embedding = models.BinaryField(null=True)  # float32
    pixels = models.BinaryField(null=True)  # an image's square thumbnail, three bytes a pixel
    einvoice = models.JSONField(null=True)  # an EInvoice
    counted = models.JSONField(default=list)  # the topic and key of each Count that it adds to

    @cached_property
    def content(self) -> Content:
        words = [Word(text, page, tuple(box), *rest) for text, page, box, *rest in self.words]
        text = DocumentText(words, [(width, height) for width, height in self.page_sizes])
        embedding = np.frombuffer(self.embedding, np.float32) if self.embedding else None
        if not self.pixels:
            einvoice = EInvoice.from_json(self.einvoice) if self.einvoice else None
            return Content(text, embedding, einvoice=einvoice)
        side = math.isqrt(len(self.pixels) // 3)
        pixels = np.frombuffer(self.pixels, np.uint8).reshape(side, side, 3)
        return Content(text, embedding, pixels=pixels)


class Event(models.Model):
    """A change to an item's final values, written in the transaction that made it."""

    class Kind(models.TextChoices):
        DONE = "done"
        CORRECTED = "corrected"
        REOPENED = "reopened"
        DELETED = "deleted"

    item = models.ForeignKey(Item, models.CASCADE, related_name="events")
    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=10, choices=Kind)
    created_at = models.DateTimeField(default=timezone.now)
    position = models.BigIntegerField(null=True)  # in the order of commits (services.changes)

    class Meta:
        indexes = [models.Index("project", "position", name="by_position")]
