from functools import cached_property

import numpy as np
from django.db import models
from django.db.models import Q

from reviewapp.models.accounts import User
from reviewapp.models.items import Item
from reviewapp.models.learning import Extractor
from reviewapp.models.projects import Field
from reviewapp.schema.fields import Value
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.reasons import Reason

ASKED = Q(waiting=True) | Q(answered=True)


class Route(models.TextChoices):
    AUTO = "auto"
    REVIEW = "review"
    AUDIT = "audit"


class Assessment(models.Model):
    """A predicted value, and how far one version of the calibration trusted it."""

    predicted = models.JSONField(null=True)
    confidence = models.FloatField()
    scores = models.JSONField()  # MC, DC and WC, or mean, spread and C
    features = models.JSONField()  # the probability model's inputs
    reasons = models.JSONField(default=list)
    calibration_number = models.PositiveIntegerField()

    class Meta:
        abstract = True

    @property
    def is_exact(self) -> bool:
        """It comes from an e-invoice's XML, and so is no evidence about reading pages."""
        return Reason.EXACT in self.reasons


class Prediction(Assessment):
    """One extractor's reading of one field, as first assessed. It is never overwritten."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="predictions", db_index=False)
    field = models.ForeignKey(Field, models.CASCADE, related_name="+")
    extractor = models.ForeignKey(Extractor, models.CASCADE, related_name="+", db_index=False)
    reading = models.JSONField(null=True)  # a FieldReading, for documents
    members = models.BinaryField(null=True)  # the 100 scores as float32, for labels

    class Meta:
        constraints = [models.UniqueConstraint("item", "extractor", "field", name="predicted_once")]

    @cached_property
    def field_reading(self) -> FieldReading | None:
        return None if self.reading is None else FieldReading.from_json(self.reading)

    @property
    def member_scores(self) -> np.ndarray | None:
        return np.frombuffer(self.members, np.float32) if self.members else None


class Entry(Assessment):
    """Where one field of one item stands. Its assessment is renewed only while it waits."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="entries", db_index=False)
    field = models.ForeignKey(Field, models.CASCADE, related_name="+", db_index=False)
    prediction = models.OneToOneField(Prediction, models.CASCADE, related_name="+")
    route = models.CharField(max_length=6, choices=Route)
    passed_gate = models.BooleanField()  # would be `auto` if the item were not an audit

    # These follow from the item's decisions (services.review.apply_reviews).
    value = models.JSONField(null=True)
    waiting = models.BooleanField()
    answered = models.BooleanField(default=False)
    answered_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False
    )

    class Meta:
        ordering = ["field_id"]
        constraints = [models.UniqueConstraint("item", "field", name="one_entry_per_field")]
        # Holds all that the queue's filters read, so that they need not visit these wide rows.
        indexes = [
            models.Index(
                "item", "field", "waiting", "answered", "confidence", "reasons",
                condition=ASKED, name="asked",
            )
        ]  # fmt: skip

    @property
    def unanswered_value(self) -> Value:
        """An unsure optional value is shown to an auditor, and is otherwise left empty."""
        return None if Reason.LEFT_EMPTY in self.reasons and not self.waiting else self.predicted
