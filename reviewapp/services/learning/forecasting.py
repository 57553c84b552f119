"""What a project's own answers say about a policy, before it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Count, Exists, OuterRef

from reviewapp.confidence import curves
from reviewapp.models import Field, Outcome, Project, Review
from reviewapp.services.gate.deciding import score_of
from reviewapp.services.learning import certifying
from reviewapp.services.projects import live_versions

MOST_ANSWERS = 20_000  # the latest
MOST_REVIEWS_TIMED = 500
ASSUMED_SECONDS_PER_VALUE = 4.0
PER_ITEMS = 1_000
PAPERS_THRESHOLD = 0.85

Score = Field.Score


@dataclass(frozen=True)
class Forecast:
    """For PER_ITEMS items, apart from the random audit."""

    point: curves.Point
    values: int
    seconds_per_value: float
    seconds_measured: bool

    @property
    def accepted(self) -> int:
        return round(self.values * self.point.accepted)

    @property
    def errors(self) -> tuple[float, float, float]:
        point = self.point
        return self.accepted * point.error, self.accepted * point.low, self.accepted * point.high

    @property
    def review_hours(self) -> float:
        return (self.values - self.accepted) * self.seconds_per_value / 3600


def score_names(project: Project) -> list[Field.Score]:
    raw = [Score.MODEL, Score.WORD] if project.has_documents else [Score.ENSEMBLE]
    return [Score.PROBABILITY, *raw]


class Answers:
    """The live model's judged predictions for some fields, weighted to stand for all values."""

    def __init__(self, project: Project, fields: Sequence[Field]) -> None:
        self.project, self.fields, self.extractor = project, fields, live_versions.live(project)
        outcomes = Outcome.objects.filter(extractor=self.extractor, field__in=fields)
        columns = ("field_id", "present", "wrong", "overridden", "chance", "probability", "scores")
        rows = list(outcomes.order_by("-id").values_list(*columns)[:MOST_ANSWERS])
        table = np.array([row[:5] for row in rows], dtype=float).reshape(-1, 5)
        self.field_ids, self.weights = table[:, 0], 1 / table[:, 4]
        self.present, self.wrong, self.overridden = table[:, 1:4].astype(bool).T
        self.scores = {
            name.value: np.array([score_of(name, *row[5:]) for row in rows])
            for name in score_names(project)
        }
        self.count = len(rows)

    def curve(self) -> list[curves.Point]:
        probability = self.scores[Score.PROBABILITY]
        return curves.risk_curve(probability, self.wrong, self.weights, self.overridden)

    def reliability(self) -> tuple[list[curves.Bin], float]:
        judged = (self.scores[Score.PROBABILITY], ~self.wrong, self.weights)
        return curves.reliability(*judged), curves.calibration_error(*judged)

    def comparison(self, target: float) -> list[tuple[str, float, curves.Point]]:
        """For each score: the most it accepts within the target, and what 0.85 gives."""
        return [
            (
                Score(name).label,
                curves.share_at_error(scores, self.wrong, target, self.weights, self.overridden),
                curves.preview(scores, self.wrong, PAPERS_THRESHOLD, self.weights, self.overridden),
            )
            for name, scores in self.scores.items()
        ]

    def suggest(self, score: str, target: float) -> float | None:
        if not self.count:
            return None
        scores = self.scores[score]
        return curves.suggest_threshold(scores, self.wrong, target, self.weights, self.overridden)

    def forecast(self) -> Forecast | None:
        """Under the settings now on `project` and `fields`, which need not have been saved."""
        if not self.count:
            return None
        calibration = live_versions.calibration_of(self.extractor)
        passes = np.zeros(self.count, dtype=bool)
        for field in self.fields:
            own = (self.field_ids == field.pk) & (not field.always_review)
            if field.manual_threshold is not None:
                passes |= own & (self.scores[field.manual_score] >= field.manual_threshold)
                continue
            since = certifying.evidence_from(calibration, field)
            certificate = certifying.certify_field(field, self.extractor, since)
            for present in (True, False):
                if (threshold := certificate.side(present).threshold) is not None:
                    above = self.scores[Score.PROBABILITY] >= threshold
                    passes |= own & (self.present == present) & above
        point = curves.preview(passes, self.wrong, 1, self.weights, self.overridden)
        seconds = seconds_per_value(self.project)
        values = PER_ITEMS * len(self.fields)
        return Forecast(point, values, seconds or ASSUMED_SECONDS_PER_VALUE, bool(seconds))


def seconds_per_value(project: Project) -> float | None:
    is_own = Exists(project.items.filter(pk=OuterRef("item")))  # a join would sort them all
    timed = Review.objects.filter(
        is_own, kind__in=[Review.Kind.REVIEW, Review.Kind.AUDIT], seconds__gt=0
    )
    latest = list(timed.order_by("-id").values_list("pk", flat=True)[:MOST_REVIEWS_TIMED])
    rows = Review.objects.filter(pk__in=latest).annotate(values=Count("decisions"))
    values = sum(review.values for review in rows)
    return sum(review.seconds or 0 for review in rows) / values if values else None
