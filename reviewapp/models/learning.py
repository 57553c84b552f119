from typing import Any

from django.db import models

from reviewapp.models.projects import Project
from reviewapp.schema.architectures import ARCHITECTURES, DEFAULT
from reviewapp.schema.shipped import model_version


class Extractor(models.Model):
    """A version of the model that reads a project's files."""

    class Status(models.TextChoices):
        LIVE = "live"
        SHADOW = "shadow"  # scores every item, but routes none until it has earned that
        RETIRED = "retired"
        REJECTED = "rejected"  # no better than the live one on answers that it had not seen
        OFFERED = "offered"  # no better either, but of the architecture that an admin chose

    project = models.ForeignKey(Project, models.CASCADE, related_name="extractors")
    number = models.PositiveIntegerField()
    status = models.CharField(max_length=10, choices=Status)
    created_at = models.DateTimeField(auto_now_add=True)
    architecture = models.CharField(max_length=20, default=DEFAULT)
    weights = models.CharField(max_length=200, blank=True)  # a stored file; blank for the shipped
    # Of the shipped models, OCR and rules that it is made of. Each prediction names its extractor.
    version = models.CharField(max_length=40)
    is_catching_up = models.BooleanField(default=False)  # it has earlier audits yet to read
    trained_through = models.BigIntegerField(default=0)  # the last item that it may have seen
    items_used = models.PositiveIntegerField(default=0)
    # On answers held out of training: {field: {"judged": n, "before": right, "after": right}}.
    comparison = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "number", name="one_extractor_per_number"),
            models.UniqueConstraint(
                "project",
                "status",
                condition=models.Q(status__in=["live", "shadow"]),
                name="one_live_and_one_shadow",
            ),
        ]

    def save(self, **options: Any) -> None:
        self.version = self.version or model_version(self.project.kind)
        super().save(**options)

    @property
    def is_outdated(self) -> bool:
        return self.version != model_version(self.project.kind)

    @property
    def title(self) -> str:
        return ARCHITECTURES[self.architecture].title

    @property
    def is_placeholder(self) -> bool:
        """Stands for a chosen architecture until there are answers to train it on."""
        return not self.weights and self.architecture != DEFAULT

    @property
    def needs_embedding(self) -> bool:
        return self.architecture == DEFAULT

    @property
    def tallies(self) -> list[tuple[str, dict[str, int]]]:
        return list(self.comparison.items())


class Calibration(models.Model):
    """A numbered version of all that turns an extractor's raw scores into routes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="calibrations")
    extractor = models.ForeignKey(Extractor, models.CASCADE, related_name="calibrations")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    answers = models.PositiveIntegerField(default=0)  # that `probability` and `k_fits` rest on
    probability = models.JSONField()
    k_fits = models.JSONField(default=dict)  # by label
    certificate = models.JSONField(default=dict)  # a confidence.certificate.Certificate
    held = models.JSONField(default=list)  # the ids of the vendor holds in force
    # The latest version, up to this one, that changed a policy, a threshold or the probabilities.
    last_change = models.PositiveIntegerField(default=0)
    # The latest that changed more than the gate: values or probabilities. 0 if that is not known.
    last_weighing = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint("project", "number", name="one_version_per_number")]
        indexes = [models.Index("extractor", "number", name="latest_calibration")]

    @property
    def weighed_since(self) -> int:
        """Values and probabilities from this version on still stand."""
        return self.last_weighing or self.last_change


class Count(models.Model):
    """In how many reviewed items something was seen; services.counts names the topics."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="counts", db_index=False)
    topic = models.TextField()
    key = models.TextField()
    text = models.TextField()  # the key as a person first wrote it
    count = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint("project", "topic", "key", name="one_count_per_key")]
        indexes = [models.Index("project", "topic", "count", name="commonest")]
