from dataclasses import replace
from functools import cached_property

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from reviewapp.models.accounts import User
from reviewapp.schema.architectures import DEFAULT
from reviewapp.schema.fields import (
    FIELD_TYPES,
    Choice,
    FieldSpec,
    FieldType,
    Kind,
    columns_from_json,
)
from reviewapp.schema.tables import TRANSACTIONS


def between(low: float, high: float) -> list:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=[(kind.value, kind.title()) for kind in Kind])
    members = models.ManyToManyField(User, related_name="projects", blank=True)
    architecture = models.CharField(max_length=20, default=DEFAULT)  # of the models that it trains
    position = models.PositiveIntegerField(default=0)
    is_active = models.BooleanField(default=True)  # switched off, it takes no new files
    reads_image_text = models.BooleanField(default=False)  # for search, behind all other work

    # The routing policy. Change it through services.learning.policy, which keeps the log.
    date_order = models.CharField(
        max_length=3, blank=True, choices=[("dmy", "Day first"), ("mdy", "Month first")]
    )
    target_error = models.FloatField(validators=between(0.001, 0.5))
    miss_target = models.FloatField(default=0.1, validators=between(0.001, 1))
    audit_floor = models.FloatField(default=0.05, validators=between(0.001, 1))
    audits_per_day = models.PositiveIntegerField(default=200, validators=between(1, 1_000_000))
    amount_limit = models.DecimalField(
        max_digits=14, decimal_places=2, null=True, blank=True, validators=[MinValueValidator(0)]
    )
    alpha = models.FloatField(default=0.95, validators=between(0, 1))
    rho = models.FloatField(default=0.85, validators=between(0, 1))
    gamma = models.FloatField(default=0.2, validators=between(0, 1))

    retention_days = models.PositiveIntegerField(null=True, blank=True)  # None keeps items for ever

    # Set with each answer and each scored batch, and cleared when a refit begins.
    refit_due = models.BooleanField(default=False)
    retrain_requested = models.BooleanField(default=False)
    training_until = models.DateTimeField(null=True, blank=True)  # a worker's lease on retraining
    training_failed = models.BooleanField(default=False)  # the last attempt; another will follow

    class Meta:
        ordering = ["position", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def has_documents(self) -> bool:
        return self.kind == Kind.DOCUMENTS

    @cached_property
    def has_statements(self) -> bool:
        return self.fields.tables().filter(name=TRANSACTIONS.name).exists()


class FieldQuerySet(models.QuerySet["Field"]):
    def switched_on(self) -> "FieldQuerySet":
        """The fields that are read from new files: the required and the optional ones."""
        return self.exclude(need=Field.Need.OFF)

    def tables(self) -> "FieldQuerySet":
        return self.filter(type=FieldType.TABLE)

    def without_tables(self) -> "FieldQuerySet":
        return self.exclude(type=FieldType.TABLE)

    def of_choice(self) -> "FieldQuerySet":
        return self.filter(type=FieldType.CHOICE)

    def trainable(self) -> "FieldQuerySet":
        """Tables are read by rules, and choices follow from the vendor."""
        return self.exclude(type__in=[FieldType.TABLE, FieldType.CHOICE])


class Field(models.Model):
    class Need(models.TextChoices):
        REQUIRED = "required"
        OPTIONAL = "optional"  # read, but never the reason that an item waits
        OFF = "off"  # not read; finished items keep their values

    class Score(models.TextChoices):
        PROBABILITY = "probability", "Probability"
        MODEL = "model", "Model confidence (MC)"
        WORD = "word", "Word confidence (WC)"
        ENSEMBLE = "ensemble", "Ensemble level (C)"

    project = models.ForeignKey(Project, models.CASCADE, related_name="fields")
    name = models.CharField(max_length=60)  # in the API, exports and labels.csv; it never changes
    custom_title = models.CharField("title", max_length=60, blank=True)
    position = models.PositiveIntegerField(default=0)
    type = models.CharField(max_length=10, choices=[(t.value, t.title()) for t in FIELD_TYPES])
    definition = models.CharField(max_length=200, blank=True)
    columns = models.JSONField(default=list, blank=True)  # of a table: each one's name and type

    need = models.CharField(max_length=10, choices=Need, default=Need.REQUIRED)
    target_error = models.FloatField(null=True, blank=True, validators=between(0.001, 0.5))
    always_review = models.BooleanField(default=False)
    # A threshold set by hand takes the place of the certified one.
    manual_threshold = models.FloatField(null=True, blank=True, validators=between(0, 1))
    manual_score = models.CharField(max_length=12, choices=Score, default=Score.PROBABILITY)
    pinned_k = models.FloatField(null=True, blank=True, validators=between(1e-9, 1e6))

    objects = FieldQuerySet.as_manager()

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint("project", "name", name="one_field_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def spec(self) -> FieldSpec:
        columns = columns_from_json(self.columns)
        return FieldSpec(self.name, FieldType(self.type), self.definition, columns)

    @property
    def is_table(self) -> bool:
        return self.type == FieldType.TABLE

    @property
    def is_choice(self) -> bool:
        return self.type == FieldType.CHOICE

    @property
    def spec_with_choices(self) -> FieldSpec:
        """For checking values. A list can be long, so `spec` leaves it out."""
        rows = self.choices.values_list("code", "name") if self.is_choice else ()
        return replace(self.spec, choices=tuple(Choice(*row) for row in rows))

    @property
    def title(self) -> str:
        return self.custom_title or self.spec.title


class PolicyChange(models.Model):
    """One saved change to a project's or a field's settings."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="policy_changes")
    field = models.ForeignKey(Field, models.CASCADE, null=True)
    user = models.ForeignKey(User, models.PROTECT, null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    before = models.JSONField()
    after = models.JSONField()
