from django.db import models
from django.utils import timezone

from reviewapp.models.accounts import User
from reviewapp.models.items import Item
from reviewapp.models.learning import Extractor
from reviewapp.models.predictions import Prediction
from reviewapp.models.projects import Field


class Review(models.Model):
    """One act of one person on one item. Rows are only ever added."""

    class Kind(models.TextChoices):
        REVIEW = "review"
        AUDIT = "audit"
        BLIND = "blind", "Blind audit"
        CORRECTION = "correction"
        HISTORY = "history", "Imported history"
        UNDO = "undo"
        CLOSE = "close"  # rejected, split or moved: `note` holds the Closure
        ESCALATE = "escalate"

    item = models.ForeignKey(Item, models.CASCADE, related_name="reviews")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="reviews")
    kind = models.CharField(max_length=10, choices=Kind)
    created_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField(null=True)  # active time; None where it was not measured
    note = models.TextField(blank=True)
    dismisses_twin = models.BooleanField(default=False)  # says that the item is not a duplicate
    # With an escalation: the rows typed in each table, which are too many for the note.
    typed_rows = models.JSONField(default=dict)
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")
    # Chosen by the client, so that a submit that is sent twice counts once.
    key = models.CharField(max_length=64, null=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("item", "key", name="submitted_once")]


class Decision(models.Model):
    """A person's answer for one field."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="decisions")
    field = models.ForeignKey(Field, models.CASCADE, related_name="+", db_index=False)
    value = models.JSONField(null=True)
    previous = models.JSONField(null=True)


class Outcome(models.Model):
    """Whether a prediction that was put to a person proved right. It holds none of the item's text.

    Everything but `wrong` and `truly_present` was fixed before the answer, which is what makes it
    evidence.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="outcomes")
    field = models.ForeignKey(Field, models.CASCADE, related_name="outcomes")
    extractor = models.ForeignKey(Extractor, models.CASCADE, related_name="outcomes")
    prediction = models.OneToOneField(Prediction, models.SET_NULL, null=True, related_name="+")
    probability = models.FloatField()
    scores = models.JSONField()
    features = models.JSONField()
    present = models.BooleanField()
    overridden = models.BooleanField()  # by a check. Settings change, so they are applied later.
    # For a date that only the project's order could settle: "dmy", "mdy" or "neither".
    right_order = models.CharField(max_length=7, blank=True)
    passed_gate = models.BooleanField()
    chance = models.FloatField()  # that this value would be put to a person, by audit or by route
    audit_chance = models.FloatField(null=True)  # set for audits only
    drawn_at = models.DateTimeField(null=True)  # set for audits only
    # When all that was drawn before it had been answered too, which makes it count for the gate.
    counted_at = models.DateTimeField(null=True)
    blind = models.BooleanField()
    wrong = models.BooleanField()
    truly_present = models.BooleanField()

    class Meta:
        # In the order of certifying, and with all that it reads.
        indexes = [
            models.Index(
                "extractor", "counted_at", "drawn_at", "item", "field", "probability", "present",
                "wrong", "truly_present", "overridden", "blind", "right_order",
                condition=models.Q(drawn_at__isnull=False), name="audited",
            )
        ]  # fmt: skip
