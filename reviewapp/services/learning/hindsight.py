"""How each score would have done on a project's past answers. None of it is a certificate."""

from collections.abc import Sequence

import numpy as np

from reviewapp.confidence import curves
from reviewapp.models import Field, Outcome, Project
from reviewapp.services.gate.policy_reasons import score_of
from reviewapp.services.projects import live_versions

MOST_ANSWERS = 20_000  # the latest
PAPERS_THRESHOLD = 0.85

Score = Field.Score


def score_names(project: Project) -> list[Field.Score]:
    raw = [Score.MODEL, Score.WORD] if project.has_documents else [Score.ENSEMBLE]
    return [Score.PROBABILITY, *raw]


class Answers:
    """The live model's judged predictions for some fields, weighted to stand for all values."""

    def __init__(self, project: Project, fields: Sequence[Field]) -> None:
        outcomes = Outcome.objects.filter(extractor=live_versions.live(project), field__in=fields)
        columns = ("wrong", "overridden", "chance", "probability", "scores")
        rows = list(outcomes.order_by("-id").values_list(*columns)[:MOST_ANSWERS])
        wrong, overridden, chance = np.array([row[:3] for row in rows], float).reshape(-1, 3).T
        self.wrong, self.overridden, self.weights = wrong > 0, overridden > 0, 1 / chance
        self.scores = {
            name.value: np.array([score_of(name, *row[3:]) for row in rows])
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
